"""What a model of the annotators concludes."""

from dataclasses import dataclass

import numpy as np

from annotation.stats.aggregation.patterns import Patterns
from annotation.stats.estimate import Floats, Ints

ROUNDING = 1e-9


@dataclass(frozen=True)
class Fit:
    label: Ints
    """Per unit: the most probable of the labels it was given, or -1 where the top two are equal to rounding."""
    confidence: Floats
    """Per unit: that label's posterior among all labels, also those that nobody gave the unit."""
    competence: Floats
    """Per annotator, 0 to 1: the estimated accuracy in Dawid-Skene, the chance of not guessing in MACE."""

    @classmethod
    def of(cls, patterns: Patterns, posterior: Floats, competence: Floats) -> "Fit":
        """From each candidate's posterior."""
        confidence = patterns.largest(posterior)
        leads = posterior >= confidence[patterns.candidate_pattern] * (1 - ROUNDING)
        leaders = patterns.by_pattern(leads.astype(float))
        label = np.where(leaders == 1, patterns.by_pattern(leads * patterns.candidate_label.astype(float)), -1)
        return cls(label.astype(np.int64)[patterns.of_unit], confidence[patterns.of_unit], competence)
