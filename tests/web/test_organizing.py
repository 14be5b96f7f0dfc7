import re
from xml.etree import ElementTree

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Item, Study
from annotation.work.results.reporting import study_report
from tests.helpers import MIXED_STUDY, NO, YES, add_answers, exported, json_lines, make_study
from tests.web.conftest import browser_of

MARKUP = "<script>alert(1)</script>$x^$"


def owner_of(study):
    return browser_of(study, "Olga", "owner")


def test_a_study_from_a_file_and_a_bad_file():
    owner = owner_of(make_study())

    def create(content):
        return owner.post("/new/", {"source": "file", "file": SimpleUploadedFile("mine.yaml", content.encode())})

    assert "mine.yaml, line 6" in create(MIXED_STUDY.replace("choice", "radio")).text
    assert [create(MIXED_STUDY).url for _ in range(2)] == ["/studies/mixed/", "/studies/mixed-2/"]


def upload(owner, kind, content):
    """The address of the preview."""
    return owner.post(f"/studies/study/{kind}/add/", {"file": SimpleUploadedFile("x.csv", content)}).url


def test_uploads_say_what_happened():
    owner = owner_of(make_study())

    def store(kind, content, **more):
        return owner.post(upload(owner, kind, content), {"store": "", **more}, follow=True).text

    assert "x.csv, line 3: The text is empty" in store("items", b"id,text\n1,a\n2,\n")
    assert "Added 1 item." in store("items", b"id,text\n1,a\n2,\n", skip_bad_rows="on")
    assert "Added 1 answer." in store("answers", b"item,annotator,hateful\n1,x,0\n")


def test_the_preview_stores_nothing_and_lets_columns_be_chosen():
    owner = owner_of(make_study())
    url = upload(owner, "items", b"nr,body,secret\n007,hello there,yes\n")
    assert "cannot be read yet" in owner.get(url).text
    chosen = {"column-text": "body", "column-id": "nr"}
    preview = owner.post(url, chosen).context
    assert (preview["rows"], preview["preview"].hidden, Item.objects.count()) == (
        [["007", "hello there", "yes"]],
        ["secret"],
        0,
    )
    owner.post(url, chosen | {"store": ""})
    assert Item.objects.get().fields == {"text": "hello there", "secret": "yes"}
    owner.post(url := upload(owner, "items", b"text\na"), {"cancel": ""})
    assert owner.get(url).status_code == 404


def test_a_study_from_answers_is_previewed_and_asks_what_numbers_are():
    owner = owner_of(make_study())
    file = SimpleUploadedFile("pilot.csv", b"item,who,size\n1,a,1\n1,b,2\n2,a,3\n")
    url = owner.post("/new/", {"source": "import", "file": file, "title": "Sizes"}).url
    assert "Give the level" in owner.post(url, {"column-annotator": "who"}).text
    chosen = {"column-annotator": "who", "level": "interval"}
    assert ("a rating from 1 to 3 (interval)" in owner.post(url, chosen).text, Study.objects.count()) == (True, 1)
    assert "/studies/sizes/" in owner.post(url, chosen | {"store": ""}, follow=True).text


def test_a_column_that_first_appears_after_the_preview_is_still_read():
    owner = owner_of(make_study(items=300))
    rows = [{"item": f"i{number}", "annotator": "x", **(YES if number == 299 else NO)} for number in range(300)]
    url = upload(owner, "answers", json_lines(rows).encode())
    shown = {f"column-{thing}": column or "" for thing, column in owner.get(url).context["preview"].matched.items()}
    owner.post(url, shown | {"store": ""})
    assert exported(Study.objects.get(), "gold")[-1]["rationale"] == YES["rationale"]


def test_the_item_list_pages_filters_and_withdraws():
    study = make_study(items=60, answers_per_item=2)
    add_answers(study, [{"item": "i3", "annotator": "x", **YES}, {"item": "i3", "annotator": "y", **NO}])
    owner = owner_of(study)

    def ids(query):
        return re.findall(r'type="checkbox" name="id" value="(\w+)"', owner.get(f"/studies/study/items/?{query}").text)

    owner.post("/studies/study/items/", {"id": ["i1", "i2"], "withdraw": ""})
    assert (len(ids("")), ids("after=50")[0], ids("id=i7"), ids("show=withdrawn")) == (50, "i50", ["i7"], ["i1", "i2"])
    assert "Not hateful / Hateful" in owner.get("/studies/study/items/?show=complete").text
    assert len(ids("after=x&show=y&id=%00")) == 50
    owner.post("/studies/study/items/", {"id": ["i1"], "requeue": ""})
    assert Item.objects.get(state="withdrawn").key == "i2"


def test_invitations_are_shown_once_and_say_where_they_work(monkeypatch):
    owner = owner_of(make_study())
    page = owner.post("/studies/study/people/", {"names": "Anna\r\n\r\nBruno", "role": "annotator"}, follow=True).text
    assert page.count('value="http://127.0.0.1:8000/join/') == 2
    assert "work only on this machine" in page
    assert "2 annotators are there" in page
    assert "/join/" not in owner.get("/studies/study/people/").text
    assert (
        "already someone named" in owner.post("/studies/study/people/", {"names": "Carla\nAnna", "role": "lead"}).text
    )
    monkeypatch.setenv("GOLDPANEL_URL", "https://Panel.example.org:443/")
    page = owner.post("/studies/study/people/", {"names": "Carla", "role": "lead"}, follow=True).text
    assert ('value="https://panel.example.org/join/' in page, "only on this machine" in page) == (True, False)


def test_an_owner_cannot_remove_themselves():
    owner = owner_of(make_study())
    assert owner.post(f"/studies/study/people/{owner.member.pk}/", {"remove": ""}).status_code == 404


def test_settings():
    owner = owner_of(make_study())
    form = {"title": "New", "answers_per_item": "All", "guidelines": ""}
    assert "Give a number" in owner.post("/studies/study/settings/", form | {"answers_per_item": "many"}).text
    owner.post("/studies/study/settings/", form)
    definition = Study.objects.get().definition
    assert (definition.title, definition.answers_per_item, definition.guidelines) == ("New", "all", "")
    owner.post("/studies/study/settings/", {"yaml": MIXED_STUDY})
    assert Study.objects.get().title == "Mixed"


def test_the_dashboard_shows_the_reports_figures():
    study = make_study(items=7)
    panels = ["111", "111", "000", "000", "10", "10", "01"]
    add_answers(
        study,
        [
            {"item": f"i{item}", "annotator": f"a{n}", **(YES if label == "1" else NO)}
            for item, labels in enumerate(panels)
            for n, label in enumerate(labels)
        ],
    )
    page = owner_of(study).get("/studies/study/").text
    for question in study_report(study)["questions"].values():
        for name, measure in question["measures"].items():
            assert f"{measure['value']:.3f}" in page.partition(f'data-measure="{name}"')[2].partition("</tr>")[0]
    assert "3 ties" in page
    assert "Landis and Koch call this slight" in page


@pytest.mark.parametrize(
    "page", ["", "annotate/", "items/", "people/", "settings/", "answers/add/", "export/report.html"]
)
def test_users_text_stays_text(page):
    questions = [{"name": "q", "type": "choice", "prompt": MARKUP, "help": MARKUP, "options": [MARKUP, "\x01"]}]
    study = make_study(
        items=[{"id": MARKUP, "text": MARKUP}],
        title=MARKUP,
        guidelines=f"{MARKUP} [x](javascript:alert(1))",
        questions=questions,
    )
    add_answers(study, [{"item": MARKUP, "annotator": MARKUP, "q": MARKUP}])
    owner = owner_of(study)
    owner.get("/studies/study/")
    text = owner.get(f"/studies/study/{page}").getvalue().decode()
    assert "&lt;script&gt;alert(1)" in text
    assert "<script>alert" not in text
    assert 'href="javascript' not in text
    chart = ElementTree.fromstring(owner.get("/studies/study/charts/q/distribution.svg").content)
    assert MARKUP[:20] in "".join(chart.itertext())


@pytest.mark.parametrize(
    ("value", "named"), [("on", True), ("true", True), ("false", False), ("0", False), ("", False)]
)
def test_real_names_are_given_only_when_asked_for(value, named):
    study = make_study(items=1)
    add_answers(study, [{"item": "i0", "annotator": "Anna", **NO}])
    reply = owner_of(study).get(f"/studies/study/export/answers.jsonl?real_names={value}")
    assert (b"Anna" in reply.getvalue()) == named
