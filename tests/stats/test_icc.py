import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.stats.icc import intraclass
from tests.stats.published import SHROUT_FLEISS, long_form

FORMS = ("icc_1_1", "icc_2_1", "icc_3_1", "icc_1_k", "icc_2_k", "icc_3_k")


def test_shrout_and_fleiss_1979():
    forms = intraclass(*long_form(SHROUT_FLEISS)).forms
    assert [round(forms[name].value, 2) for name in FORMS] == [0.17, 0.29, 0.71, 0.44, 0.62, 0.91]


@pytest.mark.parametrize("seed", range(4))
def test_values_and_f_intervals_equal_pingouin(seed, monkeypatch):
    import pingouin

    monkeypatch.setitem(pingouin.options, "round.column.CI95", None)
    rng = np.random.default_rng(seed)
    table = rng.integers(5, size=(15, 1)) + rng.integers(3, size=(1, 2 + seed)) + rng.integers(4, size=(15, 2 + seed))
    units, raters, values = long_form(table.tolist())
    expected = pingouin.intraclass_corr(pd.DataFrame({"u": units, "r": raters, "v": values}), "u", "r", "v")
    found = intraclass(units, raters, values)
    for name, value, interval in zip(FORMS, expected["ICC"], expected["CI95"], strict=True):
        classical = found.f_intervals.get(name, found.forms[name].ci95)
        assert (found.forms[name].value, *classical) == pytest.approx((value, *interval), abs=1e-8)


def test_generalized_interval_equals_a_plain_one_from_the_published_mean_squares():
    rng = np.random.default_rng(1)
    targets, judges, error = (
        square * df / rng.chisquare(df, 400_000) for square, df in [(11.24, 5), (32.49, 3), (1.02, 15)]
    )
    signal, noise = (targets - error) / 4, (judges - error) / 6 + error
    forms = intraclass(*long_form(SHROUT_FLEISS)).forms
    for name, averaged in [("icc_2_1", 1), ("icc_2_k", 4)]:
        expected = np.percentile(signal / (signal + noise / averaged), [2.5, 97.5])
        assert forms[name].ci95 == pytest.approx(expected, abs=0.005)


def test_intervals_repeat_exactly_whatever_came_before():
    first = intraclass(*long_form(SHROUT_FLEISS))
    intraclass(*long_form("12 34 55"))
    assert intraclass(*long_form(SHROUT_FLEISS)) == first


@pytest.mark.parametrize("rows", ["12", "12. .34", "33 33"])
def test_undefined_forms_have_no_classical_interval(rows):
    assert intraclass(*long_form(rows)).f_intervals == {"icc_2_1": None, "icc_2_k": None}


def test_two_way_forms_use_the_largest_complete_block_and_say_so():
    rows = [[*row, "."] for row in SHROUT_FLEISS] + [[1, ".", ".", ".", 2], [".", ".", 5, ".", "."]]
    found = intraclass(*long_form(rows))
    assert (found.block_annotators, found.block_ratings) == (4, 24)
    assert (round(found.forms["icc_2_1"].value, 2), found.forms["icc_2_1"].used, found.forms["icc_2_1"].left_out) == (
        0.29,
        6,
        2,
    )
    assert (found.forms["icc_1_1"].used, found.forms["icc_1_1"].left_out) == (7, 1)


def test_one_way_form_recovers_the_truth_from_unequal_groups():
    rng = np.random.default_rng(0)
    units = np.repeat(np.arange(6000), rng.integers(2, 8, size=6000))
    forms = intraclass(units, np.arange(len(units)), rng.normal(size=6000)[units] + rng.normal(size=len(units))).forms
    assert forms["icc_1_1"].value == pytest.approx(0.5, abs=0.02)
    assert "No two annotators" in forms["icc_2_1"].why_undefined


def test_perfect_agreement_is_one():
    for estimate in intraclass(*long_form("111 333 555")).forms.values():
        assert (estimate.value, *estimate.ci95) == pytest.approx((1, 1, 1))


def test_constant_ratings_are_undefined():
    assert {estimate.value for estimate in intraclass(*long_form("33 33 33")).forms.values()} == {None}


@given(st.lists(st.lists(st.sampled_from([1, 2, 3, "."]), min_size=3, max_size=3), max_size=5))
def test_tiny_tables_give_a_sane_figure_or_a_reason(rows):
    for estimate in intraclass(*long_form([[1, 2, "."], *rows])).forms.values():
        assert (estimate.value is None) == (estimate.why_undefined is not None)
        assert estimate.value is None or -1000 < estimate.value <= 1 + 1e-9
        assert estimate.ci95 is None or estimate.ci95[0] <= estimate.ci95[1] + 1e-9
