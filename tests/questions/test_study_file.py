import csv

import pytest

from annotation.errors import InputError
from annotation.questions.study_file import PRESETS, as_yaml, parse_study, read_preset

CHOICE = "questions:\n  - name: q\n    type: choice\n    options: [a, b]\n"


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_survives_being_written_out(name):
    assert parse_study(as_yaml(read_preset(name)), "copy.yaml") == read_preset(name)


def test_the_faces_are_those_of_itamoji(shared_data):
    with (shared_data / "scorers" / "itamoji" / "labels.csv").open(encoding="utf-8") as file:
        faces = [(row["label"], row["emoji"]) for row in csv.DictReader(file) if row["is_face"] == "1"]
    assert [(option.key, option.emoji) for option in read_preset("emoji-top3").questions[0].options] == faces


def test_keys_stay_as_written():
    definition = parse_study(CHOICE.replace("a, b", "no, yes, 007, 1.0, null"), "s.yaml")
    assert list(definition.questions[0].labels()) == ["no", "yes", "007", "1.0", "null"]
    assert parse_study(as_yaml(definition), "s.yaml") == definition


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("questions: [", "s.yaml, line 1: This is not valid YAML"),
        ("- a", "holds settings"),
        ("title: x", "questions: Field required"),
        (CHOICE.replace("options", "option"), "line 4: option: There is no such setting"),
        (CHOICE.replace("choice", "radio"), 'line 2: .*"choice", "multi-choice"'),
        (CHOICE.replace("a, b", "a, a"), "same key"),
        (CHOICE.replace("a, b", "{key: a, hotkey: x}, b"), "page itself uses"),
        (CHOICE + "answers_per_item: 0", "line 5: answers_per_item: Give a number"),
        (CHOICE.replace("name: q", "name: annotator"), "twice in an export"),
        (CHOICE + "    when: {later: a}", "line 5: .*must be an earlier question"),
        (CHOICE + "  - {name: r, type: spans, when: {q: z}}", '"a", "b"'),
        (CHOICE + "  - {name: r, type: spans, field: truth}", "not under “show”"),
        (CHOICE + "show: [text, outputs]", "blinded"),
        (CHOICE + "    per: output\n  - {name: r, type: spans, when: {q: a}}", "asked per item"),
        ("a: " + "[" * 5000, "nested"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_study_file_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_study(text, "s.yaml")
