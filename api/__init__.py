"""The REST API. It has no rules of its own."""
