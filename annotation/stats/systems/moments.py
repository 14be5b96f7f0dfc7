"""Each system's estimate, and sums of squares with their expectations, from complete and incomplete designs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotation.stats.estimate import Floats
from annotation.stats.systems.effects import Effects, chunks
from annotation.stats.systems.ratings import Ratings, indicator

AXES = {
    "item": {0},
    "system": {1},
    "annotator": {2},
    "item_system": {0, 1},
    "item_annotator": {0, 2},
    "system_annotator": {1, 2},
    "residual": {0, 1, 2},
}
"""The axes of an items × systems × annotators table along which each term varies."""

SHRINKAGE = 1.0
"""The penalty on random effects, in ratings. It affects precision only: expectations allow for it."""
SEED = 1953
FEWEST_PROBES, MOST_PROBES = 4, 64
PROBED_LEVELS = 20_000
"""Levels times probes. It keeps an expectation's error near 1%."""


@dataclass(frozen=True)
class AnovaRow:
    term: str
    df: int
    sum_of_squares: float
    mean_square: float | None
    """None for a term without degrees of freedom."""
    share: float


@dataclass(frozen=True)
class Moments:
    """Random terms are in the order of `Ratings.levels`."""

    estimates: Floats
    """Per system."""
    loadings: Floats
    """Terms × systems × systems: the covariance of the estimates per unit of each term's variance."""
    squares: Floats
    """One sum of squares per term."""
    expectations: Floats
    """Row i holds the expectation of `squares[i]` per unit of each term's variance."""
    item_effects: Floats
    annotator_effects: Floats
    """What the estimates were adjusted by: nothing in a complete design."""


def anova(ratings: Ratings) -> tuple[AnovaRow, ...]:
    """The three-way ANOVA of a complete design whose ratings vary."""
    rest = np.empty(ratings.shape)
    rest[ratings.item, ratings.system, ratings.annotator] = ratings.value - ratings.value.mean()
    total = float((rest**2).sum())
    rows = []
    for term, axes in AXES.items():
        effects = rest.mean(axis=tuple({0, 1, 2} - axes), keepdims=True)
        rest -= effects
        df = math.prod(ratings.shape[axis] - 1 for axis in axes)
        squares = float((effects**2).mean() * rest.size) if df else 0.0
        rows.append(AnovaRow(term, df, squares, squares / df if df else None, squares / total))
    return tuple(rows)


def complete_moments(ratings: Ratings, table: tuple[AnovaRow, ...]) -> Moments:
    """Expected mean squares of the random model (Brennan, 2001).

    Each sum of squares pools a term with those it subdivides, so that it exists with one annotator or one item too.
    """
    items, systems, annotators = ratings.shape
    rows = {row.term: row for row in table}
    terms = list(ratings.levels)
    sizes = np.array([math.prod(ratings.shape[axis] for axis in AXES[term]) for term in terms])
    subdivides = np.array([[AXES[fine] >= AXES[coarse] for coarse in terms] for fine in terms])
    expected = np.outer([rows[term].df for term in terms], len(ratings.value) / sizes) * subdivides.T
    loadings = [
        np.eye(systems) * systems / size if 1 in AXES[term] else np.ones((systems, systems)) / size
        for term, size in zip(terms, sizes, strict=True)
    ]
    return Moments(
        np.bincount(ratings.system, ratings.value) / (items * annotators),
        np.array(loadings),
        subdivides @ np.array([rows[term].sum_of_squares for term in terms]),
        subdivides @ expected,
        np.zeros(items),
        np.zeros(annotators),
    )


def incomplete_moments(ratings: Ratings) -> Moments:
    """Quadratic forms in the residuals of a fit with fixed systems and random outputs, items and annotators.

    The method is MINQUE (Rao, 1971) with a fixed prior on those three terms, and with interaction cells weighted as in
    ANOVA. The forms do not depend on the systems' true means, and in a complete design they give ANOVA's estimates.
    """
    random = [ratings.levels[term] for term in ("item_system", "item", "annotator")]
    model = Effects([*random, ratings.system], [SHRINKAGE] * len(random) + [0])
    members = [indicator(level) for level in ratings.levels.values()]
    weights = [np.bincount(level) ** (-1.0 if len(AXES[term]) > 1 else 0.0) for term, level in ratings.levels.items()]

    def squares(columns: Floats) -> Floats:
        residuals = model.residuals(columns)
        return np.array([(w @ (member.T @ residuals) ** 2).sum() for member, w in zip(members, weights, strict=True)])

    def expectation(member: sparse.csr_array) -> Floats:
        return np.sum([squares(member @ probes) for probes in _probes(member.shape[1], member.shape[0])], axis=0)

    centred = (ratings.value - ratings.value.mean())[:, None]
    _outputs, items, annotators, systems = np.split(model.fit(centred)[:, 0], np.cumsum(model.sizes[:-1]))
    return Moments(
        systems + ratings.value.mean(),
        _loadings(model, members),
        squares(centred),
        np.column_stack([expectation(member) for member in members]),
        items,
        annotators,
    )


def _probes(levels: int, ratings: int) -> Iterator[Floats]:
    """The columns of P with E[PP'] = I, to take traces as in Hutchinson (1989). With few levels they are exact."""
    total = min(levels, MOST_PROBES, max(FEWEST_PROBES, PROBED_LEVELS // levels))
    rng = np.random.default_rng(SEED)
    for part in chunks(total, ratings):
        if total == levels:
            yield np.eye(levels)[:, part]
        else:
            yield rng.choice([-1, 1], (levels, len(range(total)[part]))) / np.sqrt(total)


def _loadings(model: Effects, members: list[sparse.csr_array]) -> Floats:
    """The estimates are W'y, so a term with design Z adds W'ZZ'W to their covariance."""
    ratings, levels = model.design.shape
    systems = model.sizes[-1]
    inverse = model.solve(np.eye(levels, systems, systems - levels))
    loadings = np.empty((len(members), systems, systems))
    for part in chunks(systems, ratings):
        weights = model.design @ inverse[:, part]
        for loading, member in zip(loadings, members, strict=True):
            loading[:, part] = inverse.T @ (model.design.T @ (member @ (member.T @ weights)))
    return loadings
