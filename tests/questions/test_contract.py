"""What every question type must do. A new type adds a case."""

import json
import re
from pathlib import Path

import pytest

from annotation.errors import InputError
from annotation.questions import QUESTION_TYPES
from annotation.questions.definition import Definition, gold_columns
from tests.helpers import reports_on

TEXTS = {"text": "uno 😂 due"}
CASES = {
    "choice": {
        "settings": {"options": ["a", {"key": "b", "label": "Bee"}]},
        "values": ["a", "b", "b"],
        "gold": ("b", False, {"a": 1, "b": 2}, {"a": 1 / 3, "b": 2 / 3}),
        "cells": {" B ": "b", "bee": "b"},
        "invalid": ["c", 1, ["a"], {"a": 1}],
    },
    "multi-choice": {
        "settings": {"options": ["a", "b", "c"]},
        "values": [["a", "b"], ["b"], ["b", "c"]],
        "gold": (["b"], False, {"a": 1, "b": 3, "c": 1}, {"a": 1 / 3, "b": 1, "c": 1 / 3}),
        "cells": {"C\na": ["a", "c"], "b": ["b"]},
        "invalid": ["a", ["a", "a"], ["z"], [["a"]]],
    },
    "number": {
        "settings": {"min": 0, "max": 10},
        "values": [0.5, 2, 9.5],
        "gold": (4, 2),
        "cells": {"0,25": 0.25, "1e0": 1},
        "invalid": [-1, "1,234", True, float("nan")],
    },
    "text": {
        "settings": {},
        "values": [" uno", "due", "due"],
        "gold": ("due", [" uno", "due", "due"]),
        "cells": {7: "7"},
        "invalid": [7, " ", ["a"], "a" * 100_001],
    },
    "preference": {
        "settings": {},
        "values": ["a", "tie", "tie"],
        "gold": ("tie", False, {"a": 1, "tie": 2}, {"a": 1 / 3, "tie": 2 / 3}, None),
        "cells": {"Model_B": "b", "tie (bothbad)": "tie", 1: "a"},
        "invalid": ["c", 1, ["a"]],
    },
    "ranking": {
        "settings": {"options": ["a", "b", "c"], "top": 2},
        "values": [["a", "b"], ["c", "b"], ["a", "b"]],
        "gold": ("a", False, {"a": 2, "c": 1}, {"a": 2 / 3, "c": 1 / 3}, ["a", "b", "c"], {"a": 4, "b": 3, "c": 2}),
        "cells": {"C; a": ["c", "a"]},
        "invalid": ["a", ["a"], ["a", "a"], ["a", "b", "c"], ["a", "z"], [["a"], "b"]],
    },
    "rating": {
        "settings": {},
        "values": [1, 2, 5],
        "gold": (8 / 3, 2),
        "cells": {"4,0": 4, " 4.0": 4},
        "invalid": [0, 6, 2.5, "3", True, [3]],
    },
    "spans": {
        "settings": {},
        "values": [
            [{"start": 0, "end": 2}],
            [{"start": 1, "end": 3}, {"start": 6, "end": 9}],
            [{"start": 1, "end": 2}],
        ],
        "gold": ([{"start": 0, "end": 3}, {"start": 6, "end": 9}], ["uno", "due"]),
        "cells": {
            cell: [{"start": 0, "end": 3}, {"start": 6, "end": 9}]
            for cell in ["[[6, 9], [0, 3]]", "“uno”; “due”", "[0, 1, 2, 6, 7, 8]"]
        },
        "invalid": [
            "uno",
            [[0, 1]],
            *([{"start": start, "end": end}] for start, end in [(0, 10), (2, 2), (-1, 2), (0, 1.5), (False, 2)]),
            [{"start": 7, "end": 9, "text": "du"}],
        ],
    },
}

pytestmark = pytest.mark.parametrize("kind", QUESTION_TYPES)


def study(kind):
    return Definition(questions=[{"name": "q", "type": kind, **CASES[kind]["settings"]}])


def test_it_has_a_template_and_a_script(kind):
    root = Path(__file__).parents[2]
    assert (root / "templates" / "questions" / f"{kind}.html").is_file()
    assert re.search(r"export \w+ create\b", (root / "static" / "questions" / f"{kind}.js").read_text())


def test_valid_values_survive_cleaning_and_a_file(kind):
    [question] = study(kind).questions
    for value in CASES[kind]["values"]:
        assert question.clean(value, TEXTS) == value
        assert question.from_cell(value if isinstance(value, str) else json.dumps(value), TEXTS) == value
    for cell, value in CASES[kind]["cells"].items():
        assert question.clean(question.from_cell(cell, TEXTS), TEXTS) == value


def test_invalid_values_are_refused(kind):
    for value in CASES[kind]["invalid"]:
        with pytest.raises(InputError):
            study(kind).questions[0].clean(value, TEXTS)


def test_gold_does_not_depend_on_who_came_first(kind):
    [question] = study(kind).questions
    values = CASES[kind]["values"]
    assert question.gold(values, TEXTS) == CASES[kind]["gold"]
    assert json.dumps(question.gold(values[::-1], TEXTS)) == json.dumps(question.gold(values, TEXTS))
    assert len(CASES[kind]["gold"]) == len(gold_columns(question)) - 1
    assert question.gold_in_words(CASES[kind]["gold"])


@pytest.mark.parametrize("people", [0, 1, 3])
def test_each_measure_has_a_value_or_a_reason(kind, people):
    values = CASES[kind]["values"]
    panels = (values[:people], [values[1]] * people, [values[0]] * people)
    items = [
        (TEXTS, {"m": "uno", "n": "due"}, {f"a{n}": {"q": value} for n, value in enumerate(panel)}) for panel in panels
    ]
    report = json.loads(json.dumps(reports_on(study(kind), items)["q"], allow_nan=False))
    assert report["answers"] == 3 * people
    assert set(report["headline"]) <= report["measures"].keys()
    for measure in (each for each in report["measures"].values() if each["about"] == "agreement"):
        assert (measure["value"] is None) == (people < 2) == (measure["why_undefined"] is not None)
        assert measure["meaning"]


def test_its_settings_survive_storage(kind):
    assert Definition.model_validate_json(study(kind).model_dump_json()) == study(kind)
