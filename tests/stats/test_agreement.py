import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotation.stats import alpha as alpha_module
from annotation.stats import bootstrap
from annotation.stats.alpha import alpha
from annotation.stats.kappa import kappa_family
from annotation.stats.tally import Tally
from tests.stats.published import FLEISS, KRIPPENDORFF, long_form

LEVELS = ("nominal", "ordinal", "interval", "ratio")


def tally_of(rows):
    units, _raters, values = long_form(rows)
    return Tally.of(units, values)


def simulated(items, raters=3, labels=3, accuracy=0.6, seed=1):
    rng = np.random.default_rng(seed)
    truth = rng.integers(labels, size=(items, 1))
    return np.where(rng.random((items, raters)) < accuracy, truth, rng.integers(labels, size=(items, raters)))


def test_fleiss_1971():
    assert round(kappa_family(tally_of(FLEISS))["fleiss_kappa"].value, 3) == 0.430


@pytest.mark.parametrize("package_cells", [10**6, 0])
def test_krippendorff_2011(monkeypatch, package_cells):
    monkeypatch.setattr(alpha_module, "MOST_PACKAGE_CELLS", package_cells)
    found = alpha(tally_of(KRIPPENDORFF), *LEVELS)
    assert [round(found[level].value, 3) for level in LEVELS] == [0.743, 0.815, 0.849, 0.797]
    assert (found["nominal"].used, found["nominal"].left_out) == (11, 1)


def test_unequal_numbers_of_answers_match_irrcac():
    found = kappa_family(tally_of(KRIPPENDORFF))
    assert [each.value for each in found.values()] == pytest.approx([0.818181818, 0.761169275, 0.775444068])


def test_items_with_fewer_answers_are_not_dropped():
    tally = tally_of("111 111 000 000 10 10 01")
    assert round(alpha(tally, "nominal")["nominal"].value, 3) == 0.370
    kappa = kappa_family(tally)["fleiss_kappa"]
    assert (kappa.used, kappa.value) == (7, pytest.approx(1 / 7))


def test_no_shared_item_is_undefined():
    tally = tally_of("1. .0 1.")
    for estimate in (*kappa_family(tally).values(), *alpha(tally, *LEVELS).values()):
        assert (estimate.value, estimate.ci95, estimate.left_out) == (None, None, 3)
        assert "two annotators" in estimate.why_undefined


def test_one_label_is_undefined_beside_the_raw_agreement():
    tally = tally_of("111 11 111 0")
    found = kappa_family(tally)
    assert found.pop("observed_agreement").value == 1
    for estimate in (*found.values(), *alpha(tally, *LEVELS).values()):
        assert estimate.value is None
        assert "same" in estimate.why_undefined


def test_one_item_has_no_interval():
    assert kappa_family(tally_of("110"))["observed_agreement"].ci95 is None


@given(st.lists(st.lists(st.sampled_from([0, 1, 2, 7, "."]), min_size=4, max_size=4), min_size=2, max_size=12))
def test_alpha_from_sums_equals_the_package(rows):
    paired = [row for row in rows if row.count(".") <= 2]
    assume(len({value for row in paired for value in row} - {"."}) > 1)
    matrix = np.array([[np.nan if value == "." else value for value in row] for row in rows], dtype=float).T
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alpha_module, "MOST_PACKAGE_CELLS", 0)
        patch.setattr(bootstrap, "REPLICATES", 5)
        found = alpha(tally_of(rows), *LEVELS)
    for level in LEVELS:
        assert found[level].value == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=level), abs=1e-9)


@given(st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), min_size=2, max_size=20))
def test_kappa_equals_statsmodels(rows):
    assume(len(np.unique(rows)) > 1)
    expected = fleiss_kappa(aggregate_raters(rows)[0])
    assert kappa_family(tally_of(rows))["fleiss_kappa"].value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("most_patterns", [2500, 400])
def test_interval_matches_a_plain_bootstrap_over_rows(monkeypatch, most_patterns):
    monkeypatch.setattr(bootstrap, "MOST_PATTERNS", most_patterns)
    table = simulated(1200, raters=5, labels=9)
    counts = aggregate_raters(table)[0]
    assert len(np.unique(counts, axis=0)) > 400
    rng = np.random.default_rng(2)
    plain = np.percentile([fleiss_kappa(rng.choice(counts, len(counts))) for _ in range(2000)], [2.5, 97.5])
    assert kappa_family(tally_of(table.tolist()))["fleiss_kappa"].ci95 == pytest.approx(plain, abs=0.003)


def test_intervals_cover_the_true_kappa():
    # Two answers agree beyond chance only when both are accurate, so kappa is the square of the accuracy.
    intervals = [kappa_family(tally_of(simulated(200, seed=seed).tolist()))["fleiss_kappa"].ci95 for seed in range(200)]
    assert 0.91 <= np.mean([low <= 0.36 <= high for low, high in intervals]) <= 0.99


def test_the_order_of_the_rows_changes_nothing():
    rows = simulated(80).tolist()
    forwards, backwards = (alpha(tally_of(each), "ordinal")["ordinal"] for each in (rows, rows[::-1]))
    assert (forwards.value, *forwards.ci95) == pytest.approx((backwards.value, *backwards.ci95), abs=1e-12)


def test_outputs_of_one_item_are_resampled_together():
    units, _raters, values = long_form(np.repeat(simulated(40), 8, axis=0).tolist())
    together = kappa_family(Tally.of(units, values, [unit // 8 for unit in units]))["fleiss_kappa"].ci95
    apart = kappa_family(Tally.of(units, values))["fleiss_kappa"].ci95
    assert np.ptp(together) == pytest.approx(8**0.5 * np.ptp(apart), rel=0.15)
