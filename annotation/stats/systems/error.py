"""The sampling error of a figure when both the items and the annotators are samples."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, stdtrit

from annotation.stats.estimate import Floats, Ints, ratio
from annotation.stats.significance import SIGNIFICANCE
from annotation.stats.systems.ratings import count, crossing, per_level

FEW_DF = 10
CAUTION = 0.9

Interval = tuple[float, float]


@dataclass(frozen=True)
class Error:
    """Variances of a figure. In a complete design they are MS(ps), MS(sr) and MS(psr), each over n_p n_r."""

    over_items: float
    over_annotators: float
    shared: float
    """The part that is in both."""
    df_items: float
    df_annotators: float

    @property
    def variance(self) -> float:
        return max(self.over_items + self.over_annotators - self.shared, self.shared)

    def df(self, few: float = FEW_DF) -> float:
        """Satterthwaite's degrees of freedom, lowered where the weaker of the two variances has fewer than `few`.

        Such a variance is often small by chance, and then both the error and its degrees of freedom flatter the result.
        So the degrees of freedom are also worked out at its upper 90% confidence limit, and the lower figure holds.
        """
        (weak_df, weak), (strong_df, strong) = sorted(
            [(self.df_items, self.over_items), (self.df_annotators, self.over_annotators)]
        )
        limit = weak * weak_df / float(chdtri(weak_df, CAUTION)) if round(weak_df, 6) < few else weak
        return min(satterthwaite(variance, weak_df, strong, strong_df) for variance in (weak, limit))

    def interval(self, centre: float, scale: float = 1) -> Interval | None:
        """The 95% interval of a figure whose variance is `scale` times this one; None if no error was observed."""
        if self.variance <= 0:
            return None
        margin = critical_t(self.df()) * (scale * self.variance) ** 0.5
        return float(centre - margin), float(centre + margin)


def satterthwaite(first: float, df_first: float, second: float, df_second: float) -> float:
    """The degrees of freedom of a sum of two mean squares: (a + b)² / (a²/df_a + b²/df_b) (Satterthwaite, 1946)."""
    if first + second <= 0:
        return min(df_first, df_second)
    share = first / (first + second)
    return 1 / (share**2 / df_first + (1 - share) ** 2 / df_second)


def critical_t(df: float) -> float:
    return float(stdtrit(df, 1 - SIGNIFICANCE / 2))


@dataclass(frozen=True)
class Workload:
    """How evenly the data of each group, such as a system, is spread over clusters, such as annotators."""

    squares: Floats
    """Per group, Σh² over the clusters' shares h of its data: 1/n for n equal clusters."""
    cubes: Floats

    @classmethod
    def of(cls, cluster: Ints, group: Ints | None = None, weight: Floats | None = None) -> "Workload":
        cell = cluster if group is None else crossing(cluster, group)
        owner = np.zeros(count(cell), dtype=np.int64) if group is None else per_level(cell, group)
        sizes = np.bincount(cell, weight)
        shares = sizes / np.bincount(owner, sizes)[owner]
        return cls(*(np.bincount(owner, shares**power).astype(float) for power in (2, 3)))

    @property
    def effective(self) -> Ints:
        """How many equal clusters each group's are worth, so that a third annotator with one item is not a third."""
        return np.rint(1 / self.squares).astype(np.int64)

    @property
    def retained(self) -> Floats:
        """The share of the clusters' variance that is left after centring: (n − 1) / n for equal clusters."""
        return (self.squares - 2 * self.cubes + self.squares**2) / self.squares

    @property
    def df(self) -> Floats:
        """Satterthwaite's degrees of freedom of a weighted variance between clusters: n − 1 for equal ones."""
        return np.nan_to_num(ratio((1 - self.squares) ** 2, self.retained * self.squares))

    def pooled_df(self, contrasts: int) -> float:
        return max(1.0, contrasts * float(self.df.mean()))


def clustered_error(variances: list[float], workloads: list[Workload], contrasts: int = 1) -> Error | None:
    """Two-way clustering (Cameron, Gelbach and Miller, 2011), from the variances over items, annotators and cells.

    V = (V_p + V_r − V_pr) / (1 − Σh_p² − Σh_r² + Σh_pr²). In a complete design the divisor makes it equal to ANOVA's.
    None if one item or one annotator holds all the data.
    """
    items, annotators, _cells = workloads
    retained = [float(workload.retained.mean()) for workload in (items, annotators)]
    if min(retained) < 1e-9:
        return None
    kept = [1 - float(workload.squares.mean()) for workload in workloads]
    both = (variances[0] + variances[1] - variances[2]) / (kept[0] + kept[1] - kept[2])
    shared = max(0.0, variances[0] / kept[0] + variances[1] / kept[1] - both)
    over_items, over_annotators = variances[0] / retained[0], variances[1] / retained[1]
    return Error(over_items, over_annotators, shared, items.pooled_df(contrasts), annotators.pooled_df(contrasts))


def ratio_error(item: Ints, annotator: Ints, numerators: Floats, denominators: Floats) -> Error | None:
    """The error of Σ numerators / Σ denominators, such as a rate or a slope, by linearisation."""
    total = denominators.sum()
    influence = (numerators - denominators * numerators.sum() / total) / total
    clusters = (item, annotator, crossing(item, annotator))
    return clustered_error(
        [float((np.bincount(cluster, influence) ** 2).sum()) for cluster in clusters],
        [Workload.of(cluster, weight=denominators) for cluster in clusters],
    )


def share_interval(item: Ints, annotator: Ints, wins: Floats, trials: Floats) -> Interval | None:
    """Wilson's interval at the effective sample size, with t in place of z (after Korn and Graubard, 1998)."""
    share, error = float(wins.sum() / trials.sum()), ratio_error(item, annotator, wins, trials)
    if error is None or share in (0, 1):
        return None
    pull = critical_t(error.df()) ** 2 * max(error.variance / (share * (1 - share)), 1 / float(trials.sum()))
    margin = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return (share + pull / 2 - margin) / (1 + pull), (share + pull / 2 + margin) / (1 + pull)
