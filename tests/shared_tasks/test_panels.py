import json

import pytest
from django.core.management import call_command

from annotation.work.shared_tasks import boards
from annotation.work.shared_tasks.choices import Choices
from annotation.work.shared_tasks.freezing import freeze
from tests.helpers import add_answers, make_study, texts

WINK, THINK, GRIN = FACES = "winking_face", "thinking_face", "grinning_face"


def guess(study, name, firsts):
    rows = [
        {"item": f"i{number}", "annotator": name, "emoji": [first, *(face for face in FACES if face != first)]}
        for number, first in enumerate(firsts)
    ]
    add_answers(study, rows)


def test_panels_from_two_studies_are_scored_on_the_items_they_share(capsys):
    items = [row | {"truth": truth} for row, truth in zip(texts(6), [WINK, THINK] * 2 + ["sun"] * 2, strict=True)]
    corpus, faces = make_study("emoji-25", items), make_study("emoji-top3", texts(4), slug="faces")
    freeze(corpus, Choices("v1", "itamoji", test_share=1))
    guess(corpus, "expert", [WINK, THINK, WINK, GRIN, GRIN])
    guess(faces, "anna", [WINK, THINK, WINK, THINK])
    guess(faces, "ben", [WINK, THINK, GRIN, WINK])
    guess(faces, "cleo", [WINK, GRIN, THINK])
    call_command("panel", "faces", "Crowd")
    call_command("task", "study", "v1", "--panel-study", "faces")

    def accuracies():
        capsys.readouterr()
        call_command("leaderboard", "study", "v1", "--people", "--json")
        rows = json.loads(capsys.readouterr().out)["rows"]
        return {(row["team"], row["kind"]): row["scores"]["metrics"]["micro_f1"] for row in rows}

    assert accuracies() == pytest.approx(
        {
            ("Crowd", "panel"): (1 + 1 + 1 / 3 + 1 / 2) / 4,
            ("Crowd", "individual"): (1 + 2 / 3 + 1 / 3 + 1 / 2) / 4,
            ("Annotators", "panel"): 3 / 4,
            ("Annotators", "individual"): 3 / 4,
        }
    )
    call_command("exclude", "faces", "ben")
    assert accuracies()["Crowd", "panel"] == pytest.approx((1 + 1 / 2 + 1 / 2 + 1) / 4)


def test_a_short_ranking_gains_nothing_where_gold_has_few_labels():
    corpus = make_study("emoji-25", [row | {"truth": "winking_face"} for row in texts(1)])
    release = freeze(corpus, Choices("v1", "itamoji", test_share=1))
    add_answers(corpus, [{"item": "i0", "annotator": "anna", "emoji": ["sun", "rose", THINK]}])
    rows = boards.current_boards(release, "itamoji")["people"]["rows"]
    assert [row["scores"]["metrics"]["coverage_error"] for row in rows] == [(4 + 25) / 2] * 2
