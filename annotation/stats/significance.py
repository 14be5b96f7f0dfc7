"""When a difference counts."""

from collections.abc import Mapping
from typing import TypeVar

SIGNIFICANCE = 0.05
Test = TypeVar("Test")


def holm(p_values: Mapping[Test, float]) -> dict[Test, float]:
    """Holm (1979): the i-th smallest of m values times m − i + 1, never below an earlier one."""
    corrected, highest = dict(p_values), 0.0
    for place, test in enumerate(sorted(p_values, key=p_values.__getitem__)):
        corrected[test] = highest = min(1.0, max(highest, (len(p_values) - place) * p_values[test]))
    return corrected
