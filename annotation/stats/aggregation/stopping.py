"""When an item has answers enough."""

from annotation.stats.aggregation.dawid_skene import dawid_skene
from annotation.stats.estimate import Floats, Ints

DEFAULT_CONFIDENCE = 0.965
"""Chosen by replaying public data: lower loses accuracy on bluebirds, higher saves too few answers on RTE."""


def stopping_confidence(unit: Ints, annotator: Ints, label: Ints) -> Floats:
    """Per unit: the Dawid-Skene posterior of its best label, given all answers so far."""
    return dawid_skene(unit, annotator, label).confidence
