"""Agreement by label, annotator and pair, against published values, other libraries and plain definitions."""

from itertools import combinations
from statistics import mean

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from annotation.questions.definition import Definition
from tests.helpers import reports_on
from tests.stats.published import FLEISS

TEXTS = {"text": "123456789"}
subsets = st.sets(st.sampled_from("abcd")).map(sorted)
spans = st.lists(st.tuples(st.integers(0, 5), st.integers(1, 4), st.sampled_from("xy")), max_size=3).map(
    lambda found: [{"start": start, "end": start + length, "label": label} for start, length, label in found]
)
KINDS = {
    "choice": ({"options": [*"abc"]}, st.sampled_from("abc")),
    "rating": ({}, st.integers(1, 5)),
    "multi-choice": ({"options": [*"abcd"]}, subsets),
    "ranking": ({"options": [*"abcd"], "top": 2}, st.permutations("abcd").map(lambda order: order[:2])),
    "spans": ({"options": [*"xy"]}, spans),
}


def tables(kind):
    return st.lists(st.dictionaries(st.sampled_from("pqrs"), KINDS[kind][1], min_size=1), min_size=2, max_size=7)


def report(kind, table, **settings):
    definition = Definition(questions=[{"name": "q", "type": kind, **(settings or KINDS[kind][0])}])
    return reports_on(
        definition, [(TEXTS, None, {name: {"q": value} for name, value in row.items()}) for row in table]
    )["q"]


def package_alpha(table, distance):
    values = sorted({tuple(value) for row in table for value in row.values()})
    assume(len({tuple(value) for row in table if len(row) > 1 for value in row.values()}) > 1)
    distances = np.array([[distance(one, other) for other in values] for one in values])
    counts = np.array([[[*map(tuple, row.values())].count(value) for value in values] for row in table])
    return krippendorff.alpha(
        value_counts=counts, value_domain=np.arange(len(values)), level_of_measurement=lambda *_, **__: distances
    )


def test_fleiss_1971_by_category():
    found = report(
        "choice", [{f"r{n}": value for n, value in enumerate(row)} for row in FLEISS.split()], options=[*"12345"]
    )
    assert [round(row["agreement"]["value"], 3) for row in found["labels"]["rows"]] == [
        0.245,
        0.245,
        0.52,
        0.471,
        0.566,
    ]
    assert [sum(row) for row in found["labels"]["confusion"]["shares"]] == pytest.approx([1] * 5)


@settings(max_examples=20)
@given(tables("choice"))
def test_a_labels_kappa_is_the_kappa_of_that_label_against_the_rest(table):
    for row in report("choice", table)["labels"]["rows"]:
        binary = [{name: "a" if value == row["key"] else "b" for name, value in each.items()} for each in table]
        assert row["agreement"]["value"] == pytest.approx(
            report("choice", binary)["measures"]["fleiss_kappa"]["value"], abs=1e-9
        )


def test_confusion_is_what_another_annotator_said():
    found = report("choice", [{"p": "a", "q": "a", "r": "b"}, {"p": "b", "q": "b"}, {"p": "c"}])["labels"]["confusion"]
    assert (found["rows"], found["shares"]) == ([0, 1], [[0.5, 0.5], pytest.approx([1 / 3, 2 / 3])])


def test_ac1_joins_the_headline_when_one_label_dominates():
    mostly = report("choice", [{"p": "a", "q": "a"}] * 9 + [{"p": "a", "q": "b"}])
    assert mostly["headline"][:2] == ["fleiss_kappa", "gwet_ac1"]
    assert "gwet_ac1" not in report("choice", [{"p": "a", "q": "b"}] * 3)["headline"]


@settings(max_examples=20)
@given(tables("multi-choice"))
def test_alpha_with_masi_equals_the_package(table):
    def masi(one, other):
        one, other = {*one}, {*other}
        return (
            0
            if one == other
            else 1 - len(one & other) / len(one | other) * (2 / 3 if one < other or other < one else 1 / 3)
        )

    expected = package_alpha(table, masi)
    assert report("multi-choice", table)["measures"]["alpha_masi"]["value"] == pytest.approx(expected, abs=1e-9)


@settings(max_examples=20)
@given(tables("ranking"))
def test_rank_aware_alpha_and_overlap(table):
    def squared_places(one, other):
        return sum(([*one, key].index(key) - [*other, key].index(key)) ** 2 for key in "abcd")

    expected, measures = package_alpha(table, squared_places), report("ranking", table)["measures"]
    assert measures["alpha_rank"]["value"] == pytest.approx(expected, abs=1e-9)
    shared = [[len({*a} & {*b}) / 2 for a, b in combinations(row.values(), 2)] for row in table if len(row) > 1]
    assert measures["top_k_overlap"]["value"] == pytest.approx(mean(map(mean, shared)))


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=20)
@given(data=st.data())
def test_alpha_without_someone_is_what_leaving_them_out_gives(kind, data):
    table = data.draw(tables(kind))
    found = report(kind, table)
    measure = found["annotators"]["alpha"]["measure"]
    assert found["annotators"]["alpha"]["value"] == pytest.approx(found["measures"][measure]["value"], abs=1e-9)
    row = data.draw(st.sampled_from(found["annotators"]["rows"]))
    others = [{name: value for name, value in each.items() if name != row["annotator"]} for each in table]
    assert row["alpha_without"] == pytest.approx(report(kind, others)["measures"][measure]["value"], abs=1e-9)


@pytest.mark.parametrize(("kind", "weights"), [("choice", None), ("rating", "quadratic")])
@pytest.mark.parametrize("seed", range(3))
def test_each_pairs_kappa_equals_statsmodels(kind, weights, seed):
    from statsmodels.stats.inter_rater import cohens_kappa

    rng, values = np.random.default_rng(seed), [*"abc"] if kind == "choice" else [1, 2, 3, 4, 5]
    table = [
        {name: values[(n + rng.poisson(0.6)) % len(values)] for name in "pqrs" if rng.random() < 0.7} for n in range(60)
    ]
    pairs = report(kind, table)["annotators"]["pairs"]
    assert len(pairs["cells"]) == 6
    for *places, value, shared in pairs["cells"]:
        counts, names = np.zeros((len(values),) * 2), [pairs["annotators"][place] for place in places]
        for row in table:
            if {*names} <= row.keys():
                counts[tuple(values.index(row[name]) for name in names)] += 1
        assert (value, shared) == pytest.approx((cohens_kappa(counts, wt=weights).kappa, counts.sum()), abs=1e-6)


@settings(max_examples=20)
@given(tables("spans"))
def test_labelled_spans_by_annotator_pair_and_label(table):
    def marked(value):
        return {(span["label"], at) for span in value for at in range(span["start"], span["end"])}

    def f1(one, other):
        one, other = marked(one), marked(other)
        return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1

    found = report("spans", table)
    for row in found["annotators"]["rows"]:
        own = [(each[row["annotator"]], each) for each in table if row["annotator"] in each and len(each) > 1]
        scores = [
            mean(f1(value, other) for name, other in each.items() if name != row["annotator"]) for value, each in own
        ]
        assert row["agreement"] == (pytest.approx(mean(scores)) if scores else None)
    pairs = found["annotators"]["pairs"]
    for *places, value, _shared in pairs["cells"]:
        one, other = (pairs["annotators"][place] for place in places)
        assert value == pytest.approx(
            mean(f1(row[one], row[other]) for row in table if {one, other} <= row.keys()), abs=1e-6
        )
    for row in found["labels"]["rows"]:
        seconded = [
            mean(character in marked(other) for name, other in each.items() if name != own)
            for each in table
            if len(each) > 1
            for own, value in each.items()
            for character in marked(value)
            if character[0] == row["key"]
        ]
        assert row["agreement"]["value"] == (pytest.approx(mean(seconded)) if seconded else None)


def test_large_tables_are_worked_through_in_parts_with_the_same_result(monkeypatch):
    rng = np.random.default_rng(0)
    sets = [{name: sorted({*rng.choice([*"abcd"], 2).tolist()}) for name in "pqr"} for _ in range(40)]
    marks = [
        {
            name: [{"start": at, "end": at + 3, "label": "x"}] * (at > 0)
            for name, at in zip("pqr", rng.integers(6, size=3).tolist(), strict=True)
        }
        for _ in range(40)
    ]

    def figures():
        found = report("multi-choice", sets), report("spans", marks)
        return [each["value"] for one in found for each in one["measures"].values()] + [
            row["alpha_without"] for one in found for row in one["annotators"]["rows"]
        ]

    whole = figures()
    for module in ("distances", "spans"):
        monkeypatch.setattr(f"annotation.stats.{module}.CELLS_AT_ONCE", 25)
    assert figures() == pytest.approx(whole)


def test_alpha_for_many_different_numbers_equals_that_from_a_tally(monkeypatch):
    rng = np.random.default_rng(0)
    table = [
        {name: round(item + rng.normal(), 2) for name in "pqr" if rng.random() < 0.8}
        for item in rng.normal(size=300).tolist()
    ]
    summed = report("number", table, level="ordinal")["measures"]
    monkeypatch.setattr("annotation.stats.alpha.MOST_TALLIED", 10**6)
    tallied = report("number", table, level="ordinal")["measures"]
    for name in ("alpha_nominal", "alpha_ordinal", "alpha_interval"):
        assert summed[name]["value"] == pytest.approx(tallied[name]["value"], abs=1e-9)
        assert summed[name]["ci95"] == pytest.approx(tallied[name]["ci95"], abs=0.015)
