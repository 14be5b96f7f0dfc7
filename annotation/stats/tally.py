"""How often each unit received each value: the input of kappa and alpha."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from annotation.stats.bootstrap import Result, sum_by
from annotation.stats.estimate import Estimate, Floats, Ints, no_variation


@dataclass(frozen=True)
class Tally:
    """A unit is what gets a value: an item, one output of an item, or a character."""

    counts: sparse.csr_array
    """Units × values."""
    values: NDArray[Any]
    """The values that occur, in ascending order."""
    item: Ints
    """Each unit's item, numbered from 0. Intervals resample whole items."""
    copies: Ints
    """How many identical units each row stands for."""

    @classmethod
    def of(cls, units: Any, values: Any, items: Any = None) -> "Tally":
        """From equally long sequences with one entry per answer. Without `items`, each unit is an item."""
        unit, unit_names = pd.factorize(pd.Series(units))
        value, distinct = pd.factorize(pd.Series(values), sort=True)
        counts = sparse.csr_array((np.ones(len(unit)), (unit, value)), shape=(len(unit_names), len(distinct)))
        item = np.arange(len(unit_names))
        if items is not None:
            item[unit] = pd.factorize(pd.Series(items))[0]
        return cls(counts, np.asarray(distinct), item, np.ones(len(item), dtype=np.int64))

    @cached_property
    def answers(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached_property
    def used(self) -> int:
        return int(self.copies[self.answers >= 2].sum())

    @cached_property
    def left_out(self) -> int:
        return int(self.copies.sum()) - self.used

    def paired(self) -> "Tally":
        """Only the units with two or more answers, and the values among them."""
        keep = self.answers >= 2
        counts = self.counts[keep]
        present = np.flatnonzero(counts.sum(axis=0))
        return Tally(counts[:, present], self.values[present], pd.factorize(self.item[keep])[0], self.copies[keep])

    def sum_by_item(self, *blocks: Any) -> sparse.csr_array:
        """Blocks of per-unit terms, side by side and added up within each item."""
        terms = sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
        return sum_by(self.item, terms, self.copies.astype(float))

    def estimate(self, result: Result) -> Estimate:
        value, interval = result
        if np.isnan(value):
            return Estimate.undefined(no_variation(), used=self.used, left_out=self.left_out)
        return Estimate(value, interval, self.used, self.left_out)
