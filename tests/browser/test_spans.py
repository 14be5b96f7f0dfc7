import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PHONE, finished, press, saved, shows

WORDS = "uno due tre quattro"

# Text, where the drag starts and ends (in code points), and what is stored.
DRAGS = [
    ("👨‍👩‍👧 ciao 😂 odio tutti", (13, 17), (13, 17)),
    ("ciao  a &amp; b <3\n😂 odio tutti", (21, 25), (21, 25)),
    ("a\r\nb\r\nbrutta gente", (6, 18), (6, 18)),
    ("أنا أكره Bob جدا", (4, 10), (4, 12)),
    ("Perch\u00e9 no", (0, 6), (0, 6)),
    ("Perche\u0301 no", (0, 7), (0, 7)),
    ("यह क्षमा नहीं", (4, 8), (3, 8)),
    (WORDS, (5, 10), (4, 11)),
    (WORDS + ".", (10, 5), (4, 11)),
    (WORDS + "!", (3, 8), (4, 7)),
]

BOX_OF = """([start, end]) => {
    const node = document.querySelector('#item .text').firstChild;
    const units = (count) => [...node.data].slice(0, count).join('').length;
    const range = new Range();
    range.setStart(node, units(start));
    range.setEnd(node, units(end));
    return range.getBoundingClientRect().toJSON();
}"""


def point_at(page, offset, *, after=False):
    """Just inside the character that starts at the offset, or with `after`, that ends there."""
    index = offset - after
    box = page.evaluate(BOX_OF, [index, index + 1])
    right_to_left = "\u0600" <= page.locator("#item .text").text_content()[index] <= "\u06ff"
    return box["right"] - 1 if after != right_to_left else box["left"] + 1, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*point_at(page, start, after=start > end))
    page.mouse.down()
    page.mouse.move(*point_at(page, end, after=start < end), steps=4)
    page.mouse.up()


def highlighted(page):
    return page.evaluate("[...CSS.highlights.get('marked')].map(String)")


def stored(site, slug):
    return [[(span["start"], span["end"]) for span in row["rationale"]] for row in site.export(slug, "answers")]


def study_of(site, *texts):
    return site.study("hate-rationale", [{"id": number, "text": text} for number, text in enumerate(texts)])


def test_drags_store_code_points_and_show_again_after_a_reload(site, annotator):
    slug = study_of(site, *(text for text, _drag, _span in DRAGS))
    page = annotator(slug)
    for text, ends, (start, end) in DRAGS:
        shows(page, text)
        assert page.locator("#item .text").inner_text() == text
        press(page, "1")
        layout = [page.evaluate(BOX_OF, [index, index + 1]) for index in range(len(text))]
        drag(page, *ends)
        assert highlighted(page) == [text[start:end]]
        assert [page.evaluate(BOX_OF, [index, index + 1]) for index in range(len(text))] == layout, "no glyph moved"
        page.reload()
        shows(page, text)
        assert highlighted(page) == [text[start:end]]
        press(page, "Enter")
        saved(page)
    assert stored(site, slug) == [[span] for _text, _drag, span in DRAGS]

    page.evaluate("localStorage.clear()")
    page.reload()
    finished(page)
    for text, _drag, (start, end) in reversed(DRAGS):
        press(page, "b")
        shows(page, text)
        expect(page.locator(".marks button")).to_have_text([text[start:end]])
        assert highlighted(page) == [text[start:end]]


def test_order_overlap_and_removal(site, annotator):
    slug = study_of(site, WORDS, WORDS + ".", WORDS + "!")
    page = annotator(slug)
    for text, drags in ((WORDS, [(0, 3), (12, 19)]), (WORDS + ".", [(12, 19), (0, 3)])):
        shows(page, text)
        press(page, "1")
        for ends in drags:
            drag(page, *ends)
        press(page, "Enter")
    shows(page, WORDS + "!")
    press(page, "1")
    page.mouse.dblclick(*point_at(page, 1))
    page.mouse.click(*point_at(page, 7, after=True))
    page.mouse.click(*point_at(page, 13))
    assert highlighted(page) == ["uno", "due", "quattro"]
    drag(page, 10, 5)
    page.get_by_role("button", name="Remove “uno”").click()
    page.mouse.click(*point_at(page, 13))
    press(page, "Enter")
    finished(page)
    assert stored(site, slug) == [[(0, 3), (12, 19)], [(0, 3), (12, 19)], [(4, 11)]]


def test_by_touch(site, annotator):
    slug = study_of(site, WORDS)
    page = annotator(slug, **PHONE)
    page.get_by_role("button", name="Hateful", exact=True).tap()
    for offset, expected in ((1, ["uno"]), (5, ["uno due"]), (14, ["uno due", "quattro"]), (1, ["quattro"])):
        page.touchscreen.tap(*point_at(page, offset))
        expect(page.locator(".marks button")).to_have_text(expected)
    # A long press and its handles belong to the phone's system; what the page gets from them is a selection.
    page.evaluate(
        "node => getSelection().setBaseAndExtent(node.firstChild, 1, node.firstChild, 2)",
        page.locator("#item .text").element_handle(),
    )
    page.get_by_role("button", name="Mark the selection").tap()
    page.get_by_role("button", name="Submit").tap()
    finished(page)
    assert stored(site, slug) == [[(0, 3), (12, 19)]]


@pytest.mark.parametrize(
    ("snap", "text", "keys", "span"),
    [
        ("word", "أنا أكره Bob جدا", ["ArrowLeft", "ArrowLeft", "Shift+ArrowLeft"], (4, 12)),
        ("word", "a, 👨‍👩‍👧 b", ["ArrowRight", "ArrowRight"], (3, 8)),
        ("character", "यह क्षमा", ["ArrowRight"] * 3, (3, 6)),
    ],
)
def test_by_keyboard_without_splitting_a_grapheme(site, annotator, snap, text, keys, span):
    slug = site.study(f"questions: [{{name: rationale, type: spans, snap: {snap}}}]", [{"text": text}])
    page = annotator(slug)
    press(page, *keys, " ", "Backspace")
    assert highlighted(page) == []
    press(page, *(["Shift+ArrowRight"] if "Shift" in keys[-1] else []), " ", "Enter")
    finished(page)
    assert stored(site, slug) == [[span]]
