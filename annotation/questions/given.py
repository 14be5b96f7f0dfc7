"""All the answers to one question, as arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import orjson
from scipy import sparse

from annotation.stats.estimate import Floats, Ints
from annotation.stats.panel import Panel, numbered
from annotation.stats.tally import Tally

Result = TypeVar("Result")


@dataclass(frozen=True)
class Given:
    panel: Panel
    code: Ints
    """For each answer, which of `values` it is."""
    row: Ints
    """For each answer, its assignment among those that were read."""
    position: Floats
    """For each answer, where its unit's system stood on the page, from 1; NaN if that is not known."""
    values: Sequence[bytes]
    """As JSON, which takes a fraction of the memory of a million lists of spans."""
    subject: Ints
    """For each unit, its item or output among those that were read. The next three are per unit as well."""
    system: Ints
    rival: Ints
    """The second system, where two are compared."""
    size: Floats
    """What the question's `size_of` said."""
    annotators: Sequence[str]
    systems: Sequence[str]

    def only(self, rows: Any) -> "Given":
        units = np.unique(self.panel.unit[rows])
        per_unit = {name: getattr(self, name)[units] for name in ("subject", "system", "rival", "size")}
        per_answer = {name: getattr(self, name)[rows] for name in ("code", "row", "position")}
        return replace(self, panel=self.panel.only(rows), **per_answer, **per_unit)

    def distinct(self) -> Iterator[Any]:
        return map(orjson.loads, self.values)

    def numbers(self, number_of: Callable[[Any], float], kind: Any = np.int64) -> Any:
        """For each answer."""
        return np.fromiter(map(number_of, self.distinct()), kind, len(self.values))[self.code]

    def vectors(
        self, keys: Sequence[str], entries_of: Callable[[Any], Iterable[tuple[str, float]]]
    ) -> sparse.csr_array:
        """Distinct values × keys."""
        column = {key: number for number, key in enumerate(keys)}
        entries = (
            (row, column[key], weight) for row, value in enumerate(self.distinct()) for key, weight in entries_of(value)
        )
        rows, columns, weights = np.fromiter(entries, (np.int64, 3)).T
        return sparse.csr_array((weights.astype(float), (rows, columns)), (len(self.values), len(keys)))

    def indicators(self, keys: Sequence[str], keys_of: Callable[[Any], Iterable[str]]) -> sparse.csr_array:
        return self.vectors(keys, lambda value: ((key, 1) for key in keys_of(value)))

    def summed(self, group: Ints, groups: int, vectors: sparse.csr_array) -> sparse.csr_array:
        """Groups × keys: the vectors of each group's answers, added up."""
        return sparse.csr_array((np.ones(len(group)), (group, self.code)), (groups, len(self.values))) @ vectors

    def tally(self, values: Any) -> Tally:
        return Tally.of(self.panel.unit, values, self.panel.item)

    def by_pattern(self, code: Ints, judge: Callable[[list[Any]], Result]) -> tuple[Ints, list[Result]]:
        """Each unit's pattern, and what `judge` says of each. It sees one unit of all those with the same codes."""
        if not len(code):
            return code, []
        salts = np.random.default_rng(0).integers(2**64, size=code.max() + 1, dtype=np.uint64)
        pattern = numbered(np.add.reduceat(salts[code], self.panel.starts))
        first = np.unique(pattern, return_index=True)[1]
        codes = self.code.tolist()
        return pattern, [
            judge([orjson.loads(self.values[each]) for each in codes[start : start + size]])
            for start, size in zip(self.panel.starts[first].tolist(), self.panel.sizes[first].tolist(), strict=True)
        ]
