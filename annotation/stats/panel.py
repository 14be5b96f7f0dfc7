"""Who answered what: the shape that all comparisons between annotators share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from annotation.stats.estimate import Floats, Ints, ratio


@dataclass(frozen=True)
class Panel:
    """An entry per answer, in order of unit. A unit is an item, or one output of an item."""

    unit: Ints
    """Numbered from 0 without gaps."""
    item: Ints
    annotator: Ints
    annotators: int

    @cached_property
    def sizes(self) -> Ints:
        """How many answers each unit has."""
        return np.bincount(self.unit)

    @cached_property
    def starts(self) -> Ints:
        """Each unit's first answer."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def others(self) -> Floats:
        """For each answer, how many others its unit has; NaN for none, so that a mean over them is NaN too."""
        return np.where(self.sizes > 1, self.sizes - 1.0, np.nan)[self.unit]

    def only(self, rows: Any) -> "Panel":
        return Panel(numbered(self.unit[rows]), self.item[rows], self.annotator[rows], self.annotators)

    def unit_means(self, values: Floats) -> Floats:
        return means(self.unit, values, len(self.sizes))

    def annotator_means(self, values: Floats) -> Floats:
        return means(self.annotator, values, self.annotators)


def numbered(keys: Any) -> Ints:
    """From 0 without gaps, in order of first appearance."""
    return pd.factorize(keys)[0].astype(np.int64, copy=False)


def compacted(numbers: Ints) -> tuple[Ints, Ints]:
    """The numbers that occur, in ascending order, and each entry's place among them."""
    if numbers.max(initial=0) > 4 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    occurs = np.bincount(numbers) > 0  # several times faster than sorting
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[numbers]


def means(group: Ints, values: Floats, groups: int) -> Floats:
    """Each group's mean over the values that are not NaN."""
    known = ~np.isnan(values)
    return ratio(sums(group[known], values[known], groups), sums(group[known], None, groups))


def spreads(group: Ints, values: Floats, groups: int) -> tuple[Floats, Floats, Floats]:
    """Each group's count, mean and standard deviation."""
    count, mean = sums(group, None, groups), means(group, values, groups)
    return count, mean, np.sqrt(ratio(sums(group, (values - mean[group]) ** 2, groups), np.maximum(count - 1, 0)))


def sums(group: Ints, values: Any, groups: int = 0) -> Floats:
    return np.bincount(group, values, groups).astype(float, copy=False)


def runs(starts: Ints, lengths: Ints) -> Ints:
    """The ranges with these starts and lengths, one after another."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def slices(costs: Any, budget: int) -> list[slice]:
    """Cuts a sequence into stretches that each cost about the budget."""
    cuts = np.flatnonzero(np.diff((np.cumsum(costs) - costs) // budget)) + 1
    return [slice(start, end) for start, end in zip([0, *cuts], [*cuts, len(costs)], strict=True)]
