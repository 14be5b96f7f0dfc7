"""The metrics against scikit-learn, SciPy and brute force, on seeded data."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference

from annotation.competition.scoring.formats.itamoji import LABELS
from annotation.competition.scoring.tasks import TASKS, Key, score
from annotation.competition.targets import Target
from annotation.errors import InputError
from tests.scoring.helpers import scores_of, spans

LETTERS = tuple("abcdef")
SIZES = [3, 12, 300]


@pytest.mark.parametrize("size", SIZES)
def test_choices(size):
    gold, run = np.random.default_rng(size).choice(LETTERS, (2, size), p=[0.5, 0.2, 0.2, 0.05, 0.05, 0]).tolist()
    scores = scores_of(Target("x", "choice", LETTERS), gold, run)
    expected = {f"{how}_f1": reference.f1_score(gold, run, average=how) for how in ("macro", "micro", "weighted")}
    assert scores.metrics == pytest.approx(expected | {"accuracy": reference.accuracy_score(gold, run)})
    by_label = reference.precision_recall_fscore_support(gold, run, labels=LETTERS, zero_division=np.nan)
    found = [(each.precision, each.recall, each.f1, each.support) for each in scores.targets["x"].labels]
    np.testing.assert_allclose(np.array(found, float).T, by_label)
    assert scores.targets["x"].confusion.counts == reference.confusion_matrix(gold, run, labels=LETTERS).tolist()


@pytest.mark.parametrize("size", SIZES)
def test_full_rankings(size):
    rng, labels = np.random.default_rng(size), np.array(LABELS)
    true = rng.integers(25, size=size)
    is_true = np.eye(25)[true]
    points = rng.random((size, 25)) + 0.4 * is_true
    found = scores_of(Target("x", "ranking", LABELS), labels[true], labels[np.argsort(-points)].tolist(), "itamoji")
    options = {"labels": range(25), "zero_division": 0}
    assert found.metrics == pytest.approx(
        {
            f"{how}_f1": reference.f1_score(true, points.argmax(axis=1), average=how, **options)
            for how in ("macro", "micro", "weighted")
        }
        | {
            f"accuracy_at_{k}": reference.top_k_accuracy_score(true, points, k=k, labels=range(25))
            for k in (5, 10, 15, 20)
        }
        | {"coverage_error": reference.coverage_error(is_true, points)}
    )


def test_a_partial_ranking_is_covered_as_if_the_rest_were_shuffled():
    target = Target("x", "ranking", LETTERS)
    partial = scores_of(target, "eb", [["a", "b", "c"]] * 2).metrics
    completed = [scores_of(target, "eb", [["a", "b", "c", *rest]] * 2).metrics for rest in permutations("def")]
    assert partial["coverage_error"] == np.mean([each["coverage_error"] for each in completed]) == 3.5
    assert (partial["accuracy_at_2"], partial["accuracy_at_3"], partial["accuracy_at_5"]) == (0.5, 0.5, None)


@pytest.mark.parametrize("size", SIZES[1:])
def test_multi_choices(size):
    gold, run = np.random.default_rng(size).random((2, size, len(LETTERS))) < 0.3
    lists = ([np.array(LETTERS)[row].tolist() for row in side] for side in (gold, run))
    expected = {f"{how}_f1": reference.f1_score(gold, run, average=how) for how in ("macro", "micro")}
    assert scores_of(Target("x", "multi-choice", LETTERS), *lists).metrics == pytest.approx(expected)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_numbers(offset):
    rng = np.random.default_rng(1)
    gold = rng.integers(5, size=200) + offset
    run = gold + rng.normal(size=200).round(1)
    scores = scores_of(Target("x", "number"), gold.tolist(), run.tolist())
    assert (scores.ranked_by, scores.higher_is_better) == ("mae", False)
    assert scores.metrics == pytest.approx(
        {
            "mae": reference.mean_absolute_error(gold, run),
            "rmse": reference.root_mean_squared_error(gold, run),
            "pearson": stats.pearsonr(gold, run).statistic,
            "spearman": stats.spearmanr(gold, run).statistic,
        }
    )


RANGES = st.sets(st.tuples(st.integers(0, 5), st.integers(1, 5)).map(lambda pair: (pair[0], sum(pair))), max_size=4)


@given(RANGES.filter(bool), RANGES)
def test_spans_against_sets_and_every_matching(gold, run):
    first, second = ([set(range(*each)) for each in side] for side in (gold, run))
    hits = max(
        sum(2 * len(true & given) >= len(true | given) for true, given in zip(first, order, strict=False))
        for order in permutations(second + [set()] * (len(first) - len(second)))
    )
    true, given = set().union(*first), set().union(*second)
    assert scores_of(Target("x", "spans"), [spans(*gold)], [spans(*run)]).metrics == pytest.approx(
        {"char_f1": 2 * len(true & given) / (len(true) + len(given)), "iou_f1": 2 * hits / (len(gold) + len(run))}
    )


def test_what_is_undefined_is_none():
    assert scores_of(Target("x", "spans"), [[]], [[]]).metrics == {"char_f1": 1, "iou_f1": None}
    assert scores_of(Target("x", "number"), [1, 2, 3], [0.1] * 3).metrics["pearson"] is None
    assert scores_of(Target("x", "multi-choice", LETTERS), [[]], [[]]).metrics["macro_f1"] is None


def test_several_targets_are_averaged_each_over_the_items_with_its_gold():
    targets = [Target("kind", "choice", ("a", "b")), Target("size", "number"), Target("why", "spans")]
    examples = [
        {"id": "1", "kind": "a", "size": 1, "why": spans((0, 4))},
        {"id": "2", "kind": None, "size": 2, "why": []},
    ]
    key, run = Key(examples, targets), {item: {"kind": "a", "size": 7, "why": []} for item in "12"}
    scores = score(TASKS["general"], key, run)
    assert scores.metrics[scores.ranked_by] == (1 + 0 + 0.5) / 3
    assert [each.items for each in scores.targets.values()] == [1, 2, 2]
    assert [each.label for each in scores.columns[:2]] == ["Mean score", "kind: Macro F1"]
    with pytest.raises(InputError, match='nothing for "2"'):
        score(TASKS["general"], key, {"1": run["1"]})
