import reprlib
from collections.abc import Iterable
from typing import Any

import orjson

from annotation.i18n import gettext as _


class InputError(Exception):
    """Something a person gave us cannot be used. The message is theirs to read, and nothing was stored."""

    def __init__(self, message: str, number: int | None = None) -> None:
        super().__init__(message)
        self.number = number
        """The line or row at fault, where the one who raises this does not know the file's name."""

    def at(self, file: str, number: int | None = None, unit: str = "line") -> "InputError":
        places = {
            "line": _("%(file)s, line %(number)d"),
            "row": _("%(file)s, row %(number)d"),
            "record": _("%(file)s, record %(number)d"),
        }
        return InputError(f"{places[unit] % {'file': file, 'number': number} if number else file}: {self}")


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
