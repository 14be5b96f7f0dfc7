"""Dawid-Skene: a confusion matrix for each annotator."""

import numpy as np
from scipy import sparse

from annotation.stats.aggregation.em import panel_skill, settle, skill
from annotation.stats.aggregation.fit import Fit
from annotation.stats.aggregation.mace import know_or_guess
from annotation.stats.aggregation.patterns import Patterns
from annotation.stats.estimate import Floats, Ints

SMOOTHING = 70
PRIOR_UNITS = 50
MOST_CELLS = 4_000_000
"""Bounds the tables of patterns × labels and votes × labels, the second counted twice as more copies of it are held.
Past this size the matrices take MACE's form, which needs neither."""


def dawid_skene(unit: Ints, annotator: Ints, label: Ints) -> Fit:
    """P(truth k | answers) ∝ p_k · Π π_a(l | k) over each annotator a and their answer l (Dawid and Skene 1979).

    Fitted by EM from the vote shares. With K labels and m answers to the average unit, each row of π_a gets
    SMOOTHING · K / m imagined answers, because few answers let a matrix confirm its own votes. They are right as often
    as the annotator agrees with the majority, and otherwise spread evenly. Each p_k gets PRIOR_UNITS imagined units and
    one more per annotator, because a sparse crowd cannot tell a rare label from unreliable votes for it.
    """
    patterns = Patterns.of(unit, annotator, label)
    labels = len(patterns.shares)
    if labels > 1 and (len(patterns.weight) + 2 * len(patterns.vote_label)) * labels <= MOST_CELLS:
        posterior = _full_matrices(patterns, SMOOTHING * labels * len(patterns.of_unit) / len(label))
    else:
        posterior = know_or_guess(patterns)[0]
    return Fit.of(patterns, posterior, _accuracy(patterns, posterior))


def _accuracy(patterns: Patterns, chance: Floats) -> Floats:
    """Per annotator, if each candidate is the truth with the given chance."""
    right, answers = patterns.by_annotator(patterns.expected(chance)), patterns.by_annotator(patterns.given())
    return skill(right, answers, panel_skill(patterns))


def _full_matrices(patterns: Patterns, imagined: float) -> Floats:
    """Each candidate's posterior. Counts and confusions are tables of votes × true labels."""
    annotator, labels = patterns.vote_annotator, len(patterns.shares)
    candidates = patterns.candidate_pattern, patterns.candidate_label
    votes = _grouping(patterns.candidate_pattern) @ patterns.support
    # A last row counts each unit once, so that units with many answers do not set the prior.
    weighted = sparse.hstack([sparse.diags_array(patterns.weight) @ votes, patterns.weight[:, None]], format="csr").T
    by_annotator = _grouping(annotator)
    # Held fixed: taken from the posterior, it would discredit whoever is overruled and so overrule them further.
    accuracy = _accuracy(patterns, patterns.majority())[annotator, None]
    usual = np.where(patterns.vote_label[:, None] == np.arange(labels), accuracy, (1 - accuracy) / (labels - 1))
    imagined_units = PRIOR_UNITS + by_annotator.shape[0]

    def infer(expected: Floats) -> Floats:
        counts, units = expected[:-1], expected[-1]
        confusion = (counts + imagined * usual) / (by_annotator @ counts + imagined)[annotator]
        # Labels × patterns and in place, because sums along a short last axis are slow and the table is large.
        joint = np.ascontiguousarray((votes @ np.log(confusion)).T)
        joint += np.log(units + imagined_units)[:, None]
        joint -= joint.max(axis=0)
        np.exp(joint, out=joint)
        joint /= joint.sum(axis=0)
        return joint.T

    start = (weighted @ sparse.csr_array((patterns.vote_shares(), candidates))).toarray()
    return infer(settle(lambda counts: weighted @ infer(counts), start))[candidates]


def _grouping(group: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))))
