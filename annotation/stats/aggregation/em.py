"""The parts of expectation-maximisation that the models share."""

from collections.abc import Callable

import numpy as np

from annotation.stats.estimate import Floats

MOST_STEPS = 100
TOLERANCE = 1e-4
PRIOR_SKILL = 0.8
PRIOR_ANSWERS = 10
PANEL_ANSWERS = 20


def settle(step: Callable[[Floats], Floats], counts: Floats) -> Floats:
    """Repeat a step from expected counts to expected counts, until it moves a negligible share of them."""
    for _ in range(MOST_STEPS):
        previous, counts = counts, step(counts)
        if np.abs(counts - previous).sum() <= TOLERANCE * counts.sum():
            break
    return counts


def skill(successes: Floats, answers: Floats) -> Floats:
    """Each annotator's rate of success, drawn towards the panel's, which is drawn towards PRIOR_SKILL."""
    panel = (successes.sum() + PRIOR_ANSWERS * PRIOR_SKILL) / (answers.sum() + PRIOR_ANSWERS)
    return (successes + PANEL_ANSWERS * panel) / (answers + PANEL_ANSWERS)
