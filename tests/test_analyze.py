"""`analyze`, through its Python API."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from goldpanel import InputError, analyze
from tests.helpers import NO, YES
from tests.stats.published import SHROUT_FLEISS, long_form

LONG = pd.DataFrame(dict(zip(("item", "annotator", "rating"), long_form(SHROUT_FLEISS), strict=True)))
WIDE = pd.DataFrame(SHROUT_FLEISS, columns=["Ann", "Bo", "Cy", "Di"])


def two_annotators(**columns):
    size = len(next(iter(columns.values())))
    return pd.DataFrame(
        {"item": [number // 2 for number in range(size)], "annotator": list("ab") * (size // 2), **columns}
    )


def icc(analysis):
    return round(analysis.measures.xs("icc_2_1", level="measure")["value"].item(), 2)


def test_long_and_wide_frames_give_the_published_figure():
    assert icc(analyze(LONG)) == icc(analyze(WIDE, level="interval")) == 0.29
    assert analyze(LONG).gold["rating"].tolist() == [sum(row) / 4 for row in SHROUT_FLEISS]


def test_columns_chosen_by_hand():
    frame = LONG.rename(columns={"item": "target", "annotator": "who"})
    assert icc(analyze(frame, columns={"item": "target", "annotator": "who"})) == 0.29
    assert analyze(WIDE, level="ordinal", columns={"annotators": "Ann, Di"}).report["annotators"] == 2


def test_a_wide_table_leaves_out_columns_that_are_not_people():
    frame = pd.DataFrame(
        {"id": [1, 2], "topic": ["art", "sport"], "gold": ["y", "n"], "rater 1": ["y", "n"], "rater 2": ["y", None]}
    )
    analysis = analyze(frame)
    assert (analysis.report["answers"], analysis.gold["topic"].tolist()) == (3, ["art", "sport"])


def test_a_wide_table_with_several_questions():
    frame = pd.DataFrame({f"{name}_{question}": ["y", "n"] for name in ("ann", "bo") for question in ("rude", "funny")})
    with pytest.raises(InputError, match="several questions"):
        analyze(frame)
    report = analyze(frame, questions=["rude", "funny"]).report
    assert (list(report["questions"]), report["annotators"]) == (["rude", "funny"], 2)


@pytest.mark.parametrize(
    ("name", "values", "settings"),
    [
        ("verdict", ["Yes", "yes ", "no", "yes "], {"type": "choice"}),
        ("anything", [0, 1, 1, 1], {"type": "choice"}),
        ("label", [1, 2, 3, None], {"type": "choice"}),
        ("Score", ["1", "4,0", "NA", "2"], {"type": "rating", "min": 1, "max": 4}),
        ("rating", [0.5, 0.25, 1, 1], {"type": "number", "level": "interval"}),
        ("faces", [["b", "a"], ["a", "c"], ["a", "b"], ["c", "a"]], {"type": "ranking", "top": 2}),
        ("tags", [["a"], ["a", "c"], [], ["c"]], {"type": "multi-choice"}),
        ("why", ["[[0, 3]]", "[]", "[[1, 2]]", "[]"], {"type": "spans"}),
        ("भाव", ["a", "b", "a", "a"], {"type": "choice", "name": "भाव"}),
        ("reply", [f"text {number}" for number in range(80)], {"type": "text"}),
    ],
)
def test_types_are_inferred_and_the_assumption_is_stated(name, values, settings):
    analysis = analyze(two_annotators(**{name: values}))
    assert analysis.definition.questions[0].model_dump().items() >= settings.items()
    assert f'Took "{name}" for' in repr(analysis)


def test_other_numbers_need_a_level():
    frame = two_annotators(age=[20, 30, 40, 40])
    with pytest.raises(InputError, match="--level"):
        analyze(frame)
    assert "fleiss_kappa" in analyze(frame, level="nominal").report["questions"]["age"]["measures"]


def test_a_slip_among_numbers_is_refused_with_its_row():
    with pytest.raises(InputError, match='row 24: rating: "4 or 5"'):
        analyze(two_annotators(rating=[1, 2, 3] * 7 + [4, 5, "4 or 5"]))


def test_columns_that_describe_the_item_are_not_questions():
    frame = two_annotators(
        label=list("yynn"),
        length=[5, 5, 9, 9],
        seconds=[1, 2, 3, 4],
        comment=["hm", "sure", "", ""],
        question=["Why?", "Why?", "How?", "How?"],
    )
    analysis = analyze(frame)
    assert (list(analysis.report["questions"]), analysis.gold["length"].tolist()) == (["label"], [5, 9])


def test_names_that_differ_only_in_case_are_one_person():
    assert (
        analyze(pd.DataFrame({"item": [1, 1, 2], "annotator": ["Cy", "cy ", "CY"], "label": list("yyn")})).report[
            "annotators"
        ]
        == 1
    )


def test_spans_that_come_with_one_answer_follow_its_gold():
    rows = [
        {"item": 1, "annotator": name, "text": "uno due", **answers}
        for name, answers in zip("abc", (YES, NO, NO), strict=True)
    ]
    assert analyze(pd.DataFrame(rows)).gold["rationale"].tolist() == [[]]


def test_it_works_in_a_fresh_interpreter_without_django_settings(tmp_path):
    script = (
        "import goldpanel, pandas; "
        "print(goldpanel.analyze(pandas.DataFrame({'a': list('yn'), 'b': list('yn')}))._repr_html_())"
    )
    environment = {"PYTHONPATH": str(Path(__file__).parents[1]), "HOME": str(tmp_path), "PYTHONUTF8": "1"}
    assert (
        "Fleiss’ kappa"
        in subprocess.run(
            [sys.executable, "-c", script], env=environment, capture_output=True, check=True
        ).stdout.decode()
    )


def test_public_spans_without_and_with_their_texts(shared_data):
    folder = shared_data / "spans" / "toxic_spans"
    expected = json.loads((folder / "expected.json").read_text())["spans"]
    bare = analyze(folder / "annotations.jsonl").measures.loc["spans"]
    assert bare.loc["span_f1", "value"] == pytest.approx(expected["pairwise_char_f1_both_empty_is_1"]["value"])
    assert "texts are not given" in bare.loc["char_alpha", "why_undefined"]
    whole = analyze(folder / "annotations.jsonl", items=folder / "items.jsonl").measures.loc["spans"]
    assert whole.loc["char_alpha", "value"] == pytest.approx(expected["char_alpha_nominal"]["value"])


def test_continuous_ratings_per_system(shared_data):
    values = analyze(shared_data / "ratings" / "two_emojis" / "constructed_ratings.csv").measures.loc["rating", "value"]
    assert (round(values["icc_2_1"], 4), round(values["icc_2_k"], 4)) == (0.1151, 0.2808)


def test_a_record_without_its_annotator_is_refused(tmp_path):
    (file := tmp_path / "x.jsonl").write_text('{"item": 1, "label": "y"}\n{"item": 1, "annotator": "a", "label": "y"}')
    with pytest.raises(InputError, match="line 1: The annotator is empty"):
        analyze(file)


PANEL = {"Ann": ["pos", "neg", "neg", "pos"], "Bo": ["pos", "neg", "pos", "pos"]}


def test_gold_of_a_wide_frame_goes_by_its_index_or_its_texts():
    frame = pd.DataFrame(PANEL, index=[7, 0, 5, 3])
    assert analyze(frame).gold.set_index("id")["label"].dropna().to_dict() == {"7": "pos", "0": "neg", "3": "pos"}
    assert analyze(two_annotators(text=list("aabb"), label=list("yynn")).drop(columns="item")).gold[
        "label"
    ].tolist() == ["y", "n"]
    assert icc(analyze(LONG.pivot(index="item", columns="annotator"), level="interval")) == 0.29
    with pytest.raises(InputError, match="DataFrame"):
        analyze(WIDE.to_numpy())


@pytest.mark.parametrize(
    "others",
    [
        {"Adjudicated": PANEL["Ann"], "GPT prediction": PANEL["Bo"]},
        {"Ann_confidence": [1, 2, 3, 3], "Bo_confidence": [1, 3, 3, 2]},
    ],
)
def test_columns_whose_names_say_so_are_not_annotators(others):
    assert analyze(pd.DataFrame(PANEL | others)).report["annotators"] == 2


def test_a_column_with_a_wider_range_is_not_an_annotator():
    assert analyze(WIDE.assign(words=[1, 40, 55, 80, 31, 200]), level="interval").report["annotators"] == 4


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (PANEL | {"x": [1, 2, 3, 3], "y": [1, 3, 3, 2]}, "several questions"),
        ({"Name": list("abcd"), "Q1": PANEL["Ann"], "Q2": PANEL["Bo"]}, "Turn the table"),
    ],
)
def test_a_wide_table_that_could_be_misread_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        analyze(pd.DataFrame(columns))


def test_totals_under_a_wide_table_are_left_out():
    frame = pd.concat([WIDE, WIDE.agg(["sum", "mean"])])
    assert icc(analyze(frame, level="interval")) == 0.29


@pytest.mark.parametrize(
    ("name", "values", "missing", "answers"),
    [
        ("label", ["y", "-", "n", "N/A"], (), 3),
        ("label", ["y", "-", "n", "N/A"], ["n/a"], 2),
        ("label", ["+", "-", "+", "-"], (), 4),
        ("rating", [1, -99, 5, 2], (), 3),
        ("rating", [10, 99, 50, 20], (), 4),
        ("rating", [1, 0, 5, 2], [0], 3),
    ],
)
def test_what_means_no_answer(name, values, missing, answers):
    assert analyze(two_annotators(**{name: values}), missing=missing).report["answers"] == answers


def test_a_level_orders_numbered_labels_and_ordered_categories_and_is_never_ignored():
    words = ["1 - Bad", "2 - Fair", "3 - Good", "3 - Good"]
    for values in (words, pd.Categorical(list("cbaa"), list("cba"), ordered=True)):
        assert analyze(two_annotators(label=values), level="ordinal").gold["label"].tolist() == [1.5, 3]
    with pytest.raises(InputError, match="no order"):
        analyze(two_annotators(label=list("cbaa")), level="ordinal")


def test_several_choices_in_a_cell_and_quoted_words():
    frame = two_annotators(
        text=["uno due"] * 4,
        tags=["a; b", "b;a", "a", "a"],
        why=["“uno” (x)", "“uno” (x); “due” (y)", "“due” (y)", "“due” (y)"],
    )
    gold = analyze(frame, questions=["tags", "why"]).gold
    assert (gold["tags"].tolist(), gold["why_text"].tolist()) == ([["a", "b"], ["a"]], [["uno", "due"], ["due"]])
