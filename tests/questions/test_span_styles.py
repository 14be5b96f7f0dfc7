import pytest

from annotation.errors import InputError
from annotation.questions.definition import Definition
from tests.helpers import reports_on

STUDY = Definition(questions=[{"name": "q", "type": "spans", "options": ["per", "loc"]}])
[QUESTION] = STUDY.questions
TEXTS = {"text": "Ada Byron, क्षमा 👨‍👩‍👧 Paris"}
ADA, PARIS = {"start": 0, "end": 9, "label": "per"}, {"start": 23, "end": 28, "label": "loc"}


def test_bio_tags_keep_graphemes_whole():
    assert QUESTION.exported([ADA, PARIS], TEXTS, "bio") == {
        "tokens": ["Ada", "Byron", ",", "क्षमा", "👨‍👩‍👧", "Paris"],
        "tags": ["B-per", "I-per", "O", "O", "O", "B-loc"],
    }


def test_positions_and_words():
    assert QUESTION.exported([PARIS], TEXTS, "positions") == [23, 24, 25, 26, 27]
    words = QUESTION.exported([ADA, PARIS], TEXTS, "words")
    assert (words, QUESTION.from_cell(words, TEXTS)) == ("“Ada Byron” (per); “Paris” (loc)", [ADA, PARIS])
    with pytest.raises(InputError, match="exactly once"):
        QUESTION.from_cell("“a” (per)", TEXTS)


def test_labels_are_checked_aggregated_apart_and_measured():
    with pytest.raises(InputError, match='"per", "loc"'):
        QUESTION.clean([{"start": 0, "end": 3}], TEXTS)
    other = [ADA | {"end": 3}, PARIS | {"label": "per"}]
    assert QUESTION.gold([[ADA, PARIS], other], TEXTS)[0] == [ADA, PARIS, PARIS | {"label": "per"}]
    measures = reports_on(STUDY, [(TEXTS, None, {"a": {"q": [ADA, PARIS]}, "b": {"q": other}})])["q"]["measures"]
    assert (measures["span_f1"]["value"], measures["span_f1_labelled"]["value"]) == pytest.approx((16 / 22, 6 / 22))
