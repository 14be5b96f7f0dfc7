"""Spans, by their characters and as wholes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from annotation.competition.scoring.metrics.base import Answers, Scorer, Sums, Terms, mean
from annotation.stats import characters
from annotation.stats.estimate import Floats, ratio

Ranges = list[tuple[int, int]]


class Spans(Scorer):
    @cached_property
    def true(self) -> list[Ranges]:
        return [self._ranges(spans, joined=self.rules.joins_spans) for spans in self.gold]

    def terms(self, answers: Answers) -> Terms:
        pairs = [
            (self.true[item], self._ranges(spans, joined=self.rules.joins_spans))
            for item, spans in zip(answers.item.tolist(), answers.values, strict=True)
        ]
        return {
            "items": answers.term(),
            "char_f1": answers.term(np.array([_character_f1(*pair) for pair in pairs])),
            "hits": answers.term(_matched(pairs)),
            "spans": answers.term(np.array([len(true) + len(given) for true, given in pairs])),
        }

    def of_panel(self, answers: Sequence[Sequence[Any]]) -> Terms:
        unions = (self._ranges([span for spans in each for span in spans], joined=True) for each in answers)
        return self.of_run([[{"start": start, "end": end} for start, end in union] for union in unions])

    def metrics(self, sums: Sums) -> dict[str, Floats]:
        return {"char_f1": mean(sums, "char_f1"), "iou_f1": ratio(2 * sums["hits"], sums["spans"])[:, 0]}

    @staticmethod
    def _ranges(spans: Sequence[dict[str, Any]], *, joined: bool) -> Ranges:
        ranges = sorted({(span["start"], span["end"]) for span in spans})
        return characters.to_ranges(characters.from_ranges(ranges)) if joined else ranges


def _character_f1(true: Ranges, given: Ranges) -> float:
    first, second = characters.from_ranges(true), characters.from_ranges(given)
    return 2 * (first & second).bit_count() / (first.bit_count() + second.bit_count()) if first or second else 1


def _matched(pairs: Sequence[tuple[Ranges, Ranges]]) -> Any:
    """For each pair, the most spans that can be matched one to one with an IOU of at least a half."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    columns: list[int] = []
    ends, owners, offset = [0], [], 0
    for number, (true, given) in enumerate(pairs):
        for start, end in true:
            columns += (
                offset + place
                for place, (first, last) in enumerate(given)
                if 2 * (min(end, last) - max(start, first)) >= max(end, last) - min(start, first)
            )
            ends.append(len(columns))
            owners.append(number)
        offset += len(given)
    if not columns:
        return np.zeros(len(pairs))
    graph = csr_array((np.ones(len(columns)), columns, ends), shape=(len(owners), offset))
    return np.bincount(owners, maximum_bipartite_matching(graph, perm_type="column") >= 0, len(pairs))
