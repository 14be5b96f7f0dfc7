import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.questions.definition import Definition
from annotation.stats.aggregation import dawid_skene as dawid_skene_module
from annotation.stats.aggregation import em
from annotation.stats.aggregation.dawid_skene import PRIOR_UNITS, SMOOTHING, dawid_skene
from annotation.stats.aggregation.mace import PRIOR_GUESSES, mace
from tests.stats.published import FLEISS, KRIPPENDORFF, long_form

DEFAULT_CONFIDENCE = Definition.model_fields["confidence"].default

both_models = pytest.mark.parametrize("model", [dawid_skene, mace])
tables = st.lists(st.lists(st.sampled_from([0, 1, 2, "."]), min_size=4, max_size=4), max_size=8)


def dense(*columns):
    return [np.unique(column, return_inverse=True)[1] for column in columns]


def answers_of(rows):
    return dense(*long_form(rows))


def simulated(seed, items, accuracies, shares):
    """Everyone answers everything, and errs evenly. Returns the answers and the truth."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), size=items, p=shares)
    unit, annotator = np.divmod(np.arange(items * len(accuracies)), len(accuracies))
    errs = rng.random(len(unit)) > np.array(accuracies)[annotator]
    label = (truth[unit] + errs * rng.integers(1, len(shares), size=len(unit))) % len(shares)
    names, label = np.unique(label, return_inverse=True)
    return (unit, annotator, label), np.where(np.isin(truth, names), np.searchsorted(names, truth), -2)


def reference(folder):
    table, truth = pd.read_csv(folder / "labels.csv"), pd.read_csv(folder / "truth.csv").sort_values("item")
    answers = dense(table["item"], table["annotator"], table["label"])
    return answers, np.searchsorted(np.unique(table["label"]), truth["truth"])


def accuracy(label, truth):
    return np.mean((label == truth) + (label == -1) / 2)


def votes_of(unit, label):
    votes = np.zeros((unit.max() + 1, label.max() + 1))
    np.add.at(votes, (unit, label), 1)
    return votes


def majority(unit, label):
    votes = votes_of(unit, label)
    return np.where((votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1, votes.argmax(axis=1), -1)


@pytest.mark.parametrize(
    ("name", "model", "published"),
    [
        ("snow_rte", dawid_skene, 0.9275),
        ("snow_rte", mace, 0.9263),
        ("bluebirds", dawid_skene, 0.889),
        ("bluebirds", mace, 0.861),
        ("snow_wsd", dawid_skene, 0.994),
        ("snow_wsd", mace, 0.994),
    ],
)
def test_accuracy_on_public_data(shared_data, name, model, published):
    answers, truth = reference(shared_data / "labels" / name)
    assert np.mean(model(*answers).label == truth) >= published - 0.01


def assert_close_to_the_majority(fit, unit, label):
    voted, votes = majority(unit, label), np.sort(votes_of(unit, label))
    assert np.mean((fit.label == voted)[voted >= 0]) >= 0.9
    assert (fit.label == voted)[votes[:, -1] - votes[:, -2] >= 3].all()
    assert fit.confidence[votes[:, -2] == 0].min() > 0.5


@both_models
def test_a_real_sparse_crowd_stays_close_to_the_majority(shared_data, model):
    table = pd.read_json(shared_data / "spans" / "toxic_spans" / "annotations.jsonl", lines=True)
    unit, _, label = answers = dense(table["item"], table["annotator"], table["label"])
    assert_close_to_the_majority(model(*answers), unit, label)


@both_models
def test_one_of_three_who_rarely_agree_does_not_become_the_truth(shared_data, model):
    table = pd.read_csv(shared_data / "ratings" / "eks_mucsum" / "ratings.csv")
    unit, _, label = answers = dense(table["item"] + table["system"], table["annotator"], table["rating"])
    assert_close_to_the_majority(model(*answers), unit, label)


def sparse_crowd(seed):
    """Skewed labels and weak annotators with about three answers each, in pools that lean their own way."""
    rng = np.random.default_rng(seed)
    truth, pool = rng.random(2500) < 0.65, rng.choice(3, size=2500, p=[0.6, 0.25, 0.15])
    overlap = np.array([3, 3, 7])[pool]
    unit = np.repeat(np.arange(2500), overlap)
    members = np.bincount(pool[unit]) // 3
    annotator = np.concatenate(
        [3 * rng.choice(members[p], size, replace=False) + p for p, size in zip(pool, overlap, strict=True)]
    )
    skill = rng.normal(0.65, 0.08, annotator.max() + 1)[annotator]
    leaning = rng.normal(np.array([0.2, 0.1, -0.1])[np.arange(annotator.max() + 1) % 3], 0.2)[annotator]
    return dense(unit, annotator, rng.random(len(unit)) < np.where(truth[unit], skill, 1 - skill) + leaning), truth


@both_models
@pytest.mark.parametrize("seed", range(3))
def test_a_simulated_sparse_crowd_is_no_worse_than_majority_vote(model, seed):
    (unit, annotator, label), truth = sparse_crowd(seed)
    fit = model(unit, annotator, label)
    assert accuracy(fit.label, truth) > accuracy(majority(unit, label), truth) - 0.01
    assert_close_to_the_majority(fit, unit, label)


@both_models
def test_a_rare_label_stays_rare_in_a_large_study(model):
    answers, truth = simulated(0, 5000, [0.9] * 3, [0.95, 0.05])
    assert accuracy(model(*answers).label, truth) >= accuracy(majority(answers[0], answers[2]), truth)


def plain_em(answers, model):
    """The posterior of every label, from full tables and without patterns."""
    unit, annotator, label = answers
    labels = label.max() + 1
    said = np.zeros((unit.max() + 1, annotator.max() + 1, labels))
    said[unit, annotator, label] = 1
    compared = said * (said.sum(axis=(1, 2), keepdims=True) > 1)
    posterior = said.sum(axis=1) / said.sum(axis=(1, 2))[:, None]
    shares, eye, known_if_right = posterior.mean(axis=0), np.eye(labels), 1
    leads = posterior == posterior.max(axis=1, keepdims=True)
    agreed = np.einsum("uk,uak->a", leads / leads.sum(axis=1, keepdims=True), compared)
    total = compared.sum(axis=(0, 2))
    lucky = (compared.sum(axis=(0, 1)) ** 2).sum() / total.sum() if model is mace else 0
    panel = (agreed.sum() - lucky + em.PRIOR_ANSWERS * em.PRIOR_SKILL) / (total.sum() - lucky + em.PRIOR_ANSWERS)
    for _ in range(500):
        counts = np.einsum("uk,ual->akl", posterior, compared)
        right = np.einsum("akk->ak", counts)
        if model is dawid_skene:
            imagined = SMOOTHING * labels * len(said) / len(unit)
            rate, usual = em.skill(right.sum(axis=1), total, panel), em.skill(agreed, total, panel)[:, None, None]
            confusion = counts + imagined * (usual * eye + (1 - usual) * (1 - eye) / (labels - 1))
            confusion /= confusion.sum(axis=2, keepdims=True)
            prior = posterior[compared.any(axis=(1, 2))].sum(axis=0) + PRIOR_UNITS + len(total)
        else:
            known = right * known_if_right
            rate = em.skill(known.sum(axis=1), total, panel)[:, None, None]
            guesses = counts.sum(axis=1) - known + PRIOR_GUESSES * shares
            confusion = rate * eye + (1 - rate) * (guesses / guesses.sum(axis=1, keepdims=True))[:, None, :]
            known_if_right, prior = rate[:, 0] / np.einsum("akk->ak", confusion), shares
        posterior = prior * np.exp(np.einsum("ual,akl->uk", said, np.log(confusion)))
        posterior /= posterior.sum(axis=1, keepdims=True)
    return posterior, rate.ravel()


@both_models
@pytest.mark.parametrize("rows", [FLEISS, KRIPPENDORFF], ids=["complete", "with holes"])
def test_equals_a_plain_implementation(model, rows, monkeypatch):
    monkeypatch.setattr(em, "TOLERANCE", 1e-12)
    answers = answers_of(rows)
    fit, (posterior, competence) = model(*answers), plain_em(answers, model)
    assert fit.label.tolist() == posterior.argmax(axis=1).tolist()
    assert fit.confidence == pytest.approx(posterior.max(axis=1), abs=1e-6)
    assert fit.competence == pytest.approx(competence, abs=1e-6)


@both_models
@given(rows=tables, seed=st.integers(0, 100))
def test_order_and_numbering_do_not_matter(model, rows, seed):
    answers, rng = answers_of([[0, ".", ".", "."], *rows]), np.random.default_rng(seed)
    units, annotators, labels = names = [rng.permutation(column.max() + 1) for column in answers]
    order = rng.permutation(len(answers[0]))
    fit, other = model(*answers), model(*(name[column[order]] for name, column in zip(names, answers, strict=True)))
    assert other.label[units].tolist() == np.where(fit.label < 0, -1, labels[fit.label]).tolist()
    assert other.confidence[units] == pytest.approx(fit.confidence)
    assert other.competence[annotators] == pytest.approx(fit.competence)


@both_models
@given(rows=tables)
def test_unanimous_units_keep_their_label_and_chances_are_chances(model, rows):
    unit, _, label = answers = answers_of([[0, ".", ".", "."], *rows])
    fit, given_to = model(*answers), pd.Series(label).groupby(unit)
    assert (fit.label == given_to.first())[given_to.nunique() == 1].all()
    assert all(0 < chance <= 1 for chance in (*fit.confidence, *fit.competence))


@both_models
@pytest.mark.parametrize(
    ("rows", "labels"),
    [("0", [0]), ("000 00.", [0, 0]), ("0 0 0 0 0 0 0 1", [0] * 7 + [1]), ("01", [-1]), ("00 11 01", [0, 1, -1])],
    ids=["one answer", "one label", "one annotator", "a tie", "a tie among others"],
)
def test_smallest_studies(model, rows, labels):
    assert model(*answers_of(rows)).label.tolist() == labels


@both_models
def test_lone_answers_say_nothing_about_competence(model):
    assert model(*answers_of("0 1 1 0 1")).competence == pytest.approx([em.PRIOR_SKILL])


@both_models
@pytest.mark.parametrize(
    "study",
    [
        (20, [0.8] * 3, [0.5, 0.5]),
        (200, [0.75] * 3, [0.5, 0.5]),
        (40, [0.5] * 6, [1 / 15] * 15),
        (100, [0.9] * 3, [0.95, 0.05]),
    ],
)
def test_small_studies_are_no_worse_than_majority_vote(model, study):
    gains = []
    for answers, truth in (simulated(seed, *study) for seed in range(20)):
        voted = majority(answers[0], answers[2])
        gains += [*((model(*answers).label == truth) * 1 - (voted == truth))[voted >= 0]]
    assert np.mean(gains) > -0.015


def test_competence_recovers_the_truth():
    accuracies = np.array([0.95, 0.85, 0.7, 0.55, 0.25])
    answers, _ = simulated(0, 5000, accuracies, [0.25] * 4)
    assert dawid_skene(*answers).competence == pytest.approx(accuracies, abs=0.02)
    assert mace(*answers).competence == pytest.approx((accuracies - 0.25) / 0.75, abs=0.06)


def test_matrices_too_large_to_hold_take_the_form_of_mace(monkeypatch):
    monkeypatch.setattr(dawid_skene_module, "MOST_CELLS", 10)
    answers = answers_of(FLEISS)
    assert dawid_skene(*answers).confidence == pytest.approx(mace(*answers).confidence)


@both_models
def test_a_thousand_labels_need_little_memory(model):
    (unit, seat, label), truth = simulated(0, 10_000, [0.8] * 3, [0.001] * 1000)
    tracemalloc.start()
    fit = model(unit, unit % 1000 * 3 + seat, label)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert np.mean(fit.label == truth) >= np.mean(majority(unit, label) == truth)


def replay(answers, seed):
    """The answers that adaptive overlap collects, when each item's answers arrive in a seeded order."""
    unit = answers[0]
    arrival = pd.Series(np.random.default_rng(seed).random(len(unit))).groupby(unit).rank().to_numpy()
    most = np.bincount(unit)
    asked = np.full(len(most), 3)
    while True:
        collected = dense(*(column[arrival <= asked[unit]] for column in answers))
        unsure = (dawid_skene(*collected).confidence < DEFAULT_CONFIDENCE) & (asked < most)
        if not unsure.any():
            return collected
        asked += unsure


@pytest.mark.parametrize("name", ["snow_rte", "bluebirds"])
def test_adaptive_overlap_matches_majority_vote_from_55_percent_of_the_answers(shared_data, name):
    answers, truth = reference(shared_data / "labels" / name)
    replays = [replay(answers, seed) for seed in range(20)]
    reached = np.mean([accuracy(dawid_skene(*collected).label, truth) for collected in replays])
    assert reached >= accuracy(majority(answers[0], answers[2]), truth)
    assert np.mean([len(collected[0]) for collected in replays]) <= 0.55 * len(answers[0])


def test_split_items_stay_open_and_agreed_ones_stop():
    confident = dawid_skene(*answers_of("000 111 " * 10 + "001 010 100 01. 1..")).confidence >= DEFAULT_CONFIDENCE
    assert confident.tolist() == [True] * 20 + [False] * 5
