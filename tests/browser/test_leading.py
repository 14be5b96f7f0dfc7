"""Reviewing by keyboard, flags, new guidelines, the heat map, and adaptive overlap with a real worker."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PHONE, finished, fits_the_screen, press, saved, shows
from tests.helpers import NO, YES, texts


@pytest.fixture
def lead(site, new_page):
    def join(slug, **options):
        page = new_page(**options)
        page.goto(site.member(slug, "Lea", "--role", "lead")["link"])
        page.get_by_role("button", name="Join").first.click()
        expect(page.get_by_role("link", name="Dashboard")).to_be_visible()
        return page

    return join


def load(site, slug, panels):
    rows = [
        {"item": f"i{n}", "annotator": f"x{k}", **each}
        for n, panel in enumerate(panels)
        for k, each in enumerate(panel)
    ]
    site.run("load_answers", slug, site.write("answers.jsonl", rows), "--simulated")


def test_ties_are_settled_from_the_keyboard(site, lead):
    slug = site.study("hate-rationale", texts(5), "--answers-per-item", "2")
    load(site, slug, [(YES, NO)] * 5)
    page = lead(slug)
    page.get_by_role("link", name="Review them").click()

    def on(key, *keys):
        expect(page.locator(".item-name code")).to_have_text(key)
        page.wait_for_load_state("load")
        press(page, *keys)

    expect(page.locator(".text mark").first).to_have_text("text")
    on("i0", "2")
    on("i1", "b")
    on("i0", "u")
    expect(page.get_by_text("has no decision now")).to_be_visible()
    on("i0", "1")
    on("i1", "e")
    expect(page.locator("#questions fieldset").first).to_be_focused()
    press(page, "1", "Backspace", "Enter")
    expect(page.locator("fieldset.missing")).to_be_visible()
    press(page, "ArrowRight", "ArrowRight", " ", "Enter")
    on("i2", "a")
    on("i3", "x")
    on("i4", "k")
    expect(page.get_by_text("1 item is still undecided.")).to_be_visible()
    gold = site.export(slug, "gold")
    assert [(row["rationale_text"], row["decided_by"], row["complete"]) for row in gold] == [
        (["text"], "Lea", True),
        (["1"], "Lea", True),
        (None, None, False),
        (None, None, True),
        (None, None, True),
    ]


def test_a_flag_reaches_the_lead_and_new_guidelines_reach_the_annotator(site, annotator, lead):
    slug = site.study("hate-rationale", texts(3))
    page = annotator(slug)
    shows(page, "text 0")
    press(page, "!")
    page.keyboard.type("Box 10 is cut off")
    page.context.set_offline(True)
    press(page, "Enter")
    expect(page.get_by_text("This could not be sent")).to_be_visible()
    page.context.set_offline(False)
    press(page, "Enter")
    expect(page.get_by_text("Your comment is with")).to_be_visible()

    (site.folder / "new.yaml").write_text(site.run("update", slug).replace("Some of these", "Quite a few"), "utf-8")
    site.run("update", slug, "--study", "new.yaml")
    press(page, "0", "Enter")
    page.get_by_role("link", name="Read the new version").click()
    expect(page.get_by_text("Quite a few")).to_be_visible()
    shows(page, "text 1")
    press(page, "0", "Enter")
    saved(page)
    assert [row["guidelines_version"] for row in site.export(slug, "answers")] == [1, 2]

    phone = lead(slug, **PHONE)
    phone.get_by_role("link", name="Review", exact=True).click()
    expect(phone.get_by_text("Box 10 is cut off")).to_be_visible()
    for path in ("items/1/", "items/?list=tie", "trends/", "labels/", "annotators/", "gold/", "paper/"):
        phone.goto(f"{site.url}/studies/{slug}/{path}")
        expect(phone.locator("[data-poll]")).to_have_count(0)
        assert fits_the_screen(phone), path


def test_a_large_heat_map_names_the_pair_and_someone_can_be_excluded(site, lead):
    slug = site.study("hate-rationale", texts(8))
    load(site, slug, [[(YES, NO)[(n + (k == 7)) % 2] for k in range(50)] for n in range(8)])
    page = lead(slug)
    page.get_by_role("link", name="Annotators").click()
    expect(page.get_by_text("Alpha would rise most without x7")).to_be_visible()
    expect(page.locator("[data-poll]")).to_have_count(0)
    heat_map = page.locator("[data-pairs]")
    page.wait_for_function("() => document.querySelector('[data-pairs]').naturalWidth")
    corner = {"x": heat_map.bounding_box()["width"] - 4, "y": 4}
    heat_map.hover(position=corner)
    expect(page.locator(".readout")).to_have_text("x0 and x7: −1.00 on 8 items")
    heat_map.click(position=corner)
    expect(page.locator(".items tbody tr")).to_have_count(8)
    page.go_back()
    page.locator(".annotators").get_by_role("link", name="x7").click()
    page.get_by_label("Reason").fill("Swapped the keys")
    press(page, "Enter")
    expect(page.get_by_text("No single annotator pulls agreement down")).to_be_visible()
    expect(page.get_by_role("button", name="Include again")).to_be_visible()


def test_a_doubtful_item_comes_to_an_open_page(site, annotator):
    slug = site.study("hate-rationale", texts(40), "--answers-per-item", "2", "--max-answers-per-item", "3")
    load(site, slug, [(YES, YES), (NO, NO)] * 19 + [(YES, NO), (NO, NO)])
    page = annotator(slug)
    shows(page, "text 38")
    press(page, "0", "Enter")
    finished(page)
    assert sorted(row["answers"] for row in site.export(slug, "gold")) == [2] * 39 + [3]


def test_a_preference_is_given_by_side_and_stored_by_system(site, annotator):
    items = [each | {"outputs": {"good": "fine words", "bad": "<i>noise"}} for each in texts(6)]
    slug = site.study("questions: [{name: better, type: preference}]", items, "--answers-per-item", "1")
    page = annotator(slug)
    for item in items:
        shows(page, item["text"])
        sides = page.locator(".rivals .text").all_inner_texts()
        assert sorted(sides) == ["<i>noise", "fine words"]
        press(page, "13"[sides.index("fine words")], "Enter")
    finished(page)
    assert [row["better_system"] for row in site.export(slug, "gold")] == ["good"] * 6
