"""The six intraclass correlations of Shrout and Fleiss (1979).

Intervals are F-based, except for absolute agreement, where that interval is too narrow if a few annotators differ
in their means.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import fdtri

from annotation.i18n import gettext as _
from annotation.stats.bootstrap import SEED
from annotation.stats.estimate import Estimate, Floats, Ints, no_variation, ratio

PANELS_TRIED = 50
ROUNDING = 1e-12
PIVOT_DRAWS = 100_000
ABSOLUTE_FORMS = ("icc_2_1", "icc_2_k")

Bounded = Floats
"""An estimate, its lower bound and its upper bound."""


@dataclass(frozen=True)
class Intraclass:
    forms: dict[str, Estimate]
    """Keyed `icc_1_1` to `icc_3_k`."""
    block_annotators: int
    """The width of the complete block behind the two-way forms."""
    block_ratings: int
    f_intervals: dict[str, tuple[float, float] | None] = field(default_factory=lambda: dict.fromkeys(ABSOLUTE_FORMS))
    """The classical intervals of `icc_2_1` and `icc_2_k`, for comparison with other software."""


def intraclass(units: Any, annotators: Any, ratings: Any) -> Intraclass:
    """One-way forms on every unit rated twice or more; two-way forms on the largest complete block found."""
    unit, unit_names = pd.factorize(pd.Series(units))
    annotator = pd.factorize(pd.Series(annotators), sort=True)[0]
    rating = np.asarray(ratings, dtype=float)
    total = len(unit_names)

    shared = np.bincount(unit)[unit] >= 2
    unit, annotator, rating = pd.factorize(unit[shared])[0], annotator[shared], rating[shared]
    used = len(np.unique(unit))
    if used < 2:
        none = Estimate.undefined(_("Fewer than two items have ratings from two annotators."), left_out=total)
        return Intraclass({f"icc_{model}_{size}": none for size in "1k" for model in "123"}, 0, 0)

    forms = _estimates("1", *_one_way(unit, rating), ratings=rating, used=used, total=total)
    block = _complete_block(unit, annotator, rating)
    if len(block) < 2:
        none = Estimate.undefined(_("No two annotators rated the same two items."), left_out=total)
        forms |= {f"icc_{model}_{size}": none for size in "1k" for model in "23"}
        return Intraclass(forms, 0, 0)
    absolute, classical, consistency = (
        _estimates(model, single, block.shape[1], ratings=block, used=len(block), total=total)
        for model, single in zip("223", _two_way(block), strict=True)
    )
    f_intervals = {name: estimate.ci95 for name, estimate in classical.items()}
    return Intraclass(forms | absolute | consistency, block.shape[1], block.size, f_intervals)


def _one_way(unit: Ints, rating: Floats) -> tuple[Bounded, float]:
    sizes = np.bincount(unit)
    means = np.bincount(unit, rating) / sizes
    df_between, df_within = len(sizes) - 1, len(rating) - len(sizes)
    between = (sizes * (means - rating.mean()) ** 2).sum() / df_between
    within = ((rating - means[unit]) ** 2).sum() / df_within
    k = (len(rating) - (sizes**2).sum() / len(rating)) / df_between  # the usual k₀ for unequal groups
    scaled = _scaled(between, df_between, df_within)
    return ratio(scaled - within, scaled + (k - 1) * within), k


def _two_way(block: Floats) -> tuple[Bounded, Bounded, Bounded]:
    """Absolute agreement with its generalized interval, the same with its F-based interval, and consistency.

    The generalized interval (Tian and Cappelleri 2004) is the middle 95% of the coefficient's values when each mean
    square is multiplied by an independent draw of df / χ²(df).
    """
    n, k = block.shape
    centred = block - block.mean()
    unit_means, annotator_means = centred.mean(axis=1, keepdims=True), centred.mean(axis=0, keepdims=True)
    df_error = (n - 1) * (k - 1)
    units = k * (unit_means**2).sum() / (n - 1)
    annotators = n * (annotator_means**2).sum() / (k - 1)
    error = ((centred - unit_means - annotator_means) ** 2).sum() / df_error

    def absolute(units: Floats, annotators: Floats, error: Floats) -> Floats:
        return ratio(units - error, units + (k - 1) * error + k * (annotators - error) / n)

    rho = absolute(units, annotators, error)
    drawn = absolute(*np.array([[units], [annotators], [error]]) * _pivots(n - 1, k - 1, df_error))
    generalized = np.array([rho, *np.percentile(drawn, [2.5, 97.5])])

    # Satterthwaite's degrees of freedom for the mix of the annotator and error mean squares
    a, b = k * rho * annotators, (n * (1 + (k - 1) * rho) - k * rho) * error
    spread = a**2 / (k - 1) + b**2 / df_error
    df_mixed = (a + b) ** 2 / spread if spread > 0 else df_error
    scaled = _scaled(units, n - 1, df_error)
    classical = absolute(_scaled(units, n - 1, df_mixed), annotators, error)
    return generalized, classical, ratio(scaled - error, scaled + (k - 1) * error)


@lru_cache(maxsize=1)
def _pivots(*degrees_of_freedom: int) -> Floats:
    rng = np.random.default_rng(SEED)
    return np.array([df / rng.chisquare(df, PIVOT_DRAWS) for df in degrees_of_freedom])


def _scaled(mean_square: float, df: float, df_error: float) -> Bounded:
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        scaled = mean_square * np.array([1, 1 / fdtri(df, df_error, 0.975), fdtri(df_error, df, 0.975)])
    return np.where(np.isfinite(scaled), scaled, np.nan)


def _estimates(model: str, single: Bounded, k: float, *, ratings: Floats, used: int, total: int) -> dict[str, Estimate]:
    denominator = 1 + (k - 1) * single
    averaged = ratio(k * single, denominator * (denominator > ROUNDING))  # Spearman-Brown

    def estimate(bounded: Bounded) -> Estimate:
        value, low, high = map(float, bounded)
        if np.ptp(ratings) == 0:
            return Estimate.undefined(no_variation(), used=used, left_out=total - used)
        if np.isnan(value):
            reason = _("The items differ too little in their mean rating for this form to be computed.")
            return Estimate.undefined(reason, used=used, left_out=total - used)
        return Estimate(value, (low, high) if np.isfinite(bounded).all() else None, used, total - used)

    return {f"icc_{model}_1": estimate(single), f"icc_{model}_k": estimate(averaged)}


def _complete_block(unit: Ints, annotator: Ints, rating: Floats) -> Floats:
    """The units × annotators table without holes that has the most ratings, among the likely panels.

    Likely panels are the sets of annotators that most often share a unit, and the most active annotators.
    """
    rated = sparse.csr_array((np.ones(len(unit)), (unit, annotator)))
    _, first, repeats = np.unique(
        rated @ np.random.default_rng(0).random(rated.shape[1]), return_index=True, return_counts=True
    )
    panels = [rated[[row]].indices for row in first[np.argsort(-repeats, kind="stable")[:PANELS_TRIED]]]
    busiest = np.argsort(-rated.sum(axis=0), kind="stable")
    panels += [busiest[:size] for size in range(2, min(len(busiest), PANELS_TRIED) + 1)]
    by_annotator = rated.tocsc()

    def covered(panel: Ints) -> Ints:
        return np.flatnonzero(by_annotator[:, panel].sum(axis=1) == len(panel))

    def size(panel: Ints) -> int:
        units = len(covered(panel))
        return units * len(panel) if units >= 2 else 0

    best = max(panels, key=size)
    return sparse.csr_array((rating, (unit, annotator)))[covered(best)][:, best].toarray()
