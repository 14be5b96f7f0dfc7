"""Every case that the official scorers were run on. The exceptions are those that docs/scoring.md lists."""

import csv
import json

import pytest

from annotation.competition.scoring.formats.itamoji import FACES, LABELS
from annotation.competition.targets import Target
from annotation.errors import InputError
from tests.scoring.helpers import scores_of, spans


def check(shared_data, subtests, scorer, ours, official, exceptions):
    """An exception is our metrics, or a part of the message with which we refuse the run."""
    cases = json.loads((shared_data / "scorers" / scorer / "cases.json").read_text())["cases"]
    assert exceptions.keys() <= {case["name"] for case in cases}
    for case in cases:
        with subtests.test(case["name"]):
            expected = exceptions.get(case["name"]) or official(case["official"])
            if isinstance(expected, str):
                with pytest.raises(InputError, match=expected):
                    ours(case)
            else:
                found = ours(case)
                assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-12)


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_itamoji(shared_data, subtests, write, scored):
    def ours(case):
        gold = [{"tid": f"t{number}", "ground_truth_label": label} for number, label in enumerate(case["gold"])]
        run = [
            {"tid": f"t{number}"} | {f"label_{place}": label for place, label in enumerate(ranking.split(), 1)}
            for number, ranking in enumerate(case["rankings"])
            if ranking
        ]
        return scored("itamoji", write("gold.jsonl", gold), write("run.jsonl", run))

    def official(result):
        cutoffs = {f"accuracy_at_{cutoff}": result["accuracy_at"][str(cutoff)] for cutoff in (5, 10, 15, 20)}
        return {name: result[name] for name in ("macro_f1", "micro_f1", "weighted_f1", "coverage_error")} | cutoffs

    exceptions = {
        "last_twenty_tweets_not_submitted": "Ids without a row: 20 of 60",
        "top1_only": {"macro_f1": 0.18242857142857147, "coverage_error": None, "accuracy_at_5": None},
        "top_label_repeated_at_rank_25": {"macro_f1": 1, "coverage_error": 1, "accuracy_at_5": 1},
        "unknown_label": 'line 1: "pizza" is not a label',
    }
    check(shared_data, subtests, "itamoji", ours, official, exceptions)


def test_itamoji_labels_and_example_files(shared_data, scored):
    folder = shared_data / "scorers" / "itamoji"
    rows = rows_of(folder / "labels.csv")
    assert tuple(row["label"] for row in rows) == LABELS
    assert tuple(row["label"] for row in rows if row["is_face"] == "1") == FACES
    assert scored("itamoji", folder / "example_gold.jsonl", folder / "example_run.jsonl")["coverage_error"] == 10.1


def test_hodi(shared_data, subtests, write, scored):
    def ours(case):
        found = scored(f"hodi-{case['task']}", write("gold.tsv", case["gold_tsv"]), write("t.zip", case["zip_members"]))
        return {"run1": found["macro_f1" if case["task"] == "a" else "char_f1"]}

    exceptions = {
        "a_four_runs": "1 to 3 runs",
        "a_no_header_as_guidelines_ask": {"run1": 0.6703296703296704},
        "a_missing_row": 'Ids without a row: 1 of 10, namely "10"',
        "a_unknown_id": 'line 11: The id "77" is not in the test set',
        "a_duplicate_id_replaces_another": 'line 11: The id "1" is repeated',
        "a_label_2": 'line 11: "2" is not a label',
        "a_gold_one_class_pred_other": {"run1": 0.4},
        "a_file_name_not_matching": "names like team.A.run1",
        "b_both_empty_gold_brackets": {"run1": 1},
        "b_pred_blank_cell": {"run1": 0},
        "b_offsets_past_text_end": "line 2: Position 901 is past the text",
        "b_mixed_six": {"run1": 0.4980392156862745},
        "b_gold_submitted_as_run": {"run1": 1},
    }
    check(shared_data, subtests, "hodi", ours, lambda result: result["scores"], exceptions)


def test_three_hodi_runs_in_one_zip(shared_data, write, scored):
    cases = json.loads((shared_data / "scorers" / "hodi" / "cases.json").read_text())["cases"]
    [case] = (case for case in cases if case["name"] == "a_four_runs")
    members = case["zip_members"] | {"t.B.run1": "", "__MACOSX/._t.A.run1": ""}
    del members["t.A.run4"]
    board = scored("hodi-a", write("gold.tsv", case["gold_tsv"]), write("t.zip", members))
    expected = {f"t.A.{name}": value for name, value in case["official"]["scores"].items()}
    assert {row["run"]: row["value"] for row in board["rows"]} == pytest.approx(expected)


def test_pan(shared_data, subtests, write, scored):
    def ours(case):
        return scored("pan20", write("gold.ndjson", case["truth"]), write("labels.ndjson", case["predictions"]))

    exceptions = {
        "mixed_truth_years_as_strings": {"c_rank": 0.5660377358490566, "f1_age": 0.38961038961038963},
        "every_gender_wrong": {"c_rank": 0, "f1_gender": 0, "f1_age": 1, "f1_occupation": 1},
        "only_one_of_eight_submitted": "Ids without a row: 7 of 8",
        "extra_id": 'line 9: The id "99" is not in the test set',
        "occupation_outside_label_set": 'line 1: "professional" is not a label',
    }
    check(shared_data, subtests, "pan2020", ours, dict, exceptions)


def test_pan_age_windows(shared_data):
    for row in rows_of(shared_data / "scorers" / "pan2020" / "age_windows.csv"):
        year, low, high = (int(row[name]) for name in ("true_birthyear", "official_low", "official_high"))
        found = [scores_of(Target("born", "year"), [year], [guess]) for guess in (low - 1, low, high, high + 1)]
        assert [each.metrics["f1_age"] for each in found] == [0, 1, 1, 0], year


def test_eraser(shared_data, subtests):
    def ours(case):
        gold, run = ([spans(*case[side][name]) for name in case["gold"]] for side in ("gold", "pred"))
        return scores_of(Target("why", "spans"), gold, run).metrics

    def official(result):
        return {"iou_f1": next(each["micro"]["f1"] for each in result["iou_scores"] if each["threshold"] == 0.5)}

    check(shared_data, subtests, "eraser_iou", ours, official, {"two_halves_hit_one_gold": {"iou_f1": 2 / 3}})


def test_toxic_spans(shared_data, subtests, write, scored):
    def ours(case):
        gold = write("gold.tsv", "id\trationales\n" + case["spans_gold_txt"])
        return scored("hodi-b", gold, write("spans-pred.txt", case["spans_pred_txt"]))

    exceptions = {
        "missing_line": "Ids without a row: 1 of 6",
        "word_instead_of_list": 'line 1: "none" is not a list',
        "unclosed_list": "line 1: .* is not valid JSON",
    }
    check(shared_data, subtests, "toxic_spans_f1", ours, lambda result: {"char_f1": result["spans_F1"]}, exceptions)


def test_tweeteval_emoji(shared_data):
    folder = shared_data / "emoji" / "tweeteval_emoji"
    rows, expected = rows_of(folder / "test_truth_and_roberta.csv"), json.loads((folder / "expected.json").read_text())
    target = Target("emoji", "choice", tuple(map(str, range(20))))
    scores = scores_of(target, [row["truth"] for row in rows], [row["prediction"] for row in rows])
    assert scores.items == expected["n"]
    for name in ("macro_f1", "micro_f1", "weighted_f1"):
        assert scores.metrics[name] == pytest.approx(expected[name]["value"], abs=1e-12)
    assert [each.f1 for each in scores.targets["emoji"].labels] == pytest.approx(expected["per_label_f1"], abs=1e-12)
