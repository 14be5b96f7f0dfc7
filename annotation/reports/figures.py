"""Numbers and users' text, as they are printed."""

import re
from collections.abc import Sequence
from typing import Any

from annotation.i18n import gettext as _

CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
NONE = "–"


def figure(value: Any, digits: int = 2) -> str:
    if isinstance(value, float):
        return f"{value:z.{digits}f}".replace("-", "−")
    return NONE if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def signed(value: float | None, digits: int = 2) -> str:
    return ("+" if value and round(value, digits) > 0 else "") + figure(value, digits)


def percent(share: float | None, digits: int = 0) -> str:
    return NONE if share is None else f"{share:z.{digits}%}"


def interval(bounds: Sequence[float] | None, digits: int = 2) -> str:
    if not bounds:
        return NONE
    return _("%(low)s to %(high)s") % {"low": figure(bounds[0], digits), "high": figure(bounds[1], digits)}


def printable(text: str) -> str:
    """Without the control characters by which a user's text could command a terminal."""
    return CONTROL_CHARACTERS.sub("\ufffd", text)
