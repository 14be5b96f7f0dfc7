from dataclasses import replace

import numpy as np
import pytest

from annotation.stats.systems.audit import audit
from annotation.stats.systems.length import output_length
from benchmarks.systems import Setting, covers, simulate_ratings, with_bias
from tests.stats.systems.tables import by_system, from_frame, simulated, to_frame


def biased(**setting):
    """Four systems, the worse the wordier, rated 0.5 higher per unit of length and 0.1 lower per position."""
    rng = np.random.default_rng(0)
    ratings = simulate_ratings(Setting(systems=4, **setting), rng, np.array([0.9, 0.6, 0.3, 0]))
    return with_bias(ratings, rng, np.linspace(0.2, 0.8, 4), 0.5, -0.1)


@pytest.mark.parametrize(
    ("text", "emoji", "graphemes", "characters"),
    [
        ("👨‍👩‍👧‍👦", 1, 1, 7),
        ("🇮🇹🇩🇪", 2, 2, 4),
        ("1️⃣ 1 # *", 1, 7, 9),
        ("👍🏽👍", 2, 2, 3),
        ("❤️ e\u0301 ❤", 2, 5, 7),
        ("© ©️", 1, 3, 4),
        ("", 0, 0, 0),
    ],
)
def test_output_length(text, emoji, graphemes, characters):
    assert [output_length(text, unit) for unit in ("emoji", "graphemes", "characters")] == [
        emoji,
        graphemes,
        characters,
    ]


def test_words_are_separated_by_any_white_space():
    assert output_length(" one,\ttwo\nthree ", "words") == 3


def test_a_planted_bias_is_recovered_and_matching_restores_the_order():
    found = audit(biased(items=290, annotators=10, system_annotator=0))
    assert covers(found.length.slope_within_systems.ci95, 0.5)
    assert covers(found.position.slope.ci95, -0.1)
    assert found.leaderboard[0].system == 3
    assert found.length.matched_ranking == (0, 1, 2, 3)


def test_slopes_equal_least_squares_with_holes_and_unknown_texts():
    from scipy.stats import linregress
    from statsmodels.formula.api import ols

    frame = to_frame(biased(items=25, annotators=4, missing=0.3))
    frame.loc[frame["item"] == 3, "length"] = np.nan
    found, known = audit(from_frame(frame)), frame.dropna()
    for slope, covariate, more in (
        (found.length.slope, "length", ""),
        (found.length.slope_within_systems, "length", "+ C(system)"),
        (found.position.slope, "position", "+ C(system)"),
    ):
        fit = ols(f"rating ~ {covariate} + C(item) + C(annotator) {more}", frame.dropna(subset=covariate)).fit()
        assert (slope.value, slope.used) == pytest.approx((fit.params[covariate], fit.nobs))
    assert found.length.slope.left_out == len(frame) - len(known) > 0

    line, trend = linregress(found.length.mean_lengths, by_system(found, "estimate")), found.length.trend
    assert (trend.r2, trend.p) == pytest.approx((line.rvalue**2, line.pvalue))
    assert (trend.slope, trend.intercept) == pytest.approx((line.slope, line.intercept))
    assert [row.mean for row in found.position.positions] == pytest.approx(
        frame.groupby("position")["rating"].mean().tolist()
    )

    own = known.query("annotator == 1")
    fit = ols("rating ~ length", own).fit(cov_type="cluster", cov_kwds={"groups": own["item"]}, use_t=True)
    assert found.length.annotator_slopes[1].ci95 == pytest.approx(tuple(fit.conf_int().loc["length"]), abs=0.005)


def test_win_rates_equal_a_count_over_all_pairs():
    frame = to_frame(biased(items=40, missing=0.2)).round()
    pairs = frame.merge(frame, on=["item", "annotator", "length"]).query("system_x != system_y")
    for system, found in enumerate(audit(from_frame(frame)).length.win_rates):
        signs = np.sign(pairs.query(f"system_x == {system}").eval("rating_x - rating_y")).tolist()
        assert (found.wins, found.ties, found.losses) == tuple(map(signs.count, (1, 0, -1)))
        assert found.rate == found.wins / (found.wins + found.losses)
        assert 0 < found.ci95[0] < found.rate < found.ci95[1] < 1


def test_missing_and_constant_lengths_and_positions_say_why():
    ratings = simulated(items=10)
    found = audit(ratings)
    assert "not known" in found.length.why_undefined
    assert "not recorded" in found.position.slope.why_undefined
    found = audit(replace(ratings, length=np.full(240, 3.0), position=ratings.system + 1.0))
    assert (found.length.why_undefined, found.length.mean_lengths) == ("All outputs have the same length.", (3,) * 8)
    assert "not shuffled" in found.position.slope.why_undefined
