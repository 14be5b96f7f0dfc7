"""Building a corpus through the command, the API and the page."""

from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from annotation.competition.corpus.building import option_emoji
from annotation.errors import InputError
from annotation.questions.study_file import read_preset
from annotation.work.loading import preview
from annotation.work.loading.items import load_items
from tests.helpers import exported, json_lines, make_study, table_of, written
from tests.web.conftest import browser_of, script_of

pytestmark = pytest.mark.django_db

FACES = option_emoji(read_preset("emoji-top3"))
TWEETS = [
    {"id": f"{place}-{number}", "text": f"@a{number} post {place} {number % (70 + place)} {face}"}
    for place, face in enumerate([*FACES, "🌵"])
    for number in range(90)
]
OPTIONS = {
    "drop_duplicates": True,
    "mask": True,
    "emoji": "study",
    "sample": "1005",
    "sample_by": "truth",
    "balanced": True,
}


def load(study, rows, name="file.jsonl", **options):
    study.refresh_from_db()
    with table_of(rows, name) as table:
        return load_items(study, table, corpus=options)


def upload(rows):
    return SimpleUploadedFile("tweets.tsv", written("tsv", rows))


def test_every_interface_draws_the_same_balanced_sample_once(tmp_path, capsys):
    by_command, by_api, by_page = (make_study("emoji-top3", slug=slug) for slug in "abc")
    (path := tmp_path / "tweets.jsonl").write_text(json_lines(TWEETS))
    for _ in range(2):
        flags = "--drop-duplicates --mask --emoji study --sample 1,005 --sample-by truth --balanced"
        call_command("load_items", "a", str(path), *flags.split())
    said = capsys.readouterr().out
    assert "Duplicates: 200 dropped, 1,240 left." in said
    assert "Added 0 items." in said
    items = exported(by_command, "items")
    assert Counter(item["truth"] for item in items) == dict.fromkeys(FACES.values(), 67)
    assert all(item["text"].startswith("@user post") and item["text"].isascii() for item in items)

    api = script_of(by_api, "olga", "owner")
    shown = api.post("/api/v1/studies/b/items/", OPTIONS | {"file": upload(TWEETS), "preview": True}).json()
    assert (shown["rows"], exported(by_api, "items")) == (items[:8], [])
    job = api.post("/api/v1/studies/b/items/", OPTIONS | {"file": upload(TWEETS[::-1])}).json()
    assert job["result"]["corpus"] == shown["corpus"]
    assert api.post("/api/v1/studies/b/items/", {"file": upload(TWEETS), "sample": "x"}).status_code == 400

    page = browser_of(by_page, "olga", "owner")
    address = page.post(reverse("add-items", args=["c"]), {"file": upload(TWEETS)})["Location"]
    assert "Keeps 1,005 of 1,440" in page.post(address, OPTIONS).text
    assert "These have fewer" in page.post(address, OPTIONS | {"sample": "1200", "store": ""}).text
    page.post(address, OPTIONS | {"store": ""})
    assert exported(by_api, "items") == exported(by_page, "items") == items


def test_duplicates_of_the_study_are_dropped_and_a_second_load_adds_nothing():
    study = make_study(items=[{"id": "old", "text": "Post 1 @anna"}])
    rows = [{"text": f"post {number % 30} @u{number}"} for number in range(60)]
    first, second = (load(study, rows, drop_duplicates=True, mask=True, sample="50%") for _ in range(2))
    assert [(step.name, step.dropped) for step in first.corpus.steps] == [
        ("duplicates", 30),
        ("in_study", 1),
        ("sample", 14),
    ]
    assert (first.added, second.added, second.known) == (15, 0, 15)


def test_a_text_that_the_study_shows_with_its_emoji_is_a_duplicate():
    study = make_study("emoji-top3", [{"id": "a", "text": "one 😂"}, {"id": "b", "text": "two"}])
    load(study, [{"text": f"{word} 😂"} for word in ("one", "two", "three")], drop_duplicates=True, emoji="study")
    assert [item["text"] for item in exported(study, "items")] == ["one 😂", "two", "three"]


def test_items_with_a_row_per_system_are_sampled_whole():
    study = make_study("emoji-rating")
    rows = [
        {
            "id": number,
            "text": f"t{number}",
            "emotion": "joy" if number < 160 else "fear",
            "system": name,
            "output": "@x",
        }
        for name in "ab"
        for number in range(200)
    ]
    load(study, written("tsv", rows), "rows.tsv", sample="5%", sample_by="emotion", mask=True)
    items = exported(study, "items")
    assert Counter(item["emotion"] for item in items) == {"joy": 8, "fear": 2}
    assert all(item["outputs"] == {"a": "@user", "b": "@user"} for item in items)


def test_a_class_is_the_same_in_any_case():
    rows = [{"text": f"t{place}", "Mood": mood} for place, mood in enumerate(["joy", "JOY ", "fear", "Fear", ""])]
    summary = load(make_study(), rows, sample=4, sample_by="mood", balanced=True)
    assert (summary.added, summary.corpus.classes) == (4, {"fear": 2, "joy": 2})


def test_a_refused_load_stores_nothing():
    study = make_study("emoji-top3")
    with pytest.raises(InputError, match=r'file.jsonl: .* "face_with_tears_of_joy" \(0\)'):
        load(study, TWEETS[90:], **OPTIONS)
    with pytest.raises(InputError, match="line 2: The item has a “truth” already"):
        load(study, [{"text": "a 😂"}, {"text": "b 😂", "truth": "x"}], emoji=1)
    assert exported(study, "items") == []


def test_the_preview_of_a_long_file_says_that_it_is_partial(monkeypatch):
    monkeypatch.setattr(preview, "ROWS_READ_TO_FILTER", 100)
    with table_of(TWEETS) as table:
        found = preview.preview(make_study("emoji-top3"), "items", table, corpus=OPTIONS)
    assert (found.is_partial, found.refusal, found.corpus.read, found.corpus.left) == (True, None, 100, 80)
