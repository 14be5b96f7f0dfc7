import csv
import json
import random
import subprocess
import sys
from collections import Counter

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from annotation.competition.baselines import catalogue, linear
from annotation.competition.baselines.catalogue import BASELINES
from annotation.competition.targets import Target
from annotation.errors import InputError

CHOICE = Target("label", "choice", ("no", "yes", "never"))
RANKING = Target("emoji", "ranking", ("unseen", "😢", "😀"))
TAGS = Target("tags", "multi-choice", ("always", "happy", "unseen"))
SPANS = Target("marks", "spans")
SCORE, YEAR = Target("score", "number"), Target("born", "year")
TARGETS = (CHOICE, RANKING, TAGS, SPANS, SCORE, YEAR)
FEED_MODELS = ("follower-ngrams", "celebrity-ngrams")


def example(key, text, happy):
    marks = [{"start": 0, "end": len(text)}] if happy and text else []
    return {"id": str(key), "text": text, "celebrity_text": [text], "marks": marks} | (
        {"label": "yes", "emoji": "😀", "tags": ["always", "happy"], "score": 5, "born": 1991}
        if happy
        else {"label": "no", "emoji": "😢", "tags": ["always"], "score": 1, "born": 1950}
    )


def corpus(happy, sad):
    return [example(n, happy, True) for n in range(20)] + [example(n, sad, False) for n in range(20, 50)]


def run(name, train, texts, targets=TARGETS, **options):
    test = [{"id": str(place), "text": text, "celebrity_text": [text]} for place, text in enumerate(texts)]
    predictions = BASELINES[name].predict(train.__iter__, test.__iter__, targets, fields=["text"], **options)
    assert list(predictions) == [each["id"] for each in test]
    return json.loads(json.dumps(list(predictions.values())))


def test_the_catalogue_starts_without_numerical_libraries():
    code = (
        "import sys; from annotation.competition.baselines import pan, catalogue as c; "
        "from annotation.competition.release import card, splits; "
        "[(b.title, b.description, b.why_unavailable()) for b in c.BASELINES.values()]; "
        "print({'numpy', 'scipy', 'sklearn', 'fasttext', 'django'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize(
    "train",
    [corpus("good day", "bad day"), corpus("", " "), [example(0, "one", True)], [{"id": "0", "text": "no gold"}]],
    ids=["ordinary", "no words", "one class", "no gold"],
)
def test_every_target_is_predicted_and_repeats(name, train):
    texts, steps = ["good day", "", "🦊", "a\nb \0 </s>"], []
    predictions = run(name, train, texts, progress=steps.append)
    for text, predicted in zip(texts, predictions, strict=True):
        assert predicted["label"] in CHOICE.labels
        assert sorted(predicted["emoji"]) == sorted(RANKING.labels)
        assert set(predicted["tags"]) <= set(TAGS.labels)
        assert all(0 <= span["start"] < span["end"] <= len(text) for span in predicted["marks"])
        assert 0 <= predicted["score"] <= 5
        assert predicted["born"] in (1947, 1963, 1975, 1985, 1994)
    assert steps == sorted(steps)
    assert steps[-1] == 1
    assert run(name, train, texts) == predictions


def test_majority():
    expected = {"label": "no", "emoji": ["😢", "😀", "unseen"], "tags": ["always"], "marks": []}
    assert run("majority", corpus("good", "poor"), ["x"]) == [expected | {"score": 2.6, "born": 1947}]


def test_age_classes():
    classes = {1947: (1900, 1955), 1963: (1956, 1969), 1975: (1970, 1980), 1985: (1981, 1989), 1994: (1990, 2005)}
    for predicted, years in classes.items():
        for year in years:
            assert run("majority", [{"id": "1", "born": year}], ["x"], [YEAR]) == [{"born": predicted}]


def test_weighted_random_follows_the_frequencies_and_the_seed():
    train, texts = corpus("good", "poor"), ["word"] * 1000
    predictions = run("weighted-random", train, texts)
    rankings = Counter(tuple(each["emoji"]) for each in predictions)
    assert set(rankings) == {("😀", "😢", "unseen"), ("😢", "😀", "unseen")}
    assert rankings["😀", "😢", "unseen"] == pytest.approx(400, abs=50)
    assert sum("happy" in each["tags"] for each in predictions) == pytest.approx(400, abs=50)
    assert sum(bool(each["marks"]) for each in predictions) == pytest.approx(400, abs=50)
    assert run("weighted-random", train, texts[:50], seed=1) != predictions[:50]


def test_only_random_spans_need_no_training():
    [predicted] = run("random-spans", [], ["😀" * 4000], [SPANS])
    assert sum(span["end"] - span["start"] for span in predicted["marks"]) == pytest.approx(2000, abs=120)
    with pytest.raises(InputError, match="training items"):
        run("majority", [], ["x"])


@pytest.mark.parametrize("name", ["tfidf", "fasttext", *FEED_MODELS])
@pytest.mark.parametrize(
    ("happy", "sad", "unseen"),
    [
        ("👍🏽", "👩‍👩‍👧", "👍🏽👍🏽"),
        ("今天很开心", "今天很难过", "我开心"),
        ("खुश", "दुखी", "मैं खुश"),
        ("__label__0 <label>0 </s>\nfine", "__label__1 <label>1 </s>\nawful", "FINE"),
    ],
)
def test_models_learn_from_any_text(name, happy, sad, unseen):
    targets = (CHOICE, RANKING, TAGS, YEAR)
    glad, down = run(name, corpus(happy, sad), [unseen, sad], targets)
    assert glad == {"label": "yes", "emoji": ["😀", "😢", "unseen"], "tags": ["always", "happy"], "born": 1994}
    assert down == {"label": "no", "emoji": ["😢", "😀", "unseen"], "tags": ["always"], "born": 1947}


def test_tfidf_learns_spans_and_numbers():
    glad, down = run("tfidf", corpus("so good", "bad day"), ["😀 so good bad", "bad day"], [SPANS, SCORE])
    assert glad["marks"] == [{"start": 2, "end": 9}]
    assert (down["marks"], down["score"]) == ([], pytest.approx(1, abs=0.2))


@pytest.mark.parametrize(("name", "sublinear", "strength"), [("tfidf", True, 10), ("follower-ngrams", False, 1)])
def test_rankings_equal_those_of_a_scikit_learn_pipeline(name, sublinear, strength):
    rng, target = random.Random(0), Target("y", "ranking", tuple("abc"))
    texts = [" ".join(rng.choices(["aa", "bb", "cc", "dd", "ee", "ff"], k=12)) for _ in range(130)]
    train = [{"id": str(n), "text": text, "y": rng.choice("abc")} for n, text in enumerate(texts[:100])]
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=sublinear).fit(texts[:100])
    model = LogisticRegression(C=strength, max_iter=linear.MOST_STEPS)
    model.fit(vectorizer.transform(texts[:100]), [each["y"] for each in train])
    expected = model.classes_[(-model.predict_proba(vectorizer.transform(texts[100:]))).argsort()].tolist()
    assert [each["y"] for each in run(name, train, texts[100:], [target])] == expected


def test_each_feed_model_reads_only_its_own_feeds():
    train = [each | {"text": [[each["text"]], ["hello"]]} for each in corpus("good", "bad")]
    test = [{"id": "x", "text": [["good"]], "celebrity_text": ["bad"] * 9}]
    predictions = [
        BASELINES[name].predict(train.__iter__, test.__iter__, [CHOICE], fields=["text", "celebrity_text"])
        for name in FEED_MODELS
    ]
    assert [each["x"]["label"] for each in predictions] == ["yes", "no"]


def test_what_is_offered():
    def offered(target, **fields):
        sample = {"id": "1", target.name: "gold"} | fields
        return [name for name, baseline in BASELINES.items() if baseline.fits([target], sample)][2:]

    assert offered(CHOICE, text="a") == ["tfidf", "fasttext"]
    assert offered(SPANS, text="a") == ["tfidf", "random-spans"]
    assert offered(CHOICE, text=[["a"]]) == ["follower-ngrams"]
    assert offered(YEAR, text=[["a"]], celebrity_text=["a"]) == list(FEED_MODELS)


def test_missing_fasttext_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(catalogue, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install fasttext-community"):
        run("fasttext", corpus("a", "b"), ["a"])


def test_vectors_carry_over_to_words_not_in_training(tmp_path):
    file = tmp_path / "words.vec"
    file.write_bytes(b"\xef\xbb\xbf5 2\r\ngood 1 0 \r\nbad -1 0\r\nGreat 1 0\r\nawful -1 0\r\n__label__x 0 1\r\n\r\n")
    predictions = run("fasttext", corpus("good", "bad"), ["great", "awful"], [CHOICE], vectors=file)
    assert [each["label"] for each in predictions] == ["yes", "no"]
    with pytest.raises(InputError, match="Only the fastText"):
        run("tfidf", corpus("good", "bad"), ["great"], vectors=file)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "words.vec: No such file"),
        (b"", "line 1: Vectors must be"),
        (b"\xba\x16\x4f\x2f\0\0", "line 1: Vectors must be"),
        (b"good 1 0\n", "line 1: Vectors must be"),
        (b"1 99999\n", "at most 2000 dimensions"),
        (b"2 2\ngood 1 0\nbad 1\n", "line 3: A word must be followed by 2 numbers"),
        (b"1 2\ngood 1,5 0\n", "line 2: .* decimal point"),
        (b"1 2\ngood nan 0\n", "line 2: .* only numbers"),
        (b"3 2\ngood 1 0\n", "cut short"),
        (b"1 2\nbuono 1 0\n", "another language"),
    ],
)
def test_bad_vectors(tmp_path, content, message):
    if content is not None:
        (tmp_path / "words.vec").write_bytes(content)
    with pytest.raises(InputError, match=message):
        run("fasttext", corpus("good", "bad"), ["good"], [CHOICE], vectors=tmp_path / "words.vec")


def test_models_beat_the_majority_on_real_comments(shared_data):
    with (shared_data / "emoji/goemotions_emoji/texts.csv").open(encoding="utf-8", newline="") as file:
        rows = [row | {"id": row["item"]} for row in csv.DictReader(file) if "|" not in row["ekman"]]
    target, test = Target("ekman", "choice", tuple(sorted({row["ekman"] for row in rows}))), rows[700:]

    def score(name):
        predictions = run(name, rows[:700], [row["text"] for row in test], [target])
        return f1_score([row["ekman"] for row in test], [each["ekman"] for each in predictions], average="macro")

    assert min(score("tfidf"), score("fasttext")) > score("majority") + 0.1


def test_tfidf_beats_the_majority_on_real_spans(shared_data):
    items, golds = (
        map(json.loads, (shared_data / "spans/toxic_spans" / name).read_bytes().splitlines())
        for name in ("items.jsonl", "expected_gold.jsonl")
    )
    spans = {gold["item"]: [{"start": start, "end": end} for start, end in gold["strict_majority"]] for gold in golds}
    rows = [{"id": item["item"], "text": item["text"], "marks": spans[item["item"]]} for item in items]

    def f1(*both):
        gold, guess = ({at for span in row["marks"] for at in range(span["start"], span["end"])} for row in both)
        return 2 * len(gold & guess) / (len(gold) + len(guess)) if gold or guess else 1

    def score(name):
        return sum(map(f1, rows[2000:], run(name, rows[:2000], [row["text"] for row in rows[2000:]], [SPANS]))) / 500

    assert score("tfidf") > score("majority") + 0.05 > score("random-spans")
