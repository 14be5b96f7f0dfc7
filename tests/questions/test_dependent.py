"""Questions that are asked only after a certain answer."""

import pytest

from annotation.errors import InputError
from annotation.questions.answers import clean_answers
from annotation.questions.gold import item_gold
from annotation.questions.study_file import parse_study, read_preset
from tests.helpers import MIXED_ITEM, MIXED_STUDY, NO, YES, reports_on

HATE = read_preset("hate-rationale")
MIXED = parse_study(MIXED_STUDY, "mixed.yaml")
FIELDS = {"text": "uno due tre"}
LATER = {"hateful": "1", "rationale": [{"start": 2, "end": 7}]}


def gold(*answers, definition=HATE, fields=FIELDS, outputs=None):
    return {
        (each.question.name, each.output): each.cells[0] for each in item_gold(definition, answers, fields, outputs)
    }


def test_it_is_required_only_when_asked():
    assert clean_answers(HATE, NO | {"rationale": []}, FIELDS, None) == NO
    for answers in ({"hateful": "1"}, {"hateful": "1", "rationale": []}):
        with pytest.raises(InputError, match="rationale: An answer is required"):
            clean_answers(HATE, answers, FIELDS, None)
    with pytest.raises(InputError, match='asked only when "hateful" is "1"'):
        clean_answers(HATE, YES | NO, FIELDS, None)


@pytest.mark.parametrize(
    ("answers", "label", "spans"),
    [
        ((YES, LATER, NO), "1", [{"start": 0, "end": 7}]),
        ((YES, NO, NO), "0", []),
        ((YES, NO), None, None),
        ((), None, None),
    ],
)
def test_gold_follows_the_parents_gold(answers, label, spans):
    assert gold(*answers) == {("hateful", None): label, ("rationale", None): spans}


def test_a_tie_between_answers_that_both_ask_it_still_gives_gold():
    answers = [{"topic": topic, "clues": [{"start": 0, "end": 4}]} for topic in ("sport", "news")]
    found = gold(*answers, definition=MIXED, fields=MIXED_ITEM, outputs={})
    assert (found["topic", None], found["clues", None]) == (None, [{"start": 0, "end": 4}])


def test_a_chain_is_moot_from_the_first_link_that_fails():
    chain = parse_study(
        "questions:\n- {name: a, type: choice, options: [y, n]}\n- "
        "{name: b, type: choice, options: [y, n], when: {a: y}}\n"
        "- {name: c, type: spans, when: {b: y}}",
        "chain.yaml",
    )
    found = gold({"a": "y", "b": "y", "c": YES["rationale"]}, {"a": "n"}, {"a": "n"}, definition=chain)
    assert list(found.values()) == ["n", None, []]


def test_each_output_follows_its_own_median_rating():
    span = [{"start": 0, "end": 3}]
    answers = [
        {"quality": {"a": 1, "b": rating}, "errors": {"a": span} | ({"b": span} if rating < 3 else {})}
        for rating in (1, 3, 3)
    ]
    found = gold(*answers, definition=MIXED, fields=MIXED_ITEM, outputs=MIXED_ITEM["outputs"])
    assert (found["errors", "a"], found["errors", "b"]) == (span, [])


def test_agreement_counts_only_those_who_were_asked():
    panels = [(YES, YES, NO), (YES, NO, NO), (NO, NO, NO), (YES, LATER, NO)]
    items = [(FIELDS, None, dict(zip("abc", panel, strict=True))) for panel in panels]
    f1 = reports_on(HATE, items)["rationale"]["measures"]["span_f1"]
    assert (f1["value"], f1["used"], f1["left_out"]) == (pytest.approx((1 + 2 * 2 / 9) / 2), 2, 1)
