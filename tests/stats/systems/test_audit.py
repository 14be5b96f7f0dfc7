from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.stats.systems.audit import audit
from annotation.stats.systems.comparison import compare
from annotation.stats.systems.components import Variances
from annotation.stats.systems.error import Error, ratio_error
from annotation.stats.systems.moments import anova, complete_moments, incomplete_moments
from benchmarks.systems import BY_ITEM, TASTES, audits
from tests.stats.systems.tables import LABELS, assert_plain_and_explained, by_system, from_frame, simulated, to_frame


def test_a_clear_lead_wins():
    found = audit(simulated(annotators=6, lead=2))
    assert (found.comparison.winner, found.comparison.contenders) == (0, (0,))
    assert ["a" in row.letters for row in found.leaderboard] == [True] + [False] * 7


def test_two_annotators_get_a_test_but_no_winner():
    found = audit(simulated(annotators=2, lead=4))
    assert found.comparison.verdict.p < 0.001
    assert found.comparison.winner is None
    assert "three annotators" in found.comparison.why_no_winner


def test_annotators_who_never_rated_the_top_system_do_not_make_it_a_winner():
    frame = to_frame(simulated(annotators=5, lead=4)).query("system > 0 or annotator < 2")
    found = audit(from_frame(frame)).comparison
    assert (found.contenders, found.winner) == ((0,), None)


def test_one_annotator_gets_only_the_paired_test_over_items():
    from scipy import stats

    ratings = simulated(systems=2, annotators=1)
    found = audit(ratings)
    assert found.test_over_items.p == pytest.approx(stats.ttest_rel(*ratings.value.reshape(-1, 2).T).pvalue)
    assert "one annotator" in found.comparison.verdict.why_undefined
    assert (found.test_over_annotators.p, found.decision.g.value, found.leaderboard[0].ci95) == (None, None, None)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda frame: frame[:0], "fewer than two systems"),
        (lambda frame: frame.query("system == 0"), "fewer than two systems"),
        (lambda frame: frame.query("item == 0"), "one item"),
        (lambda frame: frame.assign(rating=0.1), "Every rating is the same"),
        (lambda frame: frame.assign(rating=frame["system"] * 0.1 + frame["item"]), "never vary"),
        (lambda frame: frame.assign(rating=frame["system"] * 0.1)[1:], "never vary"),
        (lambda frame: frame.query("system == annotator"), "Too few ratings overlap"),
        (lambda frame: frame.query("system % 2 == annotator % 2 == item % 2"), "share no items and no annotators"),
    ],
)
def test_what_cannot_be_compared_says_why(change, reason):
    found = audit(from_frame(change(to_frame(simulated(items=12, systems=4, annotators=4)))))
    assert reason in found.comparison.verdict.why_undefined
    assert_plain_and_explained(found)


def test_repeated_ratings_are_averaged():
    frame = to_frame(simulated(items=10))
    repeated = pd.concat([frame.assign(rating=frame["rating"] + shift) for shift in (-1, 1)])
    found = audit(from_frame(repeated))
    assert (found.design.ratings, found.design.repeats, found.design.complete) == (240, 240, True)
    assert found.comparison.verdict.p == pytest.approx(audit(from_frame(frame)).comparison.verdict.p)


def test_the_estimator_for_holes_equals_anova_on_a_complete_table():
    ratings = simulated(items=5, systems=3, annotators=4)
    exact, general = complete_moments(ratings, anova(ratings)), incomplete_moments(ratings)
    assert general.estimates == pytest.approx(exact.estimates)
    assert general.loadings == pytest.approx(exact.loadings, abs=1e-8)
    assert Variances.solve(ratings, general).estimates == pytest.approx(Variances.solve(ratings, exact).estimates)


def test_one_hole_changes_little():
    frame = to_frame(simulated(lead=0.5))
    whole, holed = audit(from_frame(frame)), audit(from_frame(frame[1:]))
    assert holed.comparison.verdict.f == pytest.approx(whole.comparison.verdict.f, rel=0.05)
    assert holed.comparison.verdict.df == pytest.approx(whole.comparison.verdict.df, rel=0.05)
    assert holed.decision.g.value == pytest.approx(whole.decision.g.value, abs=0.03)


def test_components_are_recovered_with_holes():
    found = audit(simulated(items=400, systems=6, annotators=30, missing=0.8))
    variances = {component.term: component.variance for component in found.components}
    planted = {"item_system": 0.09, "system_annotator": 0.068, "item_annotator": 0.45, "residual": 0.64}
    assert {term: variances[term] for term in planted} == pytest.approx(planted, abs=0.03)


def test_a_lenient_annotator_who_favours_rating_one_system_does_not_lift_it():
    frame = to_frame(simulated(systems=3, annotators=4, system_annotator=0))
    frame.loc[frame["annotator"] == 0, "rating"] += 6
    found = audit(from_frame(frame.query("annotator > 0 or system == 0 or item < 10")))
    assert np.ptp(by_system(found, "mean")) > 1
    assert np.ptp(by_system(found, "estimate")) < 0.3


@pytest.mark.parametrize(
    ("layout", "also"),
    [("one output", {}), ("one system", {"annotator": "system_annotator"})],
)
def test_terms_that_a_design_confounds_are_named(layout, also):
    found = audit(simulated(systems=3, annotators=24, layout=layout, lead=2.5))
    confounded = {row.term: row.counted_in for row in found.components if row.variance is None}
    assert confounded == {"item_annotator": "residual", **also}
    assert found.comparison.winner == 0
    assert found.design.linked_by_annotators == (layout == "one output")


def test_outputs_rated_once_get_a_verdict_but_no_plan():
    found = audit(from_frame(to_frame(simulated(annotators=5, lead=2)).query("item % 5 == annotator")))
    assert (found.comparison.winner, found.decision.components) == (0, None)
    assert "rated twice" in found.decision.annotators_for_g80.why_undefined


def test_leaving_out_an_annotator_is_close_to_a_refit_with_holes():
    frame = to_frame(simulated(annotators=4, missing=0.3))
    for left_out in audit(from_frame(frame)).stability.left_out:
        refit = by_system(audit(from_frame(frame[frame["annotator"] != left_out.annotator])), "estimate")
        assert np.ptp(np.subtract(left_out.estimates, refit)) < 0.12


def test_a_top_system_that_one_annotator_made_is_flagged():
    frame = to_frame(simulated(annotators=40, items=5, systems=3, lead=-1))
    frame.loc[(frame["annotator"] == 7) & (frame["system"] == 0), "rating"] += 100
    found = audit(from_frame(frame)).stability
    assert [row.annotator for row in found.left_out if row.top_changes] == [7]
    assert len(found.concordance) == 30 * 29 // 2


def test_two_way_clustering_equals_anova_on_a_complete_table():
    ratings = simulated(systems=2, annotators=4)
    squares = {row.term: row.mean_square * 2 / 400 for row in anova(ratings)}
    differences = np.diff(ratings.value.reshape(100, 2, 4), axis=1).ravel()
    error = ratio_error(*np.indices((100, 4)).reshape(2, -1), differences, np.ones(400))
    assert (
        error.over_items,
        error.over_annotators,
        error.shared,
        error.df_items,
        error.df_annotators,
    ) == pytest.approx((squares["item_system"], squares["system_annotator"], squares["residual"], 99, 3))


@pytest.mark.parametrize("setting", [TASTES, BY_ITEM])
def test_two_systems_and_three_annotators_seldom_give_a_false_winner(setting):
    found = audits(replace(setting, systems=2), 400)
    assert np.mean([study.comparison.winner is not None for study in found]) <= 0.07
    assert [study.comparison.pairs[0].p for study in found] == pytest.approx([s.comparison.verdict.p for s in found])


@given(st.lists(st.tuples(st.floats(0, 10), st.floats(0.1, 5)), min_size=2, max_size=9))
def test_systems_share_a_letter_exactly_when_they_cannot_be_told_apart(systems):
    estimates, variances = np.array(systems).T
    found = compare(estimates, np.diag(variances), Error(0.3, 0.3, 0.1, 50, 50), np.full(len(systems), 5))
    apart = {frozenset((pair.higher, pair.lower)) for pair in found.pairs if pair.significant}
    assert all(found.letters)
    for first, second in combinations(range(len(systems)), 2):
        assert set(found.letters[first]).isdisjoint(found.letters[second]) == ({first, second} in apart)


level, small = st.integers(0, 2), st.sampled_from([1, 2, 3, np.nan])


@settings(max_examples=250)
@given(st.lists(st.tuples(level, level, level, st.sampled_from([0.1, 1, 2, 5]), small, small), max_size=30))
def test_tiny_ragged_designs_give_figures_or_reasons(rows):
    found = audit(from_frame(pd.DataFrame(rows, columns=[*LABELS, "rating", "length", "position"])))
    assert_plain_and_explained(found)
    assert found.design.ratings + found.design.repeats == len(rows)
    assert found.comparison.winner is None or found.design.annotators == 3
