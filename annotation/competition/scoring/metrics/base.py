"""What the scorers share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from annotation.competition.scoring.key import Key
from annotation.competition.scoring.results import TargetScores
from annotation.competition.scoring.rules import Rules
from annotation.competition.targets import Target
from annotation.stats.estimate import Floats, Ints, ratio


class Term(NamedTuple):
    """Amounts that items add to a row of `width` sums."""

    item: Ints
    amount: Floats
    column: Ints | int = 0
    width: int = 1

    def by_group(self, group: Ints, groups: int) -> Any:
        cells = group[self.item] * self.width + self.column
        return np.bincount(cells, self.amount, groups * self.width).reshape(groups, self.width)


Terms = dict[str, Term]
Sums = dict[str, Floats]
"""For each term, replicates × its width."""


class Answers(NamedTuple):
    """Values for items. The weights of an item's values add up to 1."""

    item: Ints
    weight: Floats
    values: Sequence[Any]

    @classmethod
    def sharing(cls, by_item: Sequence[Sequence[Any]]) -> "Answers":
        item, values = flattened(by_item)
        return cls(item, 1 / np.bincount(item)[item], values)

    def term(self, amounts: Any = 1) -> Term:
        return Term(self.item, self.weight * amounts)


class Scorer(ABC):
    """Items are numbered in the order of the target's gold."""

    def __init__(self, target: Target, key: Key, rules: Rules) -> None:
        self.target, self.rules = target, rules
        self.gold = list(key.gold[target.name].values())
        self.applying = key.applying[target.name]

    @abstractmethod
    def terms(self, answers: Answers) -> Terms: ...

    @abstractmethod
    def of_panel(self, answers: Sequence[Sequence[Any]]) -> Terms:
        """Of the aggregate of each item's answers."""

    @abstractmethod
    def metrics(self, sums: Sums) -> dict[str, Floats]: ...

    def of_run(self, values: Sequence[Any]) -> Terms:
        return self.terms(Answers(np.arange(len(values)), np.ones(len(values)), values))

    def of_any_one(self, answers: Sequence[Sequence[Any]]) -> Terms:
        """What is expected of one of each item's answers, picked at random."""
        return self.terms(Answers.sharing(answers))

    def details(self, terms: Terms, sums: Sums) -> TargetScores:
        return TargetScores(len(self.gold), [], None)


def flattened(lists: Sequence[Sequence[Any]]) -> tuple[Ints, list[Any]]:
    """For every member, the number of its list; and the members."""
    return np.repeat(np.arange(len(lists)), [len(each) for each in lists]), list(chain.from_iterable(lists))


def totals(terms: Terms) -> Sums:
    return {
        name: np.bincount(np.broadcast_to(term.column, term.item.shape), term.amount, term.width)[None, :].astype(float)
        for name, term in terms.items()
    }


def mean(sums: Sums, name: str) -> Floats:
    return ratio(sums[name], sums["items"])[:, 0]


def harmonic_mean(parts: Any) -> Floats:
    """Down the first axis; 0 where a part is 0."""
    return np.nan_to_num(len(parts) / ratio(np.ones_like(parts), parts).sum(axis=0))


def plain(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None
