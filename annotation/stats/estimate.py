from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.i18n import gettext as _

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval and the units behind it, or the reason why there is none."""

    value: float | None
    ci95: tuple[float, float] | None
    used: int
    left_out: int
    why_undefined: str | None = None

    @classmethod
    def undefined(cls, reason: str, *, used: int = 0, left_out: int = 0) -> "Estimate":
        return cls(None, None, used, left_out, reason)


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Elementwise division, NaN where the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


def nothing_shared() -> str:
    return _("No item has answers from two annotators.")


def no_variation() -> str:
    return _("Every answer that can be compared is the same, so agreement cannot be told from chance.")
