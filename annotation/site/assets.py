from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
"""A wheel carries templates/ and static/ inside the package; a checkout has them beside it."""
