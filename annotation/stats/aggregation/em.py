"""The parts of expectation-maximisation that the models share."""

from collections.abc import Callable

import numpy as np

from annotation.stats.aggregation.patterns import Patterns
from annotation.stats.estimate import Floats

MOST_STEPS = 100
TOLERANCE = 1e-4
PRIOR_SKILL = 0.8
PRIOR_ANSWERS = 10
PANEL_ANSWERS = 30


def settle(step: Callable[[Floats], Floats], counts: Floats) -> Floats:
    """Repeat a step from expected counts to expected counts, until it moves a negligible share of them."""
    for _ in range(MOST_STEPS):
        previous, counts = counts, step(counts)
        if np.abs(counts - previous).sum() <= TOLERANCE * counts.sum():
            break
    return counts


def panel_skill(patterns: Patterns, chance: float = 0) -> float:
    """How often an answer is right beyond `chance`, if the majority is the truth. Drawn towards PRIOR_SKILL.

    EM must not move this. Where agreement is low, it would find that nobody knows anything and ignore the votes.
    """
    right, answers = patterns.expected(patterns.majority()).sum(), patterns.given().sum()
    return float((right - chance * answers + PRIOR_ANSWERS * PRIOR_SKILL) / ((1 - chance) * answers + PRIOR_ANSWERS))


def skill(successes: Floats, answers: Floats, panel: float) -> Floats:
    """Each annotator's rate of success, drawn towards the panel's."""
    return (successes + PANEL_ANSWERS * panel) / (answers + PANEL_ANSWERS)
