"""Few studies, so the bounds here are loose. `python -m benchmarks.coverage` gives the precise figures."""

import numpy as np
import pytest

from annotation.stats.alpha import alpha
from benchmarks import coverage
from benchmarks.coverage import LABELLINGS, LEVELS, Coverage, Labelling, agreement_coverage, icc_coverage


def test_a_missing_interval_is_a_miss():
    assert Coverage.of([(0, 1), (0, 3), (3, 5), None], truth=2) == Coverage(share=0.25, median_width=2)


def test_true_agreement_of_two_even_labels_is_the_squared_margin_of_right_over_wrong():
    assert Labelling((0.5, 0.5), decay=9).true_agreement("nominal") == pytest.approx((0.9 - 0.1) ** 2)


def test_a_large_study_reaches_the_true_agreement(monkeypatch):
    monkeypatch.setattr(coverage, "ITEMS", 50_000)
    scale = LABELLINGS[-1]
    for level, estimate in alpha(scale.study(np.random.default_rng(0)), *LEVELS).items():
        assert estimate.value == pytest.approx(scale.true_agreement(level), abs=0.007)


def test_kappa_and_alpha_intervals_cover_the_truth():
    for found in agreement_coverage(LABELLINGS[-1], studies=100).values():
        assert found.share >= 0.85
        assert found.median_width < 0.2


def test_generalized_interval_covers_where_the_f_interval_does_not():
    found = icc_coverage(raters=3, rater_variance=1, studies=200)
    assert found.pop("ICC(2,1), F-based").share < 0.88
    assert [each.share for each in found.values()] == pytest.approx([0.95] * 3, abs=0.035)
