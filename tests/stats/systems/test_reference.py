"""Against the values that R, statsmodels, SciPy and a published audit give."""

import json

import pandas as pd
import pytest

from annotation.stats.systems.audit import audit
from annotation.stats.systems.length import output_length
from annotation.stats.systems.planning import annotators_needed
from tests.stats.systems.tables import assert_plain_and_explained, by_system, from_frame


def r_name(term):
    return term.replace("_", ":").replace("residual", "Residual")


def in_order(named):
    return [named[name] for name in sorted(named)]


@pytest.fixture(scope="module")
def eks(shared_data):
    folder = shared_data / "ratings" / "eks_mucsum"
    frame = pd.read_csv(folder / "ratings.csv").merge(pd.read_csv(folder / "outputs.csv"))
    frame["length"] = [output_length(text, "words") for text in frame["output"]]
    return audit(from_frame(frame)), json.loads((folder / "expected.json").read_text())


def test_design_and_means(eks):
    found, expected = eks
    design = found.design
    assert {"item": design.items, "system": design.systems, "annotator": design.annotators} == expected["crossed"]["n"]
    assert (design.complete, design.filled, design.estimator) == (True, 1, "anova")
    assert by_system(found, "mean") == pytest.approx(in_order(expected["crossed"]["system_means"]))
    assert by_system(found, "estimate") == pytest.approx(by_system(found, "mean"))
    assert_plain_and_explained(found)


def test_anova_table(eks):
    found, expected = eks
    assert len(found.anova) == 7
    for row in found.anova:
        known = expected["crossed"]["anova"][r_name(row.term)]
        assert (row.df, row.sum_of_squares, row.mean_square, row.share) == pytest.approx(
            (known["df"], known["ss"], known["ms"]["value"], known["share_of_total_ss"])
        )


def test_the_tests_over_items_and_over_annotators(eks):
    found, expected = eks
    for test, name in ((found.test_over_items, "item_x_system"), (found.test_over_annotators, "system_x_annotator")):
        known = expected["crossed"][f"system_vs_{name}"]
        assert (test.f, *test.df, test.p) == pytest.approx((known["F"], *known["df"], known["p"]))


def test_verdict_and_pairs_follow_from_the_reference_mean_squares(eks):
    from scipy import stats
    from statsmodels.stats.multitest import multipletests

    found, expected = eks
    s, ps, sr, psr = (
        expected["crossed"]["anova"][term]["ms"]["value"]
        for term in ("system", "item:system", "system:annotator", "Residual")
    )
    f, df = (s + psr) / (sr + ps), (sr + ps) ** 2 / (sr**2 / 10 + ps**2 / 145)
    df_effect = (s + psr) ** 2 / (s**2 / 5 + psr**2 / 290)
    verdict, pairs = found.comparison.verdict, found.comparison.pairs
    assert (verdict.f, *verdict.df, verdict.p) == pytest.approx((f, df_effect, df, stats.f.sf(f, df_effect, df)))

    means, error = in_order(expected["crossed"]["system_means"]), (2 * max(sr + ps - psr, psr) / 90) ** 0.5
    differences = [means[pair.higher] - means[pair.lower] for pair in pairs]
    p = [2 * stats.t.sf(difference / error, df) for difference in differences]
    assert len(pairs) == 15
    assert [pair.p for pair in pairs] == pytest.approx(p)
    assert [pair.p_holm for pair in pairs] == pytest.approx(multipletests(p, method="holm")[1])
    assert pairs[0].ci95 == pytest.approx(stats.t.interval(0.95, df, differences[0], error))
    assert (found.comparison.winner, found.comparison.contenders) == (None, (4, 5, 0))


def test_counts_of_significant_pairs(eks):
    found, expected = eks
    for counted, unit in ((found.pairs_over_items, "unit_item"), (found.pairs_over_annotators, "unit_annotator")):
        known = expected["crossed"]["paired_t"][unit]
        assert (counted.tested, counted.significant) == (15, known["significant"])
        assert counted.significant_holm == known["significant_holm"]


def test_variance_components(eks):
    found, expected = eks
    known = expected["crossed"]["variance_components"]["expected_mean_squares_untruncated"]
    for component in found.components:
        variance = known[r_name(component.term)]
        assert (component.variance, component.was_negative) == (pytest.approx(max(variance, 0)), variance < 0)
    assert sum(component.share for component in found.components) == pytest.approx(1)


def test_decision_study(eks):
    found, expected = eks
    known = expected["crossed"]["generalisability"]
    for study, suffix in ((found.decision, ""), (found.decision_observed, "_two_emojis_style")):
        assert study.g.value == pytest.approx(known[f"G{suffix}"])
        needed = {"0.8": study.annotators_for_g80.value, "0.9": annotators_needed(study.components, 30, 0.9)}
        assert needed == known[f"raters_needed{suffix}"]


def test_panel_stability(eks):
    found, expected = eks
    without = in_order(expected["crossed"]["leave_one_annotator_out_means"])
    for left_out, known in zip(found.stability.left_out, without, strict=True):
        assert left_out.estimates == pytest.approx(in_order(known))
        assert left_out.ranking[0] == 4
    taus = [pair["kendall_tau_b_of_system_means"] for pair in in_order(expected["annotator_pairs"])]
    assert [pair.tau for pair in found.stability.concordance] == pytest.approx(taus)
    assert found.stability.top_changes == 0


def test_length(eks):
    length, known = eks[0].length, eks[1]["length"]
    assert length.mean_lengths == pytest.approx(in_order(known["mean_length"]))
    assert (length.trend.r2, length.trend.spearman) == pytest.approx(
        (known["system_level_r2"], known["system_level_spearman"])
    )
    assert [slope.value for slope in length.annotator_slopes] == pytest.approx(
        in_order(known["ols_slope_per_annotator"])
    )


def test_the_table_built_from_two_emojis_of_difference(shared_data):
    from annotation.stats.icc import intraclass

    frame = pd.read_csv(shared_data / "ratings" / "two_emojis" / "constructed_ratings.csv")
    found = audit(from_frame(frame))
    forms = intraclass(frame["item"] + frame["system"], frame["annotator"], frame["rating"]).forms
    figures = found.test_over_annotators.f, forms["icc_2_1"].value, forms["icc_2_k"].value
    assert (*figures, found.decision_observed.g.value) == pytest.approx((0.5852, 0.1151, 0.2808, 0.3357), abs=5e-5)
    assert (found.test_over_annotators.df, found.decision_observed.annotators_for_g80.value) == (
        pytest.approx((7, 14)),
        27,
    )
    assert (found.decision.g.value, found.decision.annotators_for_g80.value) == (0, None)
    assert found.decision_observed.more_items_cannot_help
    assert found.comparison.winner is None
    assert set(found.comparison.letters) == {("a",)}


@pytest.mark.parametrize("criterion", ["informativeness", "naturalness", "quality"])
def test_a_crowd_design_is_close_to_lme4(shared_data, criterion):
    folder = shared_data / "ratings" / "rankme_e2e"
    expected = json.loads((folder / "expected.json").read_text())[criterion]
    found = audit(from_frame(pd.read_csv(folder / "ratings.csv").query("criterion == @criterion")))
    assert (found.design.ratings, found.design.estimator, found.anova) == (914, "moments", ())
    assert by_system(found, "mean") == pytest.approx(in_order(expected["system_means"]))
    reml = expected["variance_components"]["reml"]
    for component in found.components:
        # Few annotators rated two outputs of an item, so the split between these two terms is poorly determined.
        tolerance = 0.09 if component.term in ("residual", "item_annotator") else 0.03
        assert component.variance == pytest.approx(reml[r_name(component.term)], abs=tolerance * sum(reml.values()))
    assert (found.comparison.verdict.p < 0.05) == (criterion == "informativeness")
    assert_plain_and_explained(found)
