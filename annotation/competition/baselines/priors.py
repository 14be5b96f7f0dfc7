"""What the training gold says of a target, whatever the text."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from random import Random
from statistics import fmean
from typing import Any

from annotation.competition.baselines.words import WORD
from annotation.competition.targets import Example, Target
from annotation.questions.types.span_styles import Span, as_positions, from_positions

AGE_CLASSES = (1947, 1963, 1975, 1985, 1994)
LAST_YEARS = (1955, 1969, 1980, 1989)
"""Where each of PAN's age classes but the youngest ends."""
ONE_CLASS_KINDS = ("choice", "ranking", "year")


def text_of(example: Example, target: Target) -> str:
    return example.get(target.field) or ""


class Prior:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.gold: dict[int, Any] = {}
        """By place in the training set, for the examples that have gold. A year is given as its age class."""
        self.characters = self.marked = 0

    def add(self, place: int, example: Example) -> None:
        if (value := example.get(self.target.name)) is None:
            return
        self.gold[place] = AGE_CLASSES[bisect_left(LAST_YEARS, value)] if self.target.kind == "year" else value
        if self.target.kind == "spans":
            text = text_of(example, self.target)
            self.characters += len(text)
            self.marked += len(as_positions(value, text))

    @cached_property
    def values(self) -> list[Any]:
        return list(self.gold.values())

    @cached_property
    def counts(self) -> dict[Any, int]:
        """Every class, the commonest first and otherwise in the task's order."""
        counts: Counter[Any] = Counter(
            dict.fromkeys(AGE_CLASSES if self.target.kind == "year" else self.target.labels, 0)
        )
        for value in self.values:
            counts.update(value if self.target.kind == "multi-choice" else [value])
        return dict(counts.most_common())

    @property
    def has_contrast(self) -> bool:
        """Whether the gold varies, so that a model has something to learn."""
        return any(value != self.values[0] for value in self.values)

    def decide(self, scores: Mapping[Any, float]) -> Any:
        """The prediction for these chances of classes. Ties, and classes without a chance, go by frequency."""
        if self.target.kind == "multi-choice":
            return [label for label in self.target.labels if scores.get(label, 0) > 0.5]
        ranked = sorted(self.counts, key=lambda label: -scores.get(label, -1))
        return ranked if self.target.kind == "ranking" else ranked[0]

    def majority(self, example: Example) -> Any:
        if self.target.kind == "spans":
            text = text_of(example, self.target)
            return [{"start": 0, "end": len(text)}] if text and self._share_marked > 0.5 else []
        return self._mean if self.target.kind == "number" else self.decide(self._shares)

    def draw(self, example: Example, rng: Random) -> Any:
        if not self.gold:
            return self.majority(example)
        if self.target.kind == "spans":
            found = WORD.finditer(text_of(example, self.target))
            return spans_over([word.span() for word in found if rng.random() < self._share_marked])
        if self.target.kind == "multi-choice":
            return self.decide({label: rng.random() < share for label, share in self._shares.items()})
        drawn = rng.choice(self.values)
        return drawn if self.target.kind == "number" else self.decide({drawn: 1})

    @cached_property
    def _shares(self) -> dict[Any, float]:
        return {label: count / (len(self.gold) or 1) for label, count in self.counts.items()}

    @cached_property
    def _mean(self) -> float:
        return fmean(self.values or [0])

    @property
    def _share_marked(self) -> float:
        return self.marked / (self.characters or 1)


def spans_over(stretches: list[tuple[int, int]]) -> list[Span]:
    return from_positions([position for start, end in stretches for position in range(start, end)])
