"""Filtering an upload, and reading long feeds."""

from playwright.sync_api import expect

from tests.browser.conftest import PHONE, finished, fits_the_screen, press, saved
from tests.helpers import json_lines

CELEBRITIES = [
    {
        "id": name,
        "text": [
            [f"{name} feed {feed} post {post} <b>" + " words" * 28 for post in range(1, posts + 1)]
            for feed in range(1, 11)
        ],
    }
    for name, posts in (("a", 3000), ("b", 2))
]


def as_owner(site, new_page, slug):
    page = new_page()
    page.goto(site.member(slug, "olga", "--role", "owner")["link"])
    page.get_by_role("button", name="Join as").click()
    page.wait_for_url(lambda url: "/join/" not in url)
    return page


def test_thirty_thousand_posts_are_read_answered_and_reviewed(site, annotator, new_page):
    slug = site.study("profile", CELEBRITIES)
    page = annotator(slug)
    posts, pane = page.locator(".feed li p"), page.locator(".feed")
    expect(posts.first).to_contain_text("a feed 1 post 1 <b>")
    assert posts.count() < 500
    pane.evaluate("pane => pane.scrollTop = pane.scrollHeight")
    expect(posts.nth(150)).to_be_attached()
    top = pane.evaluate("pane => pane.scrollTop")
    press(page, "ArrowLeft")
    expect(posts.first).to_contain_text("feed 10 post 1 ")
    press(page, "ArrowRight")
    assert pane.evaluate("pane => pane.scrollTop") == top
    press(page, "2", "/")
    page.keyboard.type("FEED 7 post 2999")
    expect(posts).to_have_count(1)
    expect(posts.locator("mark")).to_have_text("feed 7 post 2999")
    page.context.set_offline(True)
    press(page, "Enter", "f", *"1985", "Enter")
    expect(posts.first).to_contain_text("b feed 1 post 1 ")
    assert "1985" in page.evaluate("JSON.stringify(localStorage)"), "the answer is kept, though its item is too large"
    page.context.set_offline(False)
    saved(page)
    press(page, "4", "m", *"1950", "Enter")
    finished(page)

    phone = annotator(slug, "bruno", **PHONE)
    phone.get_by_role("tab", name="3").tap()
    expect(phone.locator(".feed li").first).to_contain_text("feed 3 post 1 ")
    expect(phone.get_by_role("spinbutton")).to_be_in_viewport(ratio=1)
    assert fits_the_screen(phone)

    lead = as_owner(site, new_page, slug)
    lead.goto(f"{site.url}/studies/{slug}/items/1/")
    expect(lead.locator(".feed li").first).to_contain_text("a feed 1 post 1 ")
    press(lead, "e")
    expect(lead.locator("#editor .feed")).to_be_visible()
    press(lead, "ArrowRight", "3")
    expect(lead.locator("#editor .feed li").first).to_contain_text("a feed 2 post 1 ")
    lead.get_by_role("button", name="Save as gold").click()
    expect(lead.get_by_text("Decided", exact=True)).to_be_visible()
    gold = [(row["occupation"], row["gender"], row["birthyear"]) for row in site.export(slug, "gold")]
    assert gold == [("creator", "female", 1985), ("politics", "male", 1950)]


def test_the_preview_shows_the_effect_of_a_sample_before_it_is_stored(site, new_page):
    slug = site.study("emoji-top3", [{"text": "already here"}])
    page = as_owner(site, new_page, slug)
    page.goto(f"{site.url}/studies/{slug}/items/add/")
    content = json_lines({"text": f"post {number} {'😂😂😍🌵'[number % 4]}"} for number in range(41)).encode()
    page.get_by_label("File").set_input_files({"name": "raw.jsonl", "mimeType": "text/plain", "buffer": content})
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_label("Sample size")).to_be_hidden()
    page.get_by_text("Filter and sample").click()
    page.get_by_label("only emoji").select_option("frequent")
    page.get_by_label("How many").fill("3")
    page.get_by_label("Sample by").select_option("truth")
    page.get_by_label("Balanced").check()
    page.get_by_label("Sample size").fill("33")
    page.get_by_role("button", name="Store the items").click()
    expect(page.get_by_role("alert")).to_contain_text("Ask for 30")
    page.get_by_label("Sample size").fill("30")
    press(page, "Enter")
    expect(page.locator(".classes b")).to_have_text(["10"] * 3)
    page.get_by_label("Sample size").fill("6")
    press(page, "Enter")
    expect(page.get_by_text("Keeps 6 of 41")).to_be_visible()
    assert len(site.export(slug, "items")) == 1
    page.get_by_role("button", name="Store the items").click()
    expect(page.get_by_role("heading", name="Added 6 items.")).to_be_visible()
