"""Krippendorff's alpha."""

from typing import Literal

import krippendorff
import numpy as np
from scipy import sparse

from annotation.i18n import gettext as _
from annotation.stats.bootstrap import bootstrap
from annotation.stats.distances import Squared, alpha_by_distance
from annotation.stats.estimate import Estimate, Floats, Ints, nothing_shared, ratio
from annotation.stats.panel import Panel, runs
from annotation.stats.tally import Tally

Level = Literal["nominal", "ordinal", "interval", "ratio"]

MOST_TALLIED, MOST_RATIOS = 300, 5000
MOST_PACKAGE_CELLS = 2_000_000
"""The `krippendorff` package builds a units × values × values table. Past this size the value comes from the
sums that the intervals use."""


def alpha(tally: Tally, *levels: Level) -> dict[Level, Estimate]:
    """α = 1 − (n − 1) Σ o·δ / Σ n_c·n_k·δ over pairs of values c < k, with coincidences o and distances δ."""
    if not tally.used:
        return dict.fromkeys(levels, Estimate.undefined(nothing_shared(), left_out=tally.left_out))
    paired = tally.paired()
    coincidences, lower, upper = _coincidences(paired)
    width = len(paired.values)

    def statistics(sums: Floats) -> dict[str, Floats]:
        totals, observed = sums[:, :width], sums[:, width:]
        varied = np.count_nonzero(totals, axis=1) > 1
        found: dict[str, Floats] = {}
        for level in levels:
            distances, expected = _distances(level, paired, totals, lower, upper)
            found[level] = 1 - (totals.sum(axis=1) - 1) * ratio((observed * distances).sum(axis=1), expected * varied)
        return found

    results = bootstrap(paired.sum_by_item(paired.counts, coincidences), statistics)
    if width > 1 and tally.used * width**2 <= MOST_PACKAGE_CELLS:
        results = {level: (_from_package(paired, level), results[level][1]) for level in levels}
    return {level: tally.estimate(results[level]) for level in levels}


def alpha_of_numbers(panel: Panel, numbers: Floats, *levels: Level) -> dict[Level, Estimate]:
    """With very many different values, a tally of each would be too wide to resample, so distances are summed."""
    values, code = np.unique(numbers, return_inverse=True)
    if len(values) <= MOST_TALLIED:
        return alpha(Tally.of(panel.unit, numbers, panel.item), *levels)
    totals = np.bincount(code[panel.others > 0], minlength=len(values))
    places = {"interval": values - values.mean(), "ordinal": (totals.cumsum() - totals / 2) / max(totals.sum(), 1)}

    def at(level: Level) -> Estimate:
        if level == "ratio":
            if len(values) <= MOST_RATIOS:
                return alpha(Tally.of(panel.unit, numbers, panel.item), level)[level]
            reason = _("There are more than %(limit)s different values. Round them, or use the interval level.")
            return Estimate.undefined(reason % {"limit": f"{MOST_RATIOS:,}"}, left_out=len(panel.sizes))
        vectors = (
            sparse.eye_array(len(values), format="csr")
            if level == "nominal"
            else sparse.csr_array(places[level][:, None])
        )
        return alpha_by_distance(panel, code, Squared(vectors))

    return {level: at(level) for level in levels}


def _from_package(paired: Tally, level: Level) -> float:
    table = np.repeat(paired.counts.toarray().astype(np.int64), paired.copies, axis=0)
    domain = np.arange(len(paired.values)) if level in ("nominal", "ordinal") else paired.values.astype(float)
    return float(krippendorff.alpha(value_counts=table, value_domain=domain, level_of_measurement=level))


def _coincidences(paired: Tally) -> tuple[sparse.csr_array, Ints, Ints]:
    """Units × the pairs of different values that ever meet in a unit, with each pair's lower and upper value."""
    counts = paired.counts.sorted_indices()
    entries = np.arange(counts.nnz)
    unit = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    later = counts.indptr[unit + 1] - entries - 1
    first = np.repeat(entries, later)
    second = runs(entries + 1, later)
    width = len(paired.values)
    pairs, column = np.unique(
        counts.indices[first].astype(np.int64) * width + counts.indices[second], return_inverse=True
    )
    weight = counts.data[first] * counts.data[second] / (paired.answers[unit[first]] - 1)
    matrix = sparse.csr_array((weight, (unit[first], column)), shape=(counts.shape[0], len(pairs)))
    return matrix, pairs // width, pairs % width


def _distances(level: Level, paired: Tally, totals: Floats, lower: Ints, upper: Ints) -> tuple[Floats, Floats]:
    """The distance of each pair that meets, and the sum of distances over all pairs of answers."""
    n = totals.sum(axis=1)
    if level == "nominal":
        return np.ones(len(lower)), (n**2 - (totals**2).sum(axis=1)) / 2
    if level == "ratio":
        values = paired.values.astype(float)
        table = np.nan_to_num(ratio(values[:, None] - values, values[:, None] + values)) ** 2
        return table[lower, upper], ((totals @ table) * totals).sum(axis=1) / 2
    # The ordinal distance is the interval distance between mid-ranks.
    position = totals.cumsum(axis=1) - totals / 2 if level == "ordinal" else paired.values.astype(float)[None, :]
    centred = position - ((totals * position).sum(axis=1) / n)[:, None]
    return (position[:, lower] - position[:, upper]) ** 2, n * (totals * centred**2).sum(axis=1)
