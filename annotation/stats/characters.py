"""Sets of characters as the bits of an integer, which makes unions and overlaps single operations."""

import re
from collections.abc import Iterable, Sequence

RUN = re.compile("1+")


def from_ranges(ranges: Iterable[tuple[int, int]]) -> int:
    marked = 0
    for start, end in ranges:
        marked |= (1 << end) - (1 << start)
    return marked


def to_ranges(marked: int) -> list[tuple[int, int]]:
    return [run.span() for run in RUN.finditer(f"{marked:b}"[::-1])]


def by_depth(sets: Sequence[int]) -> list[int]:
    """Entry i holds the characters that are in more than i of the sets: the union first, the intersection last."""
    depths = [0] * len(sets)
    for carried in sets:
        depth = 0
        while carried:
            depths[depth], carried = depths[depth] | carried, depths[depth] & carried
            depth += 1
    return depths
