import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.stats.systems.preferences import bradley_terry
from benchmarks.systems import Setting, simulate_preferences
from tests.stats.systems.tables import assert_plain_and_explained, by_system


def simulated(seed=0, **setting):
    return simulate_preferences(Setting(**setting), np.random.default_rng(seed))


def from_rows(rows):
    table = np.array(rows, dtype=float).reshape(-1, 5).T
    return bradley_terry(*table[:4].astype(np.int64), table[4])


def test_scores_equal_logistic_regression():
    import statsmodels.api as sm

    columns = _item, _annotator, first, second, outcome = simulated(systems=5, annotators=6, lead=1.5)
    found = bradley_terry(*columns)
    fit = sm.GLM(outcome, (np.eye(5)[first] - np.eye(5)[second])[:, 1:], sm.families.Binomial()).fit()
    scores = np.append(0, fit.params)
    assert by_system(found, "score") == pytest.approx(scores - scores.mean(), abs=1e-7)
    assert (found.comparison.winner, found.smoothed, len(found.comparison.pairs)) == (0, False, 10)
    assert sum(by_system(found, "ties")) == 2 * (outcome == 0.5).sum()
    assert found.leaderboard[0].wins == ((first == 0) & (outcome == 1)).sum() + ((second == 0) & (outcome == 0)).sum()
    assert found == bradley_terry(*columns)
    assert_plain_and_explained(found)


def test_the_resampled_error_is_close_to_the_two_way_sandwich():
    import statsmodels.api as sm

    columns = item, annotator, first, second, outcome = simulated(systems=2, annotators=60, system_annotator=0.3)
    model = sm.GLM(outcome, (second - first)[:, None], sm.families.Binomial())
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": np.column_stack([item, annotator])})
    low, high = bradley_terry(*columns).comparison.pairs[0].ci95
    assert (high - low) / 2 == pytest.approx(2 * fit.bse[0], rel=0.08)


def test_differing_tastes_seldom_give_a_false_winner():
    studies = (simulated(seed, items=40, systems=2, system_annotator=0.5) for seed in range(100))
    assert sum(bradley_terry(*study).comparison.winner is not None for study in studies) <= 9


def test_a_system_that_never_loses_has_a_finite_score_and_wins():
    found = from_rows([(item, annotator, 0, 1, 1) for item in range(30) for annotator in range(5)])
    assert (found.smoothed, found.comparison.winner) == (True, 0)
    assert found.comparison.pairs[0].difference == pytest.approx(np.log(150.5 / 0.5))
    assert_plain_and_explained(found)


def test_a_few_unanimous_comparisons_name_no_winner():
    assert from_rows([(number, number, 0, 1, 1) for number in range(3)]).comparison.verdict.p > 0.05


@pytest.mark.parametrize(("annotators", "reason"), [(1, "one annotator"), (2, "three annotators")])
def test_small_panels_get_scores_but_no_winner(annotators, reason):
    found = bradley_terry(*simulated(annotators=annotators, lead=3))
    assert found.leaderboard[0].system == 0
    assert found.leaderboard[0].score > 1
    assert reason in found.comparison.why_no_winner


def test_disconnected_comparisons_have_no_scores():
    found = from_rows([(0, 0, 0, 1, 1), (1, 1, 2, 3, 0.5)])
    assert "never compared" in found.why_no_scores
    assert (by_system(found, "score"), by_system(found, "ties")) == ([None] * 4, [0, 0, 1, 1])


def test_a_preference_for_the_first_output_shows():
    item, annotator, first, second, outcome = simulated(annotators=8)
    outcome[np.random.default_rng(1).random(len(outcome)) < 0.3] = 1
    shown_first = bradley_terry(item, annotator, first, second, outcome).shown_first
    assert shown_first.rate == (outcome == 1).sum() / (outcome != 0.5).sum()
    assert shown_first.ci95[0] > 0.6


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 4, st.sampled_from([0, 0.5, 1])), max_size=15))
def test_tiny_studies_give_figures_or_reasons(rows):
    found = from_rows(rows)
    assert_plain_and_explained(found)
    assert all((row.score is None) == bool(found.why_no_scores) for row in found.leaderboard)
