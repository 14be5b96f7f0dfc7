"""Distances between answers that are not single labels, and Krippendorff's alpha for any of them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import sparse

from annotation.stats.bootstrap import MOST_PATTERNS, bootstrap, sum_by
from annotation.stats.estimate import Estimate, Floats, Ints, no_variation, nothing_shared, ratio
from annotation.stats.panel import Panel, numbered, slices, sums

CELLS_AT_ONCE = 2_000_000
ROUNDING = 1e-9


class Distance(Protocol):
    def summed(self, group: Ints, code: Ints) -> Floats:
        """For each answer, the sum of its distances to the answers in its group. `code` numbers the values."""


@dataclass(frozen=True)
class Squared:
    """The squared Euclidean distance. Labels, numbers and rankings all fit it, each as their own kind of vector."""

    vectors: sparse.csr_array
    """Values × dimensions."""

    def summed(self, group: Ints, code: Ints) -> Floats:
        """Σ|x − y|² = m|x|² + Σ|y|² − 2 x·Σy, which needs no list of pairs."""
        entries = self.vectors[code].tocoo()
        answer, coordinate = entries.row, entries.data
        cell = numbered(group[answer] * self.vectors.shape[1] + entries.col)
        norm = sums(answer, coordinate**2, len(code))
        along = sums(answer, coordinate * sums(cell, coordinate)[cell], len(code))
        lengths = sums(group, None)[group] * norm + sums(group, norm)[group]
        return np.where(lengths - 2 * along > lengths * 1e-13, lengths - 2 * along, 0)


@dataclass(frozen=True)
class Masi:
    """Passonneau (2006): 1 − Jaccard × monotonicity, which is 1 for equal sets, ⅔ for a subset, ⅓ for an overlap."""

    sets: sparse.csr_array
    """Values × options, of ones."""

    def summed(self, group: Ints, code: Ints) -> Floats:
        distinct = numbered(group * self.sets.shape[0] + code)
        first = np.unique(distinct, return_index=True)[1]
        copies, own_group, chosen = sums(distinct, None), group[first], self.sets[code[first]].tocoo()
        size = sums(chosen.row, None, len(first))
        # With a column for each group's own copy of an option, the product meets only sets of one group that overlap.
        column = numbered(own_group[chosen.row] * self.sets.shape[1] + chosen.col)
        members = sparse.csr_array((chosen.data, (chosen.row, column)), shape=(len(first), column.max(initial=0) + 1))
        holders = members.T.tocsr()
        similarity = np.where(size == 0, copies, 0)
        for part in slices(np.bincount(own_group)[own_group], CELLS_AT_ONCE):
            met = (members[part] @ holders).tocoo()
            both, own, other = met.data, size[part][met.row], size[met.col]
            monotonicity = (1.0 + (both == own) + (both == other)) / 3
            similarity[part] += sums(
                met.row, copies[met.col] * monotonicity * both / (own + other - both), met.shape[0]
            )
        return sums(group, None)[group] - similarity[distinct]


def alpha_by_distance(panel: Panel, code: Ints, distance: Distance, *, groups: int = MOST_PATTERNS) -> Estimate:
    """α = 1 − (n − 1) Σ (distances within units) / (m − 1) / Σ (distances between all n answers).

    The interval follows the mean distance between all answers to first order, which makes it a sum over items.
    """
    used = int((panel.sizes > 1).sum())
    left_out = len(panel.sizes) - used
    if not used:
        return Estimate.undefined(nothing_shared(), left_out=left_out)
    shared = panel.others > 0
    panel, code = panel.only(shared), code[shared]
    overall = distance.summed(np.zeros_like(panel.unit), code)
    if not overall.any():
        return Estimate.undefined(no_variation(), used=used, left_out=left_out)
    mean = overall.sum() / len(code) ** 2
    terms = [np.ones(len(code)), distance.summed(panel.unit, code) / panel.others / mean, overall / mean / len(code)]

    def statistics(totals: Floats) -> dict[str, Floats]:
        n, observed, to_all = totals.T
        expected = 2 * to_all / n - 1
        return {"alpha": 1 - (n - 1) / n**2 * ratio(observed, expected * (expected > ROUNDING))}

    return Estimate(*bootstrap(sum_by(panel.item, np.column_stack(terms)), statistics, groups)["alpha"], used, left_out)


def alpha_without_each(panel: Panel, code: Ints, distance: Distance) -> tuple[float, Floats]:
    """Alpha, and what it would be without each annotator's answers; NaN where undefined."""
    shared = panel.others > 0
    panel, code = panel.only(shared), code[shared]
    overall = distance.summed(np.zeros_like(panel.unit), code)
    leaver, lost = lost_answers(panel)
    expected = overall.sum() + sums(leaver, distance.summed(leaver, code[lost]) - 2 * overall[lost], panel.annotators)
    n = len(code) - sums(leaver, None, panel.annotators)
    return alphas_from(panel, distance.summed(panel.unit, code), (len(code), overall.sum()), (n, expected))


def lost_answers(panel: Panel) -> tuple[Ints, Ints]:
    """Pairs of an annotator and an answer that goes with them: their own, or one that they would leave alone."""
    own = np.arange(len(panel.unit))
    paired = own[panel.others == 1]
    partner = 2 * panel.starts[panel.unit[paired]] + 1 - paired
    return np.concatenate([panel.annotator, panel.annotator[paired]]), np.concatenate([own, partner])


def alphas_from(
    panel: Panel, to_others: Floats, whole: tuple[float, float], without: tuple[Floats, Floats]
) -> tuple[float, Floats]:
    """`whole` and `without` each hold a number of values, and the sum of the distances between them."""
    within = sums(panel.unit, to_others)[panel.unit]
    observed = (to_others / panel.others).sum()
    remaining = np.where(panel.others > 1, (within - 2 * to_others) / np.maximum(panel.others - 1, 1), 0)
    left = observed + sums(panel.annotator, remaining - within / panel.others, panel.annotators)
    n, expected = (np.append(each, total) for each, total in zip(without, whole, strict=True))
    alphas = 1 - (n - 1) * ratio(np.append(left, observed), expected * (expected > ROUNDING * whole[1]))
    return float(alphas[-1]), alphas[:-1]
