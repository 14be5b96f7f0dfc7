"""Variance components by the method of moments, and the error that they imply."""

from dataclasses import dataclass

import numpy as np

from annotation.i18n import gettext as _
from annotation.stats.estimate import Floats
from annotation.stats.systems.error import Error
from annotation.stats.systems.moments import AXES, Moments
from annotation.stats.systems.ratings import ROUNDING, Ratings, count

SINGULAR = 1e-9
SHARED = ("residual", "item_annotator")
OVER_ITEMS = ("item_system", "item")
OVER_ANNOTATORS = ("system_annotator", "annotator")


@dataclass(frozen=True)
class Component:
    term: str
    variance: float | None
    share: float | None
    was_negative: bool = False
    """The estimate fell below 0 and was set to 0."""
    counted_in: str | None = None
    """The term that holds this one too, where the design cannot tell the two apart."""
    why_undefined: str | None = None


@dataclass(frozen=True)
class Variances:
    """The estimates of the random terms, in the order of `Ratings.levels`, negative ones included."""

    terms: tuple[str, ...]
    estimates: Floats
    """0 for a term that is counted in another or is unknown."""
    counted_in: dict[str, str]
    unknown: frozenset[str]
    negligible: float

    @classmethod
    def solve(cls, ratings: Ratings, moments: Moments) -> "Variances":
        terms, counted_in = tuple(ratings.levels), _confounded(ratings)
        diagonal = moments.expectations.diagonal()
        solved = [i for i, term in enumerate(terms) if term not in counted_in and diagonal[i] > SINGULAR]
        equations = moments.expectations[np.ix_(solved, solved)]
        scale = np.sqrt(diagonal[solved])
        estimates = np.zeros(len(terms))
        if solved and np.linalg.matrix_rank(equations / np.outer(scale, scale), SINGULAR) == len(solved):
            estimates[solved] = np.linalg.solve(equations, moments.squares[solved])
        else:
            solved = []
        negligible = ROUNDING * float(ratings.value.var())
        estimates[np.abs(estimates) < negligible] = 0
        unknown = frozenset(term for term in terms if terms.index(counted_in.get(term, term)) not in solved)
        return cls(terms, estimates, counted_in, unknown, negligible)

    @property
    def truncated(self) -> Floats:
        return np.maximum(self.estimates, 0)

    def error(self, loadings: Floats, df_items: float, df_annotators: float) -> Error:
        """Of a figure whose variance is `loadings` per unit of each term's."""
        parts = dict(zip(self.terms, (loadings * self.estimates).tolist(), strict=True))
        shared = max(0.0, sum(parts[term] for term in SHARED))
        over = [shared + sum(parts[term] for term in terms) for terms in (OVER_ITEMS, OVER_ANNOTATORS)]
        floor = self.negligible * float(loadings[0])
        over_items, over_annotators, shared = (part if part > floor else 0.0 for part in (*over, shared))
        return Error(over_items, over_annotators, shared, df_items, df_annotators)

    def components(self, system: float) -> tuple[Component, ...]:
        """The table to show, given the estimate of the system component."""
        found = dict(zip(self.terms, self.estimates.tolist(), strict=True)) | {"system": system}
        total = sum(max(variance, 0) for variance in found.values())

        def component(term: str) -> Component:
            if term in self.counted_in:
                reason = _("This design cannot tell this source of variation from another, which includes it.")
                return Component(term, None, None, counted_in=self.counted_in[term], why_undefined=reason)
            variance = max(found[term], 0.0)
            return Component(term, variance, variance / total if total else None, was_negative=found[term] < 0)

        return tuple(component(term) for term in AXES)


def _confounded(ratings: Ratings) -> dict[str, str]:
    """Each term that groups the ratings just as a finer term does, with the finest such term."""
    sizes = {term: count(level) for term, level in ratings.levels.items()}
    finest = {
        term: next(fine for fine in sizes if AXES[fine] >= AXES[term] and sizes[fine] == sizes[term]) for term in sizes
    }
    return {term: fine for term, fine in finest.items() if fine != term}
