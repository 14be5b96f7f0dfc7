import hashlib
import json

import pytest
from django.core.management import call_command

from annotation.errors import InputError
from annotation.models import Release
from annotation.work.shared_tasks import boards, freezing, frozen, runs, teams
from annotation.work.shared_tasks.choices import Choices
from annotation.work.shared_tasks.freezing import freeze
from tests.helpers import NO, YES, add_answers, add_items, make_study, parse_lines, table_of, texts
from tests.shared_tasks.conftest import labelled, unzipped


def answer(study, panels, start=0):
    rows = [
        {"item": f"i{number}", "annotator": f"x{place}", **each}
        for number, panel in enumerate(panels, start)
        for place, each in enumerate(panel)
    ]
    add_answers(study, rows)


def gold_of(release, name):
    return {each["id"]: each[name] for split in ("train", "dev", "test") for each in frozen.examples(release, split)}


def test_later_answers_change_nothing_and_the_checksum_is_that_of_the_files():
    study = make_study(items=30, answers_per_item=1)
    answer(study, [[YES], [NO]] * 10)
    release = freeze(study, Choices("v1", dev_share=0.2))
    before = unzipped(frozen.release_zip(release, withheld=False))
    answer(study, [[YES]] * 10, start=20)
    add_items(study, texts(5, start=30))

    assert unzipped(frozen.release_zip(Release.objects.get(), withheld=False)) == before
    content = b"".join(before[f"{split}.jsonl"] for split in ("train", "dev", "test"))
    assert hashlib.sha256(content).hexdigest() == release.checksum
    assert gold_of(release, "hateful") == {f"i{n}": "10"[n % 2] for n in range(20)}
    assert len(gold_of(freeze(study, Choices("v2")), "hateful")) == 30
    with pytest.raises(InputError, match="never changes"):
        freeze(study, Choices("v1"))


def test_ties_come_first_and_what_is_left_out_is_counted():
    study = make_study(items=12, answers_per_item=2)
    answer(study, [[YES, YES], [NO, NO]] * 4 + [[YES, NO], [NO]])
    with pytest.raises(InputError, match=r'tied \(1\), such as "i8"'):
        freeze(study, Choices("v1"))
    assert not Release.objects.exists()

    release = freeze(study, Choices("v1", leave_out_ties=True))
    assert sorted(release.frozen["left_out"]) == [
        "Items left out because they wait for answers: 1.",
        "Items left out for want of gold: 2.",
        "Tied items left out: 1.",
    ]
    assert b"Fleiss" in unzipped(frozen.teams_zip(release))["README.md"]
    assert len(gold_of(freeze(study, Choices("v2", leave_out_ties=True, include_unfinished=True)), "hateful")) == 9


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (None, {"i0": "winking_face", "i1": "thinking_face", "i2": "winking_face"}),
        ("truth", {"i0": "winking_face", "i2": "winking_face"}),
        ("answers", {"i0": "thinking_face", "i1": "thinking_face"}),
    ],
)
def test_the_emoji_preset_prefers_truth(source, expected):
    items = [row | {"truth": truth} for row, truth in zip(texts(3), ("😉", None, "winking_face"), strict=True)]
    study = make_study("emoji-top3", items, answers_per_item=1)
    answer(study, [[{"emoji": ["thinking_face", "grinning_face", "winking_face"]}]] * 2)
    assert gold_of(freeze(study, Choices("v1", source=source, test_share=1)), "emoji") == expected


def test_copies_and_groups_stay_on_one_side():
    items = [row | {"text": f"vile remark {n % 20}", "thread": n % 10} for n, row in enumerate(labelled(60))]
    study = make_study(items=items)
    for name, group_by, modulus in (("a", None, 20), ("b", "thread", 10)):
        release = freeze(study, Choices(name, test_share=0.4, group_by=group_by))
        train, test = (
            {int(each["id"][1:]) % modulus for each in frozen.examples(release, side)} for side in ("train", "test")
        )
        assert (len(train | test), train & test, bool(train and test)) == (modulus, set(), True)


def test_labels_without_rationales_keep_every_item():
    items = [{name: row[name] for name in ("id", "text", "hateful")} for row in labelled(9)]
    release = freeze(make_study(items=items), Choices("v1", "hodi"))
    assert (release.tasks, gold_of(release, "hateful")) == (["hodi-a"], {row["id"]: row["hateful"] for row in items})


def test_a_release_that_fails_leaves_nothing(monkeypatch):
    study = make_study(items=labelled(9))
    monkeypatch.setattr(freezing, "sized_batches", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        freeze(study, Choices("v1"))
    assert not Release.objects.exists()


def emoji_items(count):
    words = [("red_heart", "love"), ("sun", "beach"), ("rose", "garden")]
    return [{"id": f"i{n}", "text": f"{words[n % 3][1]} {n}", "truth": words[n % 3][0]} for n in range(count)]


def celebrities(count):
    traits = [("sports", "male", 1985), ("politics", "female", 1947)]
    return [
        {"id": f"i{n}", "text": [[f"{job} news {n}", job]], "celebrity_text": [f"secret{job} {n}"]}
        | {"occupation": job, "gender": gender, "birthyear": year}
        for n in range(count)
        for job, gender, year in [traits[n % 2]]
    ]


FORMATS = [
    ("hate-rationale", labelled, "general", "general", "test.jsonl", "tfidf", 1),
    ("hate-rationale", labelled, "hodi", "hodi-a", "hodi-a/test_subtaskA.tsv", "tfidf", 1),
    ("hate-rationale", labelled, "hodi", "hodi-b", "hodi-b/test_subtaskB.tsv", "tfidf", 1),
    ("emoji-25", emoji_items, "itamoji", "itamoji", "itamoji/test.jsonl", "tfidf", 3 / 25),
    ("profile", celebrities, "pan20", "pan20", "pan20/test/labels.ndjson", "follower-ngrams", 1),
]


@pytest.mark.parametrize(("preset", "items", "file_format", "task", "gold", "baseline", "best"), FORMATS)
def test_each_format_from_release_to_score(preset, items, file_format, task, gold, baseline, best, tmp_path, capsys):
    release = freeze(make_study(preset, items(90)), Choices("v1", file_format))
    call_command("baseline", "study", "v1", "majority", "--task", task)
    run = tmp_path / ("run" + runs.run_file(release.run_set.get())[0])
    call_command("baseline", "study", "v1", baseline, "--task", task, "--output", str(run))
    with table_of(run) as table:
        runs.submit(teams.add_team(release, "copy")[0], task, table)
    board = boards.current_boards(release, task)["runs"]
    metric = board["columns"][0]["name"]
    scores = [row["scores"]["metrics"][metric] for row in board["rows"]]
    assert scores[:2] == pytest.approx([best, best])
    assert (board["rows"][2]["name"], scores[2] < best) == ("Majority", True)

    (path := tmp_path / gold.rpartition("/")[2]).write_bytes(
        unzipped(frozen.release_zip(release, withheld=False))[gold]
    )
    capsys.readouterr()
    call_command("score", task, str(path), str(run), "--json")
    assert json.loads(capsys.readouterr().out)[metric] == pytest.approx(best)


@pytest.mark.parametrize(("preset", "items", "file_format"), [*{each[2]: each[:3] for each in FORMATS}.values()])
def test_teams_files_do_not_depend_on_the_test_labels(preset, items, file_format, monkeypatch):
    release = freeze(make_study(preset, items(30)), Choices("v1", file_format))
    true = {side: [*frozen.examples(release, side)] for side in ("train", "test")}
    given = unzipped(frozen.teams_zip(release))
    secret = {*(target.name for target in frozen.targets_of(release)), "celebrity_text"}
    shifted = [
        example | {name: other[name] for name in secret & other.keys()}
        for example, other in zip(true["test"], true["test"][1:] + true["test"][:1], strict=True)
    ]
    assert shifted != true["test"]
    monkeypatch.setattr(frozen, "examples", lambda release, side: iter((true | {"test": shifted})[side]))
    assert unzipped(frozen.teams_zip(release)) == given
    assert [{*row} for row in parse_lines(given["test.jsonl"].decode())] == [{"id", "text"}] * len(shifted)
