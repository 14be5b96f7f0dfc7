"""The items behind each figure of a report, which the table of items can be filtered by."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from annotation.stats.estimate import Ints


@dataclass
class ItemLists:
    positions: Ints
    lists: dict[str, tuple[str, Any]] = field(default_factory=dict)
    """By name: a title, and the positions of the items."""

    def add(self, name: str, title: str, items: Ints) -> str:
        """`items` are in ascending order, and may repeat. Returns the name."""
        return self.add_ordered(name, title, items[np.diff(items, prepend=-1) > 0])

    def add_ordered(self, name: str, title: str, items: Ints) -> str:
        self.lists[name] = title, self.positions[items].astype(np.int32)
        return name


def split_by(group: Ints, groups: int, members: Ints) -> list[Ints]:
    """The members of each group, in their order. Those of group −1 belong to none."""
    kept = np.flatnonzero(group >= 0)
    rows = sparse.csr_array((np.ones(len(kept), bool), (group[kept], kept)), (groups, len(group)))
    return np.split(members[rows.indices], rows.indptr[1:-1])[:groups]
