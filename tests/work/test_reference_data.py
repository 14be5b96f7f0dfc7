"""Public data, loaded into studies, against values from independent programs."""

import json

import pytest

from annotation.errors import InputError
from annotation.work.results.reporting import study_report
from tests.helpers import add_answers, add_items, exported, make_study, parse_lines
from tests.replay import rows_in

pytestmark = pytest.mark.django_db

TOXIC = """questions:
- {name: label, type: choice, options: [not_toxic, toxic]}
- {name: spans, type: spans, required: false, method: %s}"""


def expected_in(folder):
    return json.loads((folder / "expected.json").read_text())


def values(study, question):
    return {name: measure["value"] for name, measure in study_report(study)["questions"][question]["measures"].items()}


def nominal_values(expected):
    found = {name: expected[name]["value"] for name in ("observed_agreement", "fleiss_kappa", "gwet_ac1")}
    return pytest.approx(found | {"alpha_nominal": expected["krippendorff_alpha"]["nominal"]["value"]}, abs=1e-9)


def labelled(folder, question):
    rows = rows_in(folder / "labels.csv")
    question = question or {"type": "choice", "options": sorted({row["label"] for row in rows})}
    items = [{"id": item, "text": "-"} for item in dict.fromkeys(row["item"] for row in rows)]
    study = make_study(json.dumps({"questions": [{"name": "q", **question}]}), items)
    add_answers(study, folder / "labels.csv")
    return study


def check_icc(measures, expected):
    for name, form in expected.items():
        measure = measures[f"icc_{name[4]}_{name[6]}"]
        assert (measure["value"], *measure.get("ci95_f", measure["ci95"])) == pytest.approx(
            (form["value"], *form["ci95"]["R psych 2.6.1"]), abs=1e-9
        )


@pytest.mark.parametrize(
    "name",
    [
        "textbook/fleiss1971",
        "textbook/krippendorff_4x12",
        "labels/snow_rte",
        "labels/bluebirds",
        "labels/snow_wsd",
        "labels/figure8_relex",
    ],
)
def test_choices(shared_data, name):
    assert values(labelled(shared_data / name, None), "q") == nominal_values(expected_in(shared_data / name))


def test_krippendorffs_table_at_every_level(shared_data):
    folder = shared_data / "textbook" / "krippendorff_4x12"
    found = values(labelled(folder, {"type": "rating", "level": "ratio"}), "q")
    published = expected_in(folder)["published"]
    assert {level: round(found[f"alpha_{level}"], 3) for level in published} == published


def test_shrout_and_fleiss(shared_data):
    folder = shared_data / "textbook" / "shrout_fleiss1979"
    study = labelled(folder, {"type": "rating", "max": 10})
    check_icc(study_report(study)["questions"]["q"]["measures"], expected_in(folder)["icc"])


def toxic_study(folder, method="union"):
    study = make_study(TOXIC % method)
    add_items(study, folder / "items.jsonl")
    return study


@pytest.mark.parametrize(("method", "column"), [("union", "union"), ("majority", "strict_majority")])
def test_toxic_spans_gold(shared_data, method, column):
    folder = shared_data / "spans" / "toxic_spans"
    study = toxic_study(folder, method)
    assert add_answers(study, folder / "annotations.jsonl").added == 9058
    gold = {row["id"]: [[span["start"], span["end"]] for span in row["spans"]] for row in exported(study, "gold")}
    assert gold == {row["item"]: row[column] for row in parse_lines((folder / "expected_gold.jsonl").read_text())}


def test_toxic_spans_agreement(shared_data):
    folder = shared_data / "spans" / "toxic_spans"
    study = toxic_study(folder)
    add_answers(study, folder / "annotations.jsonl")
    expected = expected_in(folder)
    assert values(study, "label") == nominal_values(expected["label"])
    found = values(study, "spans")
    for ours, theirs in {
        "span_f1": "pairwise_char_f1_both_empty_is_1",
        "span_f1_nonempty": "pairwise_char_f1_both_empty_skipped",
        "span_iou": "pairwise_char_iou_both_empty_is_1",
        "char_agreement": "char_observed_agreement_mean_over_items",
        "char_alpha": "char_alpha_nominal",
    }.items():
        assert found[ours] == pytest.approx(expected["spans"][theirs]["value"], abs=1e-9)


def test_spans_past_the_end_are_refused_and_never_clipped(shared_data):
    folder = shared_data / "spans" / "toxic_spans_awkward"
    study = toxic_study(folder)
    with pytest.raises(InputError, match=r"annotations\.jsonl, line 3: spans: The span 639–724 runs past the end"):
        add_answers(study, folder / "annotations.jsonl")
    assert exported(study, "answers") == []


def test_eks_ratings(shared_data):
    folder = shared_data / "ratings" / "eks_mucsum"
    study = make_study("show: []\nanswers_per_item: all\nquestions: [{name: quality, type: rating, per: output}]")
    add_items(study, folder / "outputs.csv")
    add_answers(study, folder / "ratings.csv")
    expected = expected_in(folder)
    report = study_report(study)["questions"]["quality"]
    check_icc(report["measures"], expected["icc"])
    for level, alpha in expected["agreement"]["krippendorff_alpha"].items():
        assert report["measures"][f"alpha_{level}"]["value"] == pytest.approx(alpha["value"], abs=1e-9)
    crossed = expected["crossed"]
    for name, _count, mean, sd in report["breakdowns"]["annotators"]["rows"]:
        assert (mean, sd) == pytest.approx((crossed["annotator_means"][name], crossed["annotator_sd"][name]))
    gold = exported(study, "gold")
    assert {system: sum(row["quality"][system] for row in gold) / 30 for system in gold[0]["outputs"]} == pytest.approx(
        crossed["system_means"]
    )
    assert all(row["complete"] for row in gold)


def test_a_crowd_design_leads_with_the_one_way_forms(shared_data):
    folder = shared_data / "ratings" / "rankme_e2e"
    names = ("informativeness", "naturalness", "quality")
    questions = [{"name": name, "type": "rating", "per": "output", "max": 6} for name in names]
    study = make_study(json.dumps({"questions": questions}))
    add_items(study, folder / "outputs.csv")
    add_answers(study, folder / "ratings.csv")
    for name, report in study_report(study)["questions"].items():
        alpha = expected_in(folder)[name]["agreement"]["krippendorff_alpha"]["ordinal"]["value"]
        assert report["measures"]["alpha_ordinal"]["value"] == pytest.approx(alpha, abs=1e-9)
        assert report["headline"] == ["alpha_ordinal", "icc_1_1", "icc_1_k"]
        assert "complete block" in report["notes"][0]
