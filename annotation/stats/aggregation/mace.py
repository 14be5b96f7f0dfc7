"""MACE: each answer is either the truth or a guess."""

import numpy as np

from annotation.stats.aggregation.em import panel_skill, settle, skill
from annotation.stats.aggregation.fit import Fit
from annotation.stats.aggregation.patterns import Patterns
from annotation.stats.estimate import Floats, Ints

PRIOR_GUESSES = 5


def mace(unit: Ints, annotator: Ints, label: Ints) -> Fit:
    """P(annotator a says l | truth k) = θ_a·[l = k] + (1 − θ_a)·ξ_a(l), after Hovy et al. (2013).

    Fitted by EM from the vote shares. The guesses ξ_a are drawn towards the labels' overall shares. Those
    shares are also the prior of the truth: the paper's uniform one lets one vote for a rare label outweigh two others.
    """
    patterns = Patterns.of(unit, annotator, label)
    return Fit.of(patterns, *know_or_guess(patterns))


def know_or_guess(patterns: Patterns) -> tuple[Floats, Floats]:
    """Each candidate's posterior and each annotator's θ.

    A vote multiplies the odds of the label it names by 1 + θ / ((1 − θ)·ξ) and treats all other labels alike, so
    the labels that nobody gave a unit need only one term between them.
    """
    annotator, pattern = patterns.vote_annotator, patterns.candidate_pattern
    given = patterns.given()
    answers = patterns.by_annotator(given)
    usual_guess = patterns.shares[patterns.vote_label]
    compared_shares = np.bincount(patterns.vote_label, given) / max(given.sum(), 1)
    panel = panel_skill(patterns, chance=float(compared_shares @ compared_shares))
    prior = patterns.shares[patterns.candidate_label]
    prior_of_others = np.maximum(1 - patterns.by_pattern(prior), 0)

    def infer(known: Floats) -> tuple[Floats, Floats, Floats]:
        known_by = patterns.by_annotator(known)
        knows = skill(known_by, answers, panel)
        guess = (given - known + PRIOR_GUESSES * usual_guess) / (answers - known_by + PRIOR_GUESSES)[annotator]
        odds = (knows / (1 - knows))[annotator] / guess
        evidence = patterns.support @ np.log1p(odds)
        scale = patterns.largest(evidence)
        joint = prior * np.exp(evidence - scale[pattern])
        total = patterns.by_pattern(joint) + prior_of_others * np.exp(-scale)
        return joint / total[pattern], knows, odds / (1 + odds)

    def step(known: Floats) -> Floats:
        posterior, _, known_if_right = infer(known)
        return patterns.expected(posterior) * known_if_right

    return infer(settle(step, patterns.expected(patterns.vote_shares())))[:2]
