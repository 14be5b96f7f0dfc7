"""The most frequent n-grams of a corpus that need not fit in memory, in two passes.

The first keeps a Misra–Gries summary, whose counts are too low by at most a known amount. The second counts the best
candidates exactly. The choice is proven right when the last one chosen beats all that any other could have reached.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import NamedTuple

import numpy as np
from scipy import sparse

from annotation.competition.baselines.words import ngrams

MOST_COUNTERS = 600_000
CANDIDATES_PER_PLACE = 2

Documents = Iterable[Iterable[str]]
"""Each is a series of posts, and no n-gram runs from one post into the next."""


class Vocabulary(NamedTuple):
    terms: list[str]
    counts: sparse.csr_array
    """Documents × terms."""
    most_missed: int
    """0 if these are proven to be the most frequent; otherwise how often an n-gram that was left out can occur."""


def most_frequent(
    first_pass: Documents, second_pass: Documents, size: int, counters: int = MOST_COUNTERS
) -> Vocabulary:
    """Ties go by the order of code points."""
    candidates, ceiling, is_whole = _candidates(first_pass, size, counters)
    counts = count_matrix(second_pass, candidates)
    totals = np.zeros(len(candidates))
    np.add.at(totals, counts.indices, counts.data)
    chosen = np.sort(np.argsort(-totals, kind="stable")[:size])
    is_exact = is_whole or (len(chosen) == size and totals[chosen].min() > ceiling)
    return Vocabulary([candidates[place] for place in chosen], counts[:, chosen], 0 if is_exact else ceiling)


def count_matrix(documents: Documents, terms: Sequence[str]) -> sparse.csr_array:
    places = {term: place for place, term in enumerate(terms)}
    values, columns, ends = array("f"), array("i"), array("i", [0])
    for document in documents:
        found: Counter[int | None] = Counter()
        for post in document:
            found.update(map(places.get, ngrams(post)))
        del found[None]
        columns.extend(found)  # type: ignore[arg-type]
        values.extend(found.values())
        ends.append(len(columns))
    return sparse.csr_array(tuple(map(np.asarray, (values, columns, ends))), shape=(len(ends) - 1, len(terms)))


def _candidates(documents: Documents, size: int, counters: int) -> tuple[list[str], int, bool]:
    """Those that may be among the first `size`, the most that any other can occur, and whether no count was cut."""
    counts: Counter[str] = Counter()
    lost = 0
    for document in documents:
        for post in document:
            counts.update(ngrams(post))
            if len(counts) > counters:
                cut = sorted(counts.values())[len(counts) // 2]
                counts = Counter({term: count - cut for term, count in counts.items() if count > cut})
                lost += cut
    most = size * CANDIDATES_PER_PLACE if lost else size
    best = nsmallest(most + 1, counts, key=lambda term: (-counts[term], term))
    needed = counts[best[size - 1]] - lost if len(best) >= size else 0
    kept = [term for term in best[:most] if counts[term] >= needed]
    return sorted(kept), lost + (counts[best[len(kept)]] if len(best) > len(kept) else 0), not lost
