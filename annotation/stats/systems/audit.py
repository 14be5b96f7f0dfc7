"""Everything that the ratings of one question say about which system is best."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from annotation.i18n import gettext as _
from annotation.stats.estimate import Floats, Ints
from annotation.stats.systems.bias import LengthBias, PositionBias, length_bias, position_bias
from annotation.stats.systems.comparison import (
    Comparison,
    FTest,
    PairCount,
    compare,
    contrast_variance,
    count_pairs,
    system_square,
    why_too_small,
)
from annotation.stats.systems.components import OVER_ANNOTATORS, OVER_ITEMS, SHARED, Component, Variances
from annotation.stats.systems.decision import Outlook, g_interval, outlook
from annotation.stats.systems.error import Error, Interval, Workload
from annotation.stats.systems.moments import AnovaRow, Moments, anova, complete_moments, incomplete_moments
from annotation.stats.systems.planning import Components
from annotation.stats.systems.ratings import Ratings, descending, means, varies
from annotation.stats.systems.stability import Stability, stability


@dataclass(frozen=True)
class Design:
    ratings: int
    repeats: int
    """Further ratings of an output by the same annotator, which were averaged into the first."""
    items: int
    systems: int
    annotators: int
    complete: bool
    filled: float | None
    """The share of the items × systems × annotators cells that hold a rating."""
    estimator: Literal["anova", "moments"]
    linked_by_items: bool
    """If not, comparisons assume that items were dealt to systems at random."""
    linked_by_annotators: bool
    """If not, comparisons assume that annotators were dealt to systems at random."""


@dataclass(frozen=True)
class Standing:
    system: int
    ratings: int
    mean: float
    estimate: float
    """The mean, adjusted for items and annotators where there are holes."""
    ci95: Interval | None = None
    """Of the estimate. It includes how lenient another panel might be, which moves all systems alike."""
    relative_ci95: Interval | None = None
    """Around the estimate, with the average of all systems held still: the one to compare systems by."""
    letters: tuple[str, ...] = ()


@dataclass(frozen=True)
class Audit:
    design: Design
    leaderboard: tuple[Standing, ...]
    """Best first."""
    comparison: Comparison
    test_over_items: FTest
    test_over_annotators: FTest
    pairs_over_items: PairCount
    pairs_over_annotators: PairCount
    components: tuple[Component, ...]
    why_no_components: str | None
    anova: tuple[AnovaRow, ...]
    why_no_anova: str | None
    decision: Outlook
    decision_observed: Outlook
    """Optimistic: it takes the variance of the observed means, error and all, for the system component."""
    stability: Stability
    length: LengthBias
    position: PositionBias


def audit(ratings: Ratings) -> Audit:
    distinct = ratings.without_repeats()
    design = _design(distinct, repeats=len(ratings.value) - len(distinct.value))
    ratings = distinct
    too_small = why_too_small(*ratings.shape)
    if reason := too_small if design.systems < 2 else _why_incomparable(ratings, design):
        return _described(ratings, design, means(ratings.system, ratings.value), reason)

    table = anova(ratings) if design.complete else ()
    moments = complete_moments(ratings, table) if table else incomplete_moments(ratings)
    reason = too_small or _("Too few ratings overlap to tell systems from annotators and items.")
    found = replace(
        _described(ratings, design, moments.estimates, reason),
        anova=table,
        why_no_anova=None if table else _("An ANOVA table needs every annotator to have rated every output."),
        pairs_over_items=count_pairs(
            ratings.item, ratings.system, ratings.value - moments.annotator_effects[ratings.annotator]
        ),
        pairs_over_annotators=count_pairs(
            ratings.annotator, ratings.system, ratings.value - moments.item_effects[ratings.item]
        ),
    )
    if design.annotators > 1:
        found = replace(found, stability=stability(ratings, moments))
    return _with_inference(found, ratings, moments)


def _design(ratings: Ratings, repeats: int) -> Design:
    size, cells = len(ratings.value), math.prod(ratings.shape)
    complete = size == cells > 0
    return Design(
        size,
        repeats,
        *ratings.shape,
        complete,
        size / cells if cells else None,
        "anova" if complete else "moments",
        *(complete or _links(ratings.system, level) for level in (ratings.item, ratings.annotator)),
    )


def _links(system: Ints, *levels: Ints) -> bool:
    """Whether every system can be reached from every other through levels that they share."""
    if not len(system):
        return False
    shared = sparse.hstack([sparse.csr_array((np.ones(len(system)), (system, level))) for level in levels])
    return connected_components(shared @ shared.T, directed=False)[0] == 1


def _why_incomparable(ratings: Ratings, design: Design) -> str | None:
    if not varies(ratings.value):
        return _("Every rating is the same.")
    if design.linked_by_items or design.linked_by_annotators or _links(ratings.system, ratings.item, ratings.annotator):
        return None
    return _("Some systems share no items and no annotators with the others, so they cannot be compared.")


def _described(ratings: Ratings, design: Design, estimates: Floats, reason: str) -> Audit:
    """The audit without the parts that need a model, each of which gives the reason."""
    sizes, raw = np.bincount(ratings.system), means(ratings.system, ratings.value)
    test, pairs = FTest(why_undefined=reason), PairCount(0, None, None, reason)
    decision = Outlook.undefined(reason, design.ratings)
    return Audit(
        design=design,
        leaderboard=tuple(
            Standing(s, int(sizes[s]), float(raw[s]), float(estimates[s])) for s in descending(estimates)
        ),
        comparison=Comparison.undefined(reason, design.systems),
        test_over_items=test,
        test_over_annotators=test,
        pairs_over_items=pairs,
        pairs_over_annotators=pairs,
        components=(),
        why_no_components=reason,
        anova=(),
        why_no_anova=reason,
        decision=decision,
        decision_observed=decision,
        stability=Stability(why_undefined=reason),
        length=length_bias(ratings, estimates),
        position=position_bias(ratings),
    )


def _with_inference(found: Audit, ratings: Ratings, moments: Moments) -> Audit:
    """Fills in as much as the variance components allow."""
    variances, contrasts = Variances.solve(ratings, moments), found.design.systems - 1
    items, annotators = (Workload.of(level, ratings.system) for level in (ratings.item, ratings.annotator))
    loadings = contrast_variance(moments.loadings)
    error = variances.error(loadings, items.pooled_df(contrasts), annotators.pooled_df(contrasts))
    # A trace of residual variance keeps the covariance invertible when every component is 0.
    covariance = np.tensordot(variances.truncated, moments.loadings, 1) + variances.negligible * moments.loadings[0]
    shape = _centred(covariance) / contrast_variance(_centred(covariance))
    effect = system_square(moments.estimates, shape)

    if variances.unknown.isdisjoint(SHARED + OVER_ITEMS):
        found = replace(found, test_over_items=FTest.of(effect, contrasts, error.over_items, error.df_items))
    if variances.unknown.isdisjoint(SHARED + OVER_ANNOTATORS):
        test = FTest.of(effect, contrasts, error.over_annotators, error.df_annotators)
        found = replace(found, test_over_annotators=test)
    if variances.unknown:
        return found

    comparison = compare(moments.estimates, shape, error, annotators.effective, complete=found.design.complete)

    def with_intervals(standing: Standing) -> Standing:
        system = standing.system
        own = variances.error(
            moments.loadings[:, system, system], max(1, items.df[system]), max(1, annotators.df[system])
        )
        return replace(
            standing,
            ci95=own.interval(standing.estimate),
            relative_ci95=error.interval(standing.estimate, shape[system, system]),
            letters=comparison.letters[system],
        )

    found = replace(found, comparison=comparison, leaderboard=tuple(map(with_intervals, found.leaderboard)))
    return _with_decision(found, ratings, moments, variances, error)


def _with_decision(found: Audit, ratings: Ratings, moments: Moments, variances: Variances, error: Error) -> Audit:
    loadings = contrast_variance(moments.loadings)
    observed = float(moments.estimates.var(ddof=1))
    observed = observed if observed > variances.negligible else 0.0
    system = observed - float(loadings @ variances.estimates)
    noise = max(0.0, float(loadings @ variances.truncated))
    variance = dict(zip(variances.terms, variances.truncated.tolist(), strict=True))
    # An interaction hidden in the residual would seem to shrink with both annotators and items, which flatters a plan.
    separable = variances.counted_in.keys().isdisjoint({"item_system", "system_annotator"})
    contrasts = found.design.systems - 1

    def study(system: float, ci95: Interval | None) -> Outlook:
        parts = Components(system, variance["system_annotator"], variance["item_system"], variance["residual"])
        return outlook(ratings, system, noise, parts if separable else None, ci95)

    return replace(
        found,
        components=variances.components(system),
        why_no_components=None,
        decision=study(max(system, 0.0), g_interval(system + noise, noise, contrasts, error.df())),
        decision_observed=study(observed * contrasts / (contrasts + 1), None),
    )


def _centred(covariance: Floats) -> Floats:
    """The covariance of the estimates' distances from their average."""
    return covariance - covariance.mean(axis=0) - covariance.mean(axis=1, keepdims=True) + covariance.mean()
