import json
import os
import subprocess
import sys

import pytest

from annotation.competition.baselines.pan import profile_authors
from annotation.errors import InputError
from annotation.formats.reading import files
from annotation.management.commands.pan_baseline import Command

ATHLETE = {"occupation": "sports", "gender": "female", "birthyear": 1994}
SENATOR = {"occupation": "politics", "gender": "male", "birthyear": 1947}


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def folder(tmp_path):
    labels = [{"id": n} | (ATHLETE | {"birthyear": "1991"} if n % 2 else SENATOR) for n in range(8)]
    write(tmp_path / "train/labels.ndjson", reversed(labels))
    for name, ids in (("train", range(8)), ("in", (101, "0102"))):
        posts = {key: ["what a goal ⚽" if int(key) % 2 else "go and vote", "hello"] for key in ids}
        write(tmp_path / name / "follower-feeds.ndjson", [{"id": key, "text": [posts[key]] * 3} for key in ids])
        write(tmp_path / name / "celebrity-feeds.ndjson", [{"id": key, "text": posts[key]} for key in ids])
    return tmp_path


def test_the_command_needs_no_settings_and_no_home(folder):
    code = f"import sys; from {Command.__module__} import Command; Command().run_from_argv(sys.argv[1:])"
    arguments = ["goldpanel", "pan_baseline", "--train", folder / "train", "-i", folder / "in", "-o", folder / "a/out"]
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "", "GOLDPANEL_HOME": str(folder / "home")}
    subprocess.run([sys.executable, "-c", code, *arguments], env=environment, check=True)
    rows = map(json.loads, (folder / "a/out/labels.ndjson").read_text().splitlines())
    assert list(rows) == [{"id": 101} | ATHLETE, {"id": "0102"} | SENATOR]
    assert not (folder / "home").exists()


def test_celebrity_feeds_larger_than_the_limit_on_loads(folder, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_FILE", 10)
    rows = profile_authors(folder / "train", folder / "in", "celebrity", print)
    assert rows == [{"id": 101} | ATHLETE, {"id": "0102"} | SENATOR]


def test_true_labels_are_not_replaced(folder):
    with pytest.raises(InputError, match="output folder of its own"):
        Command().handle(train=folder / "train", input=folder / "in", output=folder / "train", feeds="follower")


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("in/follower-feeds", '{"id": 5, "text": [["cut', "line 3: Each line must be one JSON object"),
        ("in/follower-feeds", '{"id": 101, "text": []}', 'line 3: The id "101" is used twice'),
        ("in/follower-feeds", '{"id": 5, "text": [[1]]}', "line 3: “text” must be a list"),
        ("in/follower-feeds", '{"id": 5}', 'line 3: There is no "text"'),
        ("train/follower-feeds", '{"id": 9, "text": []}', 'line 9: The id "9" is not in labels.ndjson'),
        ("train/labels", json.dumps({"id": 9} | SENATOR), 'labels and no feed: "9"'),
        ("train/labels", json.dumps({"id": 9} | SENATOR | {"birthyear": 47}), "line 9: The birth year 47"),
        ("train/labels", json.dumps({"id": 9} | SENATOR | {"gender": None}), "line 9: An occupation or a gender"),
    ],
)
def test_bad_lines(folder, file, line, message):
    with (folder / f"{file}.ndjson").open("a") as output:
        output.write(line)
    with pytest.raises(InputError, match=message):
        profile_authors(folder / "train", folder / "in", "follower", print)


def test_a_missing_file_is_named(folder):
    with pytest.raises(InputError, match=r"follower-feeds\.ndjson: No such file"):
        profile_authors(folder / "train", folder, "follower", print)
