"""Each study, from its invitations to its exported gold."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PHONE, download, finished, fits_the_screen, press, shows, start_annotating
from tests.helpers import MIXED_ITEM, MIXED_STUDY, json_lines, written
from tests.installation import Installation


@pytest.fixture(scope="module")
def owner(site, browser):
    page = browser.new_page()
    page.goto(re.search(r"http\S+/join/\S+", site.log)[0])
    page.get_by_label("Username").fill("olga")
    page.get_by_label("New password").fill("a long passphrase")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Your studies")).to_be_visible()
    return page


def set_up(site, owner, preset, file, content, answers_per_item=""):
    """Makes the study in the browser, and returns the links for Anna and Bruno."""
    owner.goto(site.url)
    owner.get_by_role("link", name="New study").click()
    owner.get_by_text(preset, exact=True).click()
    owner.get_by_label("Answers per item", exact=True).fill(answers_per_item)
    owner.get_by_role("button", name="Create study").click()
    owner.get_by_role("link", name="Add items").click()
    owner.get_by_label("File").set_input_files({"name": file, "mimeType": "text/plain", "buffer": content.encode()})
    owner.get_by_role("button", name="Upload").click()
    expect(owner.locator(".sample tbody tr")).to_have_count(2)
    owner.get_by_role("button", name="Store the items").click()
    expect(owner.get_by_role("heading", name="Added 2 items.")).to_be_visible()
    owner.get_by_role("link", name="Invite people").click()
    owner.get_by_label("Names").fill("Anna\nBruno")
    owner.get_by_role("button", name="Make links").click()
    return [owner.get_by_label(name, exact=True).input_value() for name in ("Anna", "Bruno")]


def gold_and_headline(owner):
    owner.get_by_role("link", name="Dashboard").click()
    expect(owner.locator(".overview")).to_contain_text("100%")
    expect(owner.locator(".charts img").first).to_be_visible()
    owner.wait_for_function("() => [...document.images].every(image => image.naturalWidth)")
    headline = [value.split()[0] for value in owner.locator(".headline .value").all_inner_texts()]
    owner.get_by_role("link", name="Export").click()
    return download(owner, "#gold"), headline


def test_emoji_top3(site, owner, new_page):
    links = set_up(site, owner, "Which emoji?", "tweets.csv", "id,text\n007,first\n008,second\n", "2")
    anna = start_annotating(new_page(), links[0])
    expect(anna.locator(".options button")).to_have_count(15)
    press(anna, "1", "2", "Enter")
    expect(anna.get_by_text("Finish the highlighted question")).to_be_visible()
    press(anna, "2", "q", "g")
    assert anna.locator(".place:not(:empty)").all_inner_texts() == ["1", "2", "3"]
    press(anna, "Enter")
    shows(anna, "second")
    press(anna, "3", "4", "1", "Backspace", "5", "Enter")
    finished(anna)

    bruno = start_annotating(new_page(**PHONE), links[1])
    assert fits_the_screen(bruno)
    for text, faces in (
        ("first", ["Wink", "Wink", "Tears of joy", "Crying", "Grin"]),
        ("second", ["Smile", "Wink", "Yum"]),
    ):
        shows(bruno, text)
        for name in (*faces, "Submit"):
            bruno.get_by_role("button", name=name).tap()
    finished(bruno)

    (first, second), headline = gold_and_headline(owner)
    assert (first["id"], first["emoji"], first["complete"]) == ("007", "face_with_tears_of_joy", True)
    assert (second["emoji"], second["emoji_tie"], second["emoji_borda"][0]) == (
        None,
        True,
        "smiling_face_with_smiling_eyes",
    )
    assert headline == ["0.20", "0.85", "0.83"]
    assert download(owner, "#answers")[0]["emoji"] == ["face_with_tears_of_joy", "grinning_face", "loudly_crying_face"]


def test_hate_rationale(site, owner, new_page):
    links = set_up(site, owner, "Hateful or not", "posts.tsv", "id\ttext\n1\tuno due tre quattro\n2\tfine\n", "2")
    anna = start_annotating(new_page(), links[0])
    expect(anna.get_by_text("Mark the words")).to_be_hidden()
    press(anna, "1", "Enter")
    expect(anna.get_by_text("Finish the highlighted question")).to_be_visible()
    press(anna, "ArrowRight", "Shift+ArrowRight", " ", "Enter")
    shows(anna, "fine")
    press(anna, "1", "ArrowRight", " ", "0", "Enter")  # what was marked goes with the label
    finished(anna)

    bruno = start_annotating(new_page(**PHONE), links[1])
    bruno.get_by_role("button", name="Hateful", exact=True).tap()
    bruno.locator("#item .text").tap(position={"x": 140, "y": 20})
    assert fits_the_screen(bruno)
    bruno.get_by_role("button", name="Submit").tap()
    shows(bruno, "fine")
    for name in ("Not hateful", "Submit"):
        bruno.get_by_role("button", name=name).tap()
    finished(bruno)

    (first, second), headline = gold_and_headline(owner)
    assert (first["hateful"], first["rationale"]) == ("1", [{"start": 0, "end": 7}, {"start": 12, "end": 19}])
    assert (second["hateful"], second["rationale"], second["rationale_answers"]) == ("0", [], 0)
    assert (headline[0], headline[3]) == ("1.00", "0.00")


def test_emoji_rating(site, owner, new_page):
    worth = dict(zip("😀😢🎉🐕🚲🧦🌵🔑", (5, 4, 3, 2, 1, 1, 2, 3), strict=True))
    outputs = {f"hidden-{number}": emoji for number, emoji in enumerate(worth)}
    content = json_lines({"id": text, "text": text, "outputs": outputs} for text in ("first", "second"))
    links = set_up(site, owner, "Rate the emoji", "sentences.jsonl", content)
    anna, bruno = start_annotating(new_page(), links[0]), start_annotating(new_page(**PHONE), links[1])
    assert "hidden-" not in anna.content()
    assert fits_the_screen(bruno)
    for text in ("first", "second"):
        shows(anna, text)
        press(
            anna,
            "3",
            "ArrowUp",
            *(str(worth[emoji]) for emoji in anna.locator(".output .text").all_inner_texts()),
            "Enter",
        )
        shows(bruno, text)
        for row in bruno.locator(".output").all():
            row.locator(f"[value='{min(worth[row.locator('.text').inner_text()] + 1, 5)}']").tap()
        bruno.get_by_role("button", name="Submit").tap()
    finished(anna)
    finished(bruno)

    gold, headline = gold_and_headline(owner)
    assert [row["rating"] for row in gold] == [
        {system: min(worth[emoji] + 0.5, 5) for system, emoji in outputs.items()}
    ] * 2
    assert all(0.5 < float(value) < 1 for value in headline)


def test_a_study_file_that_combines_the_types_works_by_keyboard(site, annotator):
    slug = site.study(MIXED_STUDY, [MIXED_ITEM])
    page = annotator(slug)
    first_output = page.locator(".output .text").first.inner_text()
    press(
        page, "1", "ArrowLeft", " ", "ArrowDown", "2", "ArrowRight", " ", "ArrowDown", "3", "1", "0", "1", "x", "Enter"
    )
    expect(page.get_by_text("Finish the highlighted question")).to_be_visible()
    press(page, "Backspace")
    page.locator("input[type=number]").hover()
    page.mouse.wheel(0, 300)  # which must scroll, not change the number
    page.wait_for_timeout(200)
    press(page, "Enter")
    finished(page)
    [gold] = site.export(slug, "gold")
    flawed, fine = "ab" if first_output == "one two" else "ba"
    assert (gold["topic"], gold["clues_text"], gold["confidence"]) == ("sport", ["scored"], 10)
    assert (gold["quality"], gold["errors"]) == ({flawed: 2, fine: 3}, {flawed: [{"start": 0, "end": 3}], fine: []})


def test_several_choices_labelled_spans_a_number_and_free_text(site, annotator):
    study = """questions:
    - {name: topics, type: multi-choice, options: [a, b, c]}
    - {name: names, type: spans, options: [person, place]}
    - {name: size, type: number, min: 0, max: 9}
    - {name: why, type: text, required: false}"""
    slug = site.study(study, [{"text": "Ada in Paris"}])
    page = annotator(slug)
    press(page, "3", "1", "2", "2", "ArrowDown", "ArrowRight", " ", "2", "ArrowRight", "ArrowRight", " ", "ArrowDown")
    expect(page.locator(".marks button")).to_have_text(["Ada person", "Paris place"])
    page.keyboard.type("2.5\nbox? x")
    press(page, "Shift+Enter", "n", "Enter")
    finished(page)
    [row] = site.export(slug, "answers")
    assert (row["topics"], row["size"], row["why"]) == (["a", "c"], 2.5, "box? x\nn")
    assert row["names"] == [{"start": 0, "end": 3, "label": "person"}, {"start": 7, "end": 12, "label": "place"}]


def test_from_a_spreadsheet_of_answers_to_a_dashboard(site, owner):
    owner.goto(f"{site.url}/new/")
    owner.get_by_text("Answers that you already have").click()
    sheet = written(
        "xlsx",
        [{"text": f"t{number}", "Ann": ann, "Bo": bo} for number, (ann, bo) in enumerate(["yy", "nn", "yn", "nn"])],
    )
    owner.get_by_label("File", exact=True).set_input_files(
        {"name": "pilot.xlsx", "mimeType": "application/zip", "buffer": sheet}
    )
    owner.get_by_role("button", name="Create study").click()
    expect(owner.get_by_text('a column for each annotator: "Ann", "Bo"')).to_be_visible()
    owner.get_by_role("button", name="Make the study").click()
    owner.get_by_role("link", name="See the dashboard").click()
    expect(owner.locator(".headline .value").first).to_contain_text("0.47")


def test_the_api_can_be_browsed_with_nothing_from_elsewhere(site, new_page):
    page, hosts = new_page(), set()
    page.on(
        "request",
        lambda request: (
            hosts.add(request.url.split("/api")[0].split("/static")[0]) if request.url.startswith("http") else None
        ),
    )
    page.goto(f"{site.url}/api/v1/docs/")
    page.get_by_text("/api/v1/imports/").click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    assert hosts == {site.url}


def test_the_demo_is_full_labelled_as_simulated_and_leaves_work(tmp_path, new_page):
    with Installation(tmp_path) as demo:
        organizer, *invitations = re.findall(r"http\S+/join/\S+", demo.start("demo").log)
        page = new_page(**PHONE)
        page.goto(organizer)
        page.get_by_role("button", name="Continue").tap()
        expect(page.locator(".study-card")).to_have_count(3)
        for slug, invitation in zip(("emoji-top3", "hate-rationale", "emoji-rating"), invitations, strict=True):
            for tab in ("items/", "people/", "export/", "settings/", ""):
                page.goto(f"{demo.url}/studies/{slug}/{tab}")
                assert fits_the_screen(page), tab
            expect(page.get_by_text("Simulated data.")).to_be_visible()
            expect(page.locator(".headline .interval").first).to_contain_text("95% interval")
            expect(start_annotating(new_page(), invitation).get_by_role("button", name="Submit")).to_be_visible()
        assert demo.run("studies") == "", "the demo has a home of its own"
