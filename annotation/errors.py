import reprlib
from collections.abc import Iterable
from typing import Any

import orjson

from annotation.i18n import gettext as _


class InputError(Exception):
    """Something a person gave us cannot be used. The message is theirs to read, and nothing was stored."""

    def at(self, file: str, line: int | None = None) -> "InputError":
        place = _("%(file)s, line %(line)d") % {"file": file, "line": line} if line else file
        return InputError(f"{place}: {self}")


def quote(value: Any) -> str:
    """A person's value as it appears in a message: short, and with control characters escaped."""
    try:
        text = orjson.dumps(value, default=str).decode()
    except orjson.JSONEncodeError:  # nested too deeply, or not valid Unicode
        text = reprlib.repr(value)
    return text if len(text) <= 60 else text[:59] + "…"


def quote_all(values: Iterable[Any], most: int = 40) -> str:
    quoted = [quote(value) for value in values]
    return ", ".join(quoted[:most]) + (", …" if len(quoted) > most else "")
