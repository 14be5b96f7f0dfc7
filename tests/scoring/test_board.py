"""Intervals, the paired test, and people beside systems."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from annotation.competition.scoring.formats.itamoji import FACES, LABELS
from annotation.competition.scoring.tasks import TASKS, Key, leaderboard, people_against_systems
from annotation.competition.targets import Target
from annotation.errors import InputError
from annotation.stats.significance import holm
from tests.scoring.helpers import key_of, run_of, spans

GENERAL = TASKS["general"]
CHOICE = Target("x", "choice", ("a", "b", "c"))
NUMBER = Target("x", "number")


def board_of(target, gold, runs, late=()):
    runs = {name: run_of(target, values) for name, values in runs.items()}
    board = leaderboard(GENERAL, key_of(target, gold), runs, late)
    json.dumps(asdict(board), allow_nan=False)
    return board


def guesses(rng, gold, skill):
    return np.where(rng.random(len(gold)) < skill, gold, rng.choice(CHOICE.labels, len(gold))).tolist()


def panel_of(*items):
    return {str(item): {str(who): {"x": value} for who, value in enumerate(each)} for item, each in enumerate(items)}


def people(target, gold, *items):
    board = people_against_systems(GENERAL, key_of(target, gold), {}, {"crowd": panel_of(*items)})
    json.dumps(asdict(board), allow_nan=False)
    found = {row.kind: row.scores.metrics for row in board.rows}
    return found["panel"], found["individual"]


@pytest.mark.parametrize("size", [400, 6000])
def test_interval_and_test_agree_with_normal_theory(size):
    rng = np.random.default_rng(size)
    errors, noise = rng.random(size) + 5, rng.normal(size=size)
    worse = errors + (noise - noise.mean() + 1.5 / size**0.5) / 10
    best, second = board_of(NUMBER, [0] * size, {"worse": worse, "better": errors}).rows
    assert (best.run, best.is_best, best.p_value, second.is_best) == ("better", True, None, False)
    assert best.ci95 == pytest.approx(
        stats.norm.interval(0.95, errors.mean(), stats.sem(errors)), abs=stats.sem(errors) / 4
    )
    assert second.p_value == pytest.approx(stats.ttest_rel(errors, worse).pvalue, abs=0.03)


def test_equally_good_runs_are_seldom_told_apart():
    rng, told_apart = np.random.default_rng(0), 0
    for _study in range(150):
        gold = rng.choice(CHOICE.labels, 100).tolist()
        board = board_of(CHOICE, gold, {name: guesses(rng, gold, 0.6) for name in "AB"})
        told_apart += not board.rows[1].tied_with_best
    assert 1 <= told_apart <= 14


def test_holm_equals_statsmodels():
    raw = np.random.default_rng(0).random(9) ** 3
    corrected = holm(dict(enumerate(raw)))
    assert [corrected[place] for place in range(9)] == pytest.approx(multipletests(raw, method="holm")[1])


def test_a_late_run_is_listed_but_changes_nothing():
    rng = np.random.default_rng(1)
    gold = rng.choice(CHOICE.labels, 300).tolist()
    good = guesses(rng, gold, 0.7)
    runs = {
        1: guesses(rng, gold, 0.1),
        2: good,
        3: good,
        4: [*("a" if label != "a" else "b" for label in gold[:2]), *good[2:]],
    }
    before, after = board_of(CHOICE, gold, runs), board_of(CHOICE, gold, runs | {5: gold}, late={5})
    assert (after.rows[1:], after.best_by_label) == (before.rows, before.best_by_label)
    assert [(row.run, row.rank, row.is_best, row.tied_with_best) for row in after.rows] == [
        (5, None, False, False),
        (2, 1, True, True),
        (3, 1, False, True),
        (4, 3, False, True),
        (1, 4, False, False),
    ]


def test_best_f1_for_each_label():
    board = board_of(CHOICE, "aabbcc", {"first": "aabccb", "second": "abbacc"})
    found = [(each.label, each.f1, each.run) for each in board.best_by_label["x"]]
    assert found == [("a", 1, "first"), ("b", 0.5, "first"), ("c", 1, "second")]


def test_boards_with_next_to_nothing():
    assert board_of(CHOICE, "a", {}).rows == []
    assert [(row.ci95, row.p_value) for row in board_of(CHOICE, "a", {1: "a", 2: "b"}).rows] == [(None, None)] * 2
    assert not board_of(CHOICE, "ab", {1: "ab"}, late=[1]).rows[0].is_best
    assert board_of(Target("x", "multi-choice", ("a",)), [[], []], {1: [[], []], 2: [["a"], []]}).rows[1].value is None


def test_everyone_is_scored_on_shared_items_over_their_labels():
    target, gold = Target("x", "ranking", LABELS), [*FACES, "sun", "rose"]
    run = run_of(target, [[label] for label in ["sun", *gold[1:]]])
    rankings = [[[face, FACES[place - 1], FACES[place - 2]]] for place, face in enumerate(FACES)]
    panels = {"paid": panel_of(*rankings, [list(FACES[:3])]), "unpaid": panel_of(*rankings)}
    board = people_against_systems(TASKS["itamoji"], key_of(target, gold), {"system": run}, panels)
    assert board.items == 15
    assert [(row.kind, row.value) for row in board.rows] == [("panel", 1), ("individual", 1)] * 2 + [("run", 14 / 15)]
    assert board.rows[0].scores.metrics["accuracy_at_3"] == 1
    assert [each.label for each in board.rows[-1].scores.targets["x"].labels] == list(FACES)
    with pytest.raises(InputError, match="every panel"):
        people_against_systems(GENERAL, key_of(target, gold), {}, panels | {"idle": {}})


def test_a_tied_panel_earns_a_share():
    panel, individual = people(CHOICE, "abc", "ab", "bbc", "abc")
    assert panel["accuracy"] == pytest.approx((1 / 2 + 1 + 1 / 3) / 3)
    assert individual["accuracy"] == pytest.approx((1 / 2 + 2 / 3 + 1 / 3) / 3)


def test_a_panel_with_other_labels_is_refused():
    with pytest.raises(InputError, match='"z" is not a label of "x"'):
        people(CHOICE, "a", "aaz")


def test_first_choices_go_by_majority_and_ranks_by_borda():
    target = Target("x", "ranking", tuple("abcdef"))
    # Points: b 7, a 6, c 3, d 1, e 1.
    rankings = [list("abd"), list("abc"), list("bce")]
    expected = {"a": (1, 2), "b": (0, 1), "d": (0, 4.5)}
    for truth, (accuracy, coverage) in expected.items():
        panel, _individual = people(target, truth, rankings)
        assert (panel["accuracy"], panel["coverage_error"]) == (accuracy, coverage)
    # Points: a 3, b 2, c 2, d 3, e 1, f 1; so b is third or fourth.
    assert people(target, "b", [list("abe"), list("dcf")])[0]["accuracy_at_3"] == 0.5


def test_spans_are_united_and_a_missing_answer_is_empty():
    panel, individual = people(Target("x", "spans"), [spans((0, 4))], [spans((0, 2)), spans((2, 4)), None])
    assert panel == {"char_f1": 1, "iou_f1": 1}
    assert individual["char_f1"] == pytest.approx((2 / 3 + 2 / 3 + 0) / 3)


def test_numbers_years_and_multi_choices_of_panels():
    assert [each["mae"] for each in people(NUMBER, [3, 5], [2, 4], [5, None])] == [0, 0.5]
    assert people(Target("x", "year"), [1999], [2001, 2002])[0]["f1_age"] == pytest.approx(2 / 3)
    panel, _individual = people(Target("x", "multi-choice", ("a", "b")), [["a", "b"]], [["a"], ["a", "b"]])
    assert panel["micro_f1"] == pytest.approx(2 * 1.5 / (1.5 + 2))


def test_the_order_of_items_does_not_matter():
    rng = np.random.default_rng(2)
    examples = [{"id": str(number), "x": label} for number, label in enumerate(rng.choice(CHOICE.labels, 50).tolist())]
    runs = {"only": run_of(CHOICE, rng.choice(CHOICE.labels, 50).tolist())}
    assert leaderboard(GENERAL, Key(examples, [CHOICE]), runs) == leaderboard(
        GENERAL, Key(examples[::-1], [CHOICE]), runs
    )
