"""Errors and correlations of numbers."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from annotation.competition.scoring.metrics.base import Answers, Scorer, Sums, Terms, mean
from annotation.stats.estimate import Floats, ratio

ROUNDING_ERROR = 1e-12


class Numbers(Scorer):
    def terms(self, answers: Answers) -> Terms:
        true, given = np.array(self.gold, float)[answers.item], np.array(answers.values, float)
        return (
            {"items": answers.term(), "error": answers.term(abs(given - true))}
            | {"square": answers.term((given - true) ** 2)}
            | _moments("pearson", answers, true, given)
            | _moments("spearman", answers, _ranks(true, answers.weight), _ranks(given, answers.weight))
        )

    def of_panel(self, answers: Sequence[Sequence[Any]]) -> Terms:
        return self.of_run([fmean(each) for each in answers])

    def metrics(self, sums: Sums) -> dict[str, Floats]:
        errors = {"mae": mean(sums, "error"), "rmse": np.sqrt(mean(sums, "square"))}
        return errors | {name: _correlation(name, sums) for name in ("pearson", "spearman")}


def _ranks(values: Floats, weights: Floats) -> Floats:
    """Equal values share the middle of their places."""
    place = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(place, weights)
    return (np.cumsum(sizes) - sizes / 2)[place]


def _moments(name: str, answers: Answers, x: Floats, y: Floats) -> Terms:
    x, y = x - x.mean(), y - y.mean()  # or large values with a small spread would lose their digits
    moments = {"x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y}
    return {f"{name} {moment}": answers.term(values) for moment, values in moments.items()}


def _correlation(name: str, sums: Sums) -> Floats:
    x, y, xx, yy, xy = (mean(sums, f"{name} {moment}") for moment in ("x", "y", "xx", "yy", "xy"))
    varies = (xx - x * x > ROUNDING_ERROR * xx) & (yy - y * y > ROUNDING_ERROR * yy)
    return ratio(xy - x * y, np.sqrt(np.where(varies, (xx - x * x) * (yy - y * y), 0))).clip(-1, 1)
