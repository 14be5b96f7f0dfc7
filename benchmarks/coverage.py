"""How often the 95% intervals hold the true value in seeded, simulated studies: `python -m benchmarks.coverage`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from annotation.stats.alpha import Level, alpha
from annotation.stats.estimate import Floats
from annotation.stats.icc import intraclass
from annotation.stats.kappa import kappa_family
from annotation.stats.tally import Tally

SEED = 1979
ITEMS = 200
STUDIES = 2000
LABELLERS = 3
LEVELS: tuple[Level, ...] = ("nominal", "ordinal", "interval")
RATERS = (2, 3, 5, 10)
RATER_VARIANCES = (0, 0.05, 0.25, 1)
ITEM_VARIANCE = 1
ERROR_VARIANCE = 0.64

Interval = tuple[float, float] | None


@dataclass(frozen=True)
class Coverage:
    share: float
    """A missing interval counts as a miss."""
    median_width: float

    @classmethod
    def of(cls, intervals: Iterable[Interval], truth: float) -> "Coverage":
        low, high = np.array([interval or (np.nan, np.nan) for interval in intervals]).T
        return cls(float(np.mean((low <= truth) & (truth <= high))), float(np.nanmedian(high - low)))


@dataclass(frozen=True)
class Labelling:
    """Items have true values, and an answer is `decay` times less likely with each step away from the truth."""

    shares: tuple[float, ...]
    decay: float

    def confusion(self) -> Floats:
        values = np.arange(len(self.shares))
        odds = float(self.decay) ** -np.abs(values[:, None] - values)
        return odds / odds.sum(axis=1, keepdims=True)

    def true_agreement(self, level: Level) -> float:
        """1 − the expected distance of two answers to one item / that of answers to two items."""
        together = self.confusion().T @ np.diag(self.shares) @ self.confusion()
        margin = together.sum(axis=0)
        position = margin.cumsum() - margin / 2 if level == "ordinal" else np.arange(len(margin))
        distance = 1 - np.eye(len(margin)) if level == "nominal" else (position[:, None] - position) ** 2
        return float(1 - (together * distance).sum() / (margin @ distance @ margin))

    def study(self, rng: np.random.Generator) -> Tally:
        units = np.repeat(np.arange(ITEMS), LABELLERS)
        truth = rng.choice(len(self.shares), size=ITEMS, p=self.shares)
        return Tally.of(units, rng.multinomial(1, self.confusion()[truth[units]]).argmax(axis=1))


LABELLINGS = (Labelling((0.5, 0.5), 6), Labelling((0.9, 0.1), 19), Labelling((0.1, 0.2, 0.35, 0.25, 0.1), 4))


def agreement_coverage(labelling: Labelling, studies: int) -> dict[str, Coverage]:
    rng = np.random.default_rng(SEED)
    tallies = [labelling.study(rng) for _ in range(studies)]
    kappas = [kappa_family(tally)["fleiss_kappa"].ci95 for tally in tallies]
    alphas = [alpha(tally, *LEVELS) for tally in tallies]
    return {"Fleiss' kappa": Coverage.of(kappas, labelling.true_agreement("nominal"))} | {
        f"Alpha, {level}": Coverage.of((found[level].ci95 for found in alphas), labelling.true_agreement(level))
        for level in LEVELS
    }


def icc_coverage(raters: int, rater_variance: float, studies: int) -> dict[str, Coverage]:
    """Rating = item + rater + error, all normal, with new raters in every study."""
    rng = np.random.default_rng([SEED, raters, round(100 * rater_variance)])
    unit, rater = np.divmod(np.arange(ITEMS * raters), raters)

    def effects(variance: float, count: int) -> Floats:
        return rng.normal(scale=variance**0.5, size=count)

    def ratings() -> Floats:
        by_item, by_rater = effects(ITEM_VARIANCE, ITEMS), effects(rater_variance, raters)
        return by_item[unit] + by_rater[rater] + effects(ERROR_VARIANCE, len(unit))

    def coverage(intervals: Iterable[Interval], noise: float) -> Coverage:
        return Coverage.of(intervals, ITEM_VARIANCE / (ITEM_VARIANCE + noise))

    results = [intraclass(unit, rater, ratings()) for _ in range(studies)]
    noise = rater_variance + ERROR_VARIANCE
    found = {
        "ICC(2,1)": coverage((result.forms["icc_2_1"].ci95 for result in results), noise),
        "ICC(2,1), F-based": coverage((result.f_intervals["icc_2_1"] for result in results), noise),
        "ICC(2,k)": coverage((result.forms["icc_2_k"].ci95 for result in results), noise / raters),
        "ICC(3,1)": coverage((result.forms["icc_3_1"].ci95 for result in results), ERROR_VARIANCE),
    }
    if not rater_variance:  # the one-way model does not hold where the same raters bring their own means to every item
        found["ICC(1,1)"] = coverage((result.forms["icc_1_1"].ci95 for result in results), noise)
    return found


def print_table(settings: Sequence[str], rows: Sequence[tuple[Sequence[object], dict[str, Coverage]]]) -> None:
    measures = list(rows[0][1])
    lines: list[Sequence[object]] = [[*settings, *measures], ["---"] * (len(settings) + len(measures))]
    for setting, found in rows:
        cells = {name: f"{coverage.share:.1%} ({coverage.median_width:.2f})" for name, coverage in found.items()}
        lines.append([*setting, *(cells.get(name, "") for name in measures)])
    print(*(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", end="\n\n", flush=True)


def main() -> None:
    print(f"Coverage (median width) of 95% intervals in {STUDIES:,} simulated studies of {ITEMS} items per row.\n")
    print(f"{LABELLERS} answers per item. Each step away from the true value divides an answer's odds by the decay.\n")
    print_table(
        ["Shares of the true values", "Decay", "True kappa"],
        [
            ((case.shares, case.decay, f"{case.true_agreement('nominal'):.2f}"), agreement_coverage(case, STUDIES))
            for case in LABELLINGS
        ],
    )
    print(f"Normal ratings with item variance {ITEM_VARIANCE} and error variance {ERROR_VARIANCE}.\n")
    print_table(
        ["Raters", "Rater variance"],
        [(design, icc_coverage(*design, STUDIES)) for design in product(RATERS, RATER_VARIANCES)],
    )


if __name__ == "__main__":
    main()
