"""Percentile bootstrap over items, for any statistic that is a function of per-item sums."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
from scipy import sparse

from annotation.stats.estimate import Floats, Ints

REPLICATES = 2000
SEED = 20180613
MOST_PATTERNS = 2500
CELLS_PER_CHUNK = 2_000_000

Statistics = Callable[[Floats], Mapping[str, Floats]]
"""From sums, one row per replicate, to each statistic's value per replicate."""

Result = tuple[float, tuple[float, float] | None]


def bootstrap(terms: sparse.csr_array, statistics: Statistics) -> dict[str, Result]:
    """Each statistic's value and interval. `terms` has a row per item; a NaN value means undefined.

    Items with the same terms are interchangeable, so weights are drawn over distinct patterns instead of rows.
    """
    values = statistics(np.asarray(terms.sum(axis=0))[None, :])
    if terms.shape[0] < 2:
        return {name: (float(value[0]), None) for name, value in values.items()}
    rng = np.random.default_rng(SEED)
    patterns, counts = _patterns(terms, rng)
    chunks = [statistics(weights @ patterns) for weights in _weights(counts, max(patterns.shape), rng)]
    return {
        name: (float(value[0]), _interval(np.concatenate([chunk[name] for chunk in chunks])))
        for name, value in values.items()
    }


def _patterns(terms: sparse.csr_array, rng: np.random.Generator) -> tuple[sparse.csr_array, Ints]:
    # A random projection tells rows apart, and puts them in an order that does not depend on the input's.
    terms.sort_indices()
    fingerprints = np.round(terms @ rng.random(terms.shape[1]), 9)
    _, first, counts = np.unique(fingerprints, return_index=True, return_counts=True)
    if len(first) <= MOST_PATTERNS:
        return terms[first], counts
    # Random groups of independent items are independent too, and resampling them costs the same at any size.
    items = rng.permutation(np.repeat(first, counts))
    groups = np.arange(len(items)) % MOST_PATTERNS
    grouping = sparse.csr_array((np.ones(len(items)), (groups, items)), shape=(MOST_PATTERNS, terms.shape[0]))
    return grouping @ terms, np.ones(MOST_PATTERNS, dtype=np.int64)


def _weights(counts: Ints, width: int, rng: np.random.Generator) -> Iterator[Floats]:
    total, distinct = int(counts.sum()), len(counts)
    step = max(1, CELLS_PER_CHUNK // max(width, 8 * distinct))
    for done in range(0, REPLICATES, step):
        size = min(step, REPLICATES - done)
        if total > 8 * distinct:
            yield rng.multinomial(total, counts / total, size=size).astype(float)
        else:  # with few repeats, counting single draws is several times faster than the multinomial
            draws = np.repeat(np.arange(distinct), counts)[rng.integers(total, size=(size, total))]
            draws += distinct * np.arange(size)[:, None]
            yield np.bincount(draws.ravel(), minlength=size * distinct).reshape(size, distinct).astype(float)


def _interval(replicates: Floats) -> tuple[float, float] | None:
    defined = replicates[np.isfinite(replicates)]
    if not len(defined):
        return None
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)
