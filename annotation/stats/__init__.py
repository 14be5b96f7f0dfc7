"""Arrays in, frozen dataclasses out. Definitions are in docs/methods.md."""
