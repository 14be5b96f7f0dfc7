import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
import yaml
from markdown_it import MarkdownIt

from annotation.competition.release.card import dataset_card
from annotation.competition.release.corpus_table import corpus_table
from annotation.competition.release.features import parquet_copy, parquet_name
from annotation.competition.targets import Target
from annotation.formats.writers import WRITERS

TARGETS = [
    Target("label", "choice", ("007", "1.0")),
    Target("day", "ranking", ("2020-01-01", "2020-01-02")),
    Target("tags", "multi-choice", ("no", "null")),
    Target("marks", "spans"),
    Target("score", "number"),
    Target("born", "year"),
]
FIELDS = ["text", "feeds", "celebrity_text"]
FILES = {split: f"{split}.jsonl" for split in ("train", "dev", "test")}
BARE = {"text": "2021-03-04", "feeds": [], "celebrity_text": [], "label": "007", "day": "2020-01-01", "tags": []}
BARE |= {"marks": [], "score": 1, "born": 1950}
FULL = {"text": "😀 so very bad", "feeds": [["a", "b"], []], "celebrity_text": ["c"], "label": "1.0"}
FULL |= {"day": "2020-01-02", "tags": ["no", "null"], "score": 2.5, "born": 1990}
FULL |= {"marks": [{"start": 0, "end": 2}, {"start": 5, "end": 13}]}
ROWS = [
    ("test", {"id": "00123"} | FULL),
    ("train", {"id": "1"} | BARE),
    ("train", {"id": "9007199254740993"} | FULL),
    ("dev", {"id": "2020-01-01"} | BARE),
]
TABLE = corpus_table(iter(ROWS), TARGETS)
LOAD = """
import datasets, json, sys
loaded = {folder: datasets.load_dataset(folder) for folder in sys.argv[1:]}
print(json.dumps([{name: [part.to_list(), str(part.data.schema.types)] for name, part in each.items()}
                  for each in loaded.values()]))
"""


def card(**changes):
    agreement = [{"question": "label", "label": "Alpha", "value": 0.714, "ci95": [0.6, 0.8]}]
    agreement += [{"question": "marks", "label": "F1", "value": None, "ci95": None}]
    texts = {"title": "Task", "name": "v1", "description": "About.", "licence": "CC BY 4.0", "methods": "How."}
    data = {"targets": TARGETS, "fields": FIELDS, "table": TABLE, "files": FILES, "agreement": agreement}
    return dataset_card(**texts | data | {"checksum": "ab12", "simulated": True, "withheld": True} | changes)


def parts(text):
    matter, body = text.removeprefix("---\n").split("\n---\n", 1)
    return yaml.safe_load(matter), body


def test_the_corpus_table():
    rows = {name: cells for name, *cells in TABLE.rows}
    assert TABLE.columns == ["", "Train", "Dev", "Test", "Total"]
    assert rows["Items"] == ["2", "1", "1", "4"]
    assert rows["label: 007"] == rows["marks: items without spans"] == ["1", "1", "0", "2"]
    assert rows["tags: null"] == ["1", "0", "1", "2"]
    assert rows["marks: single-token spans"] == rows["marks: multi-token spans"] == ["1", "0", "1", "2"]
    assert rows["score: mean"] == ["1.75", "1.00", "2.50", "1.75"]
    assert rows["score: SD"] == ["1.06", "–", "–", "0.87"]


def test_what_teams_see_does_not_depend_on_the_test_gold():
    for gold in (BARE, dict.fromkeys(target.name for target in TARGETS), {"label": "unlisted"}):
        other = corpus_table([("test", {"id": "x"} | FULL | gold), *ROWS[1:]], TARGETS)
        assert other.rows != TABLE.rows
        assert other.public().rows == TABLE.public().rows
        assert card(table=other) == card()
    assert TABLE.public().rows[:2] == [["Items", "2", "1", "1", "4"], ["label: 007", "1", "1", "–", "–"]]


def test_the_card_gives_the_facts():
    matter, body = parts(card())
    assert matter["license"] == "cc-by-4.0"
    for fact in ("| label | Alpha | 0.71 | 0.60 to 0.80 |", "ab12", "simulated", "withheld", "How."):
        assert fact in body
    assert "simulated" not in card(simulated=False)
    assert "| label: 007 | 1 | 1 | 0 | 2 |" in card(withheld=False)


@pytest.mark.parametrize(
    "text",
    ["---", "a\n---\nb: c", "1. one", "- x", "<script>x</script> [a](b) ![c](d) | *e* &amp; `f`", "# no", "null"],
)
def test_users_text_stays_text(text):
    matter, body = parts(card(title=text, description=text, methods=text, licence=text, name=text))
    line = " ".join(text.split())
    assert (matter["pretty_name"], matter["license"]) == (line, "other")
    tokens = MarkdownIt("commonmark").enable("table").parse(body)
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    assert [children[0].content for children in (inlines[0], inlines[1], inlines[-1])] == [line] * 3


@pytest.mark.skipif(not find_spec("datasets"), reason="Hugging Face datasets is not installed")
def test_hugging_face_loads_every_split_unchanged(tmp_path):
    secret, expected = {"celebrity_text", *(target.name for target in TARGETS)}, []
    for withheld in (True, False):
        folder = tmp_path / str(withheld)
        folder.mkdir()
        (folder / "README.md").write_text(card(withheld=withheld, title="---\n😀: x"), "utf-8")
        expected.append({})
        for split, file in FILES.items():
            hidden = secret if withheld and split == "test" else set()
            rows = [{key: row[key] for key in row if key not in hidden} for side, row in ROWS if side == split]
            (folder / file).write_bytes(b"".join(WRITERS["jsonl"].write([], rows)))
            with (folder / file).open("rb") as lines:
                copy = b"".join(parquet_copy(lines, targets=TARGETS, fields=FIELDS, table=TABLE))
            (folder / parquet_name(file)).write_bytes(copy)
            expected[-1][split] = [row | dict.fromkeys(hidden) for row in rows]
    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    command = [sys.executable, "-c", LOAD, tmp_path / "True", tmp_path / "False"]
    loaded = json.loads(subprocess.check_output(command, env=os.environ | offline))
    assert [{split: rows for split, (rows, _types) in each.items()} for each in loaded] == expected
    [types] = {types for each in loaded for _rows, types in each.values()}
    assert "struct<start: int64, end: int64>" in types
