"""Whether systems differ, which of them do, and whether one is the best."""

from dataclasses import dataclass
from itertools import combinations
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import fdtrc, stdtr

from annotation.i18n import gettext as _
from annotation.stats.estimate import Floats, Ints
from annotation.stats.significance import SIGNIFICANCE, holm
from annotation.stats.systems.error import FEW_DF, Error, Interval, critical_t, satterthwaite
from annotation.stats.systems.planning import FEWEST_ANNOTATORS
from annotation.stats.systems.ratings import ROUNDING, crossing, descending, means, per_level

FEW_DF_IF_COMPLETE = 4
"""In complete tables of three systems by three annotators or more, the quasi-F is near its level without help."""


@dataclass(frozen=True)
class FTest:
    f: float | None = None
    df: tuple[float, float] | None = None
    p: float | None = None
    why_undefined: str | None = None

    @classmethod
    def of(cls, effect: float, df_effect: float, error: float, df_error: float) -> "FTest":
        if error <= 0:
            return cls(why_undefined=no_error())
        f = float(effect / error)
        return cls(f, (float(df_effect), float(df_error)), float(fdtrc(df_effect, df_error, f)))


@dataclass(frozen=True)
class Pair:
    higher: int
    lower: int
    difference: float
    ci95: Interval
    """Not corrected for the number of pairs."""
    p: float
    p_holm: float
    significant: bool


@dataclass(frozen=True)
class Comparison:
    verdict: FTest
    """With items and annotators both random. Without it there are no pairs, letters or contenders."""
    pairs: tuple[Pair, ...]
    letters: tuple[tuple[str, ...], ...]
    """Per system. Two systems share a letter exactly when they cannot be told apart."""
    contenders: tuple[int, ...]
    """The top system and those that cannot be told from it, best first."""
    winner: int | None
    why_no_winner: str | None

    @classmethod
    def undefined(cls, reason: str, systems: int) -> "Comparison":
        return cls(FTest(why_undefined=reason), (), ((),) * systems, (), None, reason)


@dataclass(frozen=True)
class PairCount:
    """Paired t-tests that treat only the items, or only the annotators, as a sample."""

    tested: int
    significant: int | None
    significant_holm: int | None
    why_undefined: str | None = None


def no_error() -> str:
    return _("The differences between systems never vary, so there is no error to test them against.")


def why_too_small(items: int, systems: int, annotators: int) -> str | None:
    if systems < 2:
        return _("There are fewer than two systems, so there is nothing to compare.")
    if annotators < 2:
        return _("With one annotator, a difference between systems cannot be told from that person's taste.")
    if items < 2:
        return _("With one item, a difference between systems cannot be told from a quirk of that item.")
    return None


def contrast_variance(covariance: Floats) -> Floats:
    """Half the mean variance of a difference between two systems, over the last two axes."""
    systems = covariance.shape[-1]
    return (np.trace(covariance, axis1=-2, axis2=-1) - covariance.sum(axis=(-2, -1)) / systems) / (systems - 1)


def system_square(estimates: Floats, shape: Floats) -> float:
    """Wald's statistic per degree of freedom, before division by the error: MS(s) / (n_p n_r) in a complete design."""
    contrasts = np.diff(np.eye(len(estimates)), axis=0)
    differences = contrasts @ estimates
    precision = np.linalg.pinv(contrasts @ shape @ contrasts.T, hermitian=True)
    return max(0.0, float(differences @ precision @ differences)) / len(differences)


def compare(estimates: Floats, shape: Floats, error: Error, annotators: Ints, *, complete: bool = False) -> Comparison:
    """For estimates whose covariance is `shape` times the error's variance, each from so many `annotators`.

    The verdict is F = (MS(s) + MS(psr)) / (MS(sr) + MS(ps)) (Cochran, 1951). With two systems it is the test of their
    one pair, so that the two cannot disagree. Every pair uses the error of the whole table.
    """
    systems = len(estimates)
    if error.variance <= 0:
        return Comparison.undefined(no_error(), systems)
    effect = system_square(estimates, shape)
    if systems == 2:
        verdict = FTest.of(effect, 1, error.variance, error.df())
    else:
        df_shared = error.df_items * error.df_annotators / (systems - 1)
        df_effect = satterthwaite(effect, systems - 1, error.shared, df_shared)
        # The sum is below the shared part only by chance, and then it may be 0.
        both = error.over_items + error.over_annotators or error.shared
        verdict = FTest.of(effect + error.shared, df_effect, both, error.df(FEW_DF_IF_COMPLETE if complete else FEW_DF))

    ranking = descending(estimates)
    pairs = _pairs(estimates, ranking, shape * error.variance, error.df())
    alike = np.ones((systems, systems), dtype=bool)
    for pair in pairs:
        alike[pair.higher, pair.lower] = alike[pair.lower, pair.higher] = not pair.significant
    contenders = tuple(system for system in ranking if alike[ranking[0], system])
    reason = _why_no_winner(verdict, len(contenders), int(annotators[ranking[0]]))
    return Comparison(verdict, pairs, _letters(alike, ranking), contenders, None if reason else ranking[0], reason)


def _corrected(p: Floats) -> Floats:
    return np.array([*holm(dict(enumerate(p))).values()])


def count_pairs(unit: Ints, system: Ints, values: Floats) -> PairCount:
    """A paired t-test for each pair of systems, on their mean values in the units that have both."""
    cell = crossing(unit, system)
    places = per_level(cell, unit), per_level(cell, system)
    centred = means(cell, values - values.mean())
    present, table, squared = (sparse.csr_array((centred**power, places)) for power in range(3))
    shared, sums, squares, products = (
        (left.T @ right).toarray()
        for left, right in ((present, present), (table, present), (squared, present), (table, table))
    )
    pairs = np.nonzero(np.triu(shared > 1, 1))
    n, total = shared[pairs], (sums - sums.T)[pairs]
    spread = (squares + squares.T - 2 * products)[pairs] - total**2 / n
    testable = spread > ROUNDING * n * values.var()
    if not testable.any():
        return PairCount(0, None, None, _("No two systems were rated together often enough, and with any variation."))
    n, total, spread = n[testable], total[testable], spread[testable]
    p = 2 * stdtr(n - 1, -np.abs(total) / np.sqrt(n * spread / (n - 1)))
    return PairCount(len(p), int((p < SIGNIFICANCE).sum()), int((_corrected(p) < SIGNIFICANCE).sum()))


def _pairs(estimates: Floats, ranking: tuple[int, ...], covariance: Floats, df: float) -> tuple[Pair, ...]:
    higher, lower = np.array(list(combinations(ranking, 2))).T
    differences = estimates[higher] - estimates[lower]
    errors = np.sqrt(covariance[higher, higher] + covariance[lower, lower] - 2 * covariance[higher, lower])
    p = 2 * stdtr(df, -np.abs(differences) / errors)
    columns = (higher, lower, differences, critical_t(df) * errors, p, _corrected(p))
    return tuple(
        Pair(high, low, difference, (difference - margin, difference + margin), raw, adjusted, adjusted < SIGNIFICANCE)
        for high, low, difference, margin, raw, adjusted in zip(*(column.tolist() for column in columns), strict=True)
    )


def _why_no_winner(verdict: FTest, contenders: int, annotators: int) -> str | None:
    if annotators < FEWEST_ANNOTATORS:
        return _("No winner is named on the word of fewer than three annotators who each did a fair share of the work.")
    if verdict.p is None or verdict.p >= SIGNIFICANCE:
        return _("The systems differ no more than another sample of annotators and items could explain.")
    if contenders > 1:
        return _("The systems differ, but the top one is not reliably better than every other.")
    return None


def _letters(alike: NDArray[np.bool_], ranking: tuple[int, ...]) -> tuple[tuple[str, ...], ...]:
    """Covers the pairs that cannot be told apart with groups, each grown greedily from a pair not yet covered."""
    uncovered = alike.copy()
    groups: list[list[int]] = []
    for system in ranking:
        for partner in (*reversed(ranking), system):
            if uncovered[system, partner] and (partner != system or uncovered[system].sum() == 1):
                group = [system, partner]
                for other in ranking:
                    if alike[other, group].all():
                        group.append(other)
                uncovered[np.ix_(group, group)] = False
                groups.append(group)
    names = [ascii_lowercase[number % 26] + str(number // 26 or "") for number in range(len(groups))]
    return tuple(
        tuple(name for name, group in zip(names, groups, strict=True) if system in group)
        for system in range(len(ranking))
    )
