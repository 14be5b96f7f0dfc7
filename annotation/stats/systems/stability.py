"""How much the ranking depends on who was on the panel."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from annotation.i18n import gettext as _
from annotation.stats.estimate import Floats, ratio
from annotation.stats.systems.moments import Moments
from annotation.stats.systems.ratings import Ratings, descending, distinct_per, levelled, plain

BUSIEST, FEWEST_ITEMS = 30, 3


@dataclass(frozen=True)
class LeftOut:
    annotator: int
    estimates: tuple[float | None, ...]
    """Per system; None for one that nobody else rated."""
    ranking: tuple[int, ...]
    top_changes: bool
    """The top system of the whole panel is no longer first, not even jointly."""


@dataclass(frozen=True)
class Concordance:
    first: int
    second: int
    systems: int
    """How many both annotators rated."""
    tau: float | None
    why_undefined: str | None


@dataclass(frozen=True)
class Stability:
    left_out: tuple[LeftOut, ...] = ()
    top_changes: int | None = None
    """For how many of the annotators left out."""
    concordance: tuple[Concordance, ...] = ()
    """Between the busiest 30 annotators."""
    mean_tau: float | None = None
    why_undefined: str | None = None


def stability(ratings: Ratings, moments: Moments) -> Stability:
    """Exact in a complete design. With holes, the item and annotator effects are those of the whole panel."""
    _items, systems, annotators = ratings.shape
    # Whoever rated one system has no leniency apart from their view of it, and that view must leave with them.
    versatile = distinct_per(ratings.annotator, ratings.system) > 1
    leniency = moments.annotator_effects * versatile
    adjusted = ratings.value - moments.item_effects[ratings.item] - leniency[ratings.annotator]
    cell = ratings.annotator * systems + ratings.system
    sums, counts = (
        np.bincount(cell, weights, annotators * systems).reshape(annotators, systems).astype(float)
        for weights in (adjusted, None)
    )
    without = ratio(sums.sum(axis=0) - sums, counts.sum(axis=0) - counts)
    without += moments.estimates - sums.sum(axis=0) / counts.sum(axis=0)

    scale = float(np.abs(ratings.value).max())
    keys = np.nan_to_num(levelled(without, scale), nan=-np.inf)
    changes = keys[:, descending(moments.estimates)[0]] < keys.max(axis=1)
    left_out = tuple(
        LeftOut(annotator, plain(row), descending(row), bool(changes[annotator]))
        for annotator, row in enumerate(without)
    )
    enough = counts.max(axis=1) >= min(FEWEST_ITEMS, np.median(counts.max(axis=1)))
    busiest = sorted(descending(np.where(enough, counts.sum(axis=1), np.nan))[:BUSIEST])
    concordance = _concordance(levelled(ratio(sums[busiest], counts[busiest]), scale), busiest)
    taus = [pair.tau for pair in concordance if pair.tau is not None]
    return Stability(left_out, int(changes.sum()), concordance, sum(taus) / len(taus) if taus else None)


def _concordance(system_means: Floats, annotators: list[int]) -> tuple[Concordance, ...]:
    """Kendall's tau-b (1945) over the systems both rated: Σ ab / √(Σa² Σb²), a and b the signs of the differences."""
    rated = 1.0 - np.isnan(system_means)
    left, right = np.triu_indices(system_means.shape[1], 1)
    signs = np.nan_to_num(np.sign(system_means[:, left] - system_means[:, right]))
    untied = signs**2 @ (rated[:, left] * rated[:, right]).T
    taus = [plain(row) for row in ratio(signs @ signs.T, np.sqrt(untied * untied.T))]
    shared = rated @ rated.T
    reason = _("These annotators share fewer than two systems, or one of them rated all of those alike.")
    return tuple(
        Concordance(annotators[i], annotators[j], int(shared[i, j]), taus[i][j], reason if taus[i][j] is None else None)
        for i, j in combinations(range(len(annotators)), 2)
    )
