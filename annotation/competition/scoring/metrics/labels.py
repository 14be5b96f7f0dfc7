"""Precision, recall and F1 by label: for choices, multi-choices and years of birth."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil, floor
from statistics import fmean
from typing import Any

import numpy as np

from annotation.competition.scoring.metrics.base import (
    Answers,
    Scorer,
    Sums,
    Term,
    Terms,
    flattened,
    harmonic_mean,
    plain,
)
from annotation.competition.scoring.results import Confusion, LabelScore, TargetScores
from annotation.errors import InputError, quote
from annotation.i18n import gettext as _
from annotation.stats.estimate import Floats, Ints, ratio


class Labelled(Scorer):
    """Its terms are the `hits`, `predicted` and `support` of each label."""

    @cached_property
    def places(self) -> dict[Any, int]:
        return {label: place for place, label in enumerate(self.target.labels)}

    @cached_property
    def applies(self) -> Any:
        return np.array([label in self.applying for label in self.places])

    @cached_property
    def true(self) -> Ints:
        return self.coded(self.gold)

    def coded(self, labels: Sequence[Any]) -> Ints:
        try:
            return np.fromiter(map(self.places.__getitem__, labels), np.int64, len(labels))
        except KeyError as error:
            message = _("%(label)s is not a label of %(target)s.")
            raise InputError(message % {"label": quote(error.args[0]), "target": quote(self.target.name)}) from None

    def counts(self, answers: Answers, predicted: Ints, counted: Any = 1) -> Terms:
        """For answers of one label each, of which those that are not `counted` predict no label at all."""
        true, width = self.true[answers.item], len(self.places)
        return {
            "hits": Term(answers.item, answers.weight * counted * (predicted == true), true, width),
            "predicted": Term(answers.item, answers.weight * counted, predicted, width),
            "support": Term(answers.item, answers.weight, true, width),
        }

    def metrics(self, sums: Sums) -> dict[str, Floats]:
        hits, predicted, support = sums["hits"], sums["predicted"], sums["support"]
        precision, recall, f1 = np.nan_to_num(_by_label(sums))
        averaged = self.applies & (self.rules.counts_unseen_labels | (predicted + support > 0))
        return {
            "macro_f1": _average(f1, averaged),
            "micro_f1": ratio(2 * hits.sum(axis=1), (predicted + support).sum(axis=1)),
            "weighted_f1": _average(f1, support),
            "accuracy": ratio(hits.sum(axis=1), support.sum(axis=1)),
            "f1_of_means": harmonic_mean(np.array([_average(precision, support > 0), _average(recall, support > 0)])),
        }

    def details(self, terms: Terms, sums: Sums) -> TargetScores:
        rows = zip(self.places, self.applies, *(each[0] for each in _by_label(sums)), sums["support"][0], strict=True)
        labels = [
            LabelScore(str(label), plain(precision), plain(recall), plain(f1), round(support))
            for label, applies, precision, recall, f1, support in rows
            if applies
        ]
        return TargetScores(len(self.gold), labels, None)


class Choices(Labelled):
    def terms(self, answers: Answers) -> Terms:
        return self.counts(answers, self.coded(answers.values))

    def of_panel(self, answers: Sequence[Sequence[Any]]) -> Terms:
        return self.of_any_one([most_chosen(each) for each in answers])

    def details(self, terms: Terms, sums: Sums) -> TargetScores:
        width, predicted = len(self.places), terms["predicted"]
        cells = np.bincount(self.true[predicted.item] * width + predicted.column, predicted.amount, width**2)
        shown = self.applies | (sums["predicted"][0] > 0)
        counts = cells.reshape(width, width)[shown][:, shown]
        confusion = Confusion(
            [label for label, place in self.places.items() if shown[place]],
            (counts.astype(int) if (predicted.amount == 1).all() else counts).tolist(),
        )
        return replace(super().details(terms, sums), confusion=confusion)


class MultiChoices(Labelled):
    def terms(self, answers: Answers) -> Terms:
        answer, labels = flattened(answers.values)
        return self._counts(answers.item[answer], answers.weight[answer], labels)

    def of_panel(self, answers: Sequence[Sequence[Any]]) -> Terms:
        """A label that exactly half chose counts half."""
        item, votes = flattened([list(Counter(flattened(each)[1]).items()) for each in answers])
        margins = 2 * np.array([count for _label, count in votes]) - np.array([len(each) for each in answers])[item]
        return self._counts(item, (np.sign(margins) + 1) / 2, [label for label, _count in votes])

    def _counts(self, item: Ints, weight: Floats, labels: Sequence[str]) -> Terms:
        width, predicted = len(self.places), self.coded(labels)
        true_item, true_labels = flattened(self.gold)
        true = self.coded(true_labels)
        is_hit = np.isin(item * width + predicted, true_item * width + true)
        return {
            "hits": Term(item, weight * is_hit, predicted, width),
            "predicted": Term(item, weight, predicted, width),
            "support": Term(true_item, np.ones(len(true)), true, width),
        }


class Years(Labelled):
    """The labels are the years in gold."""

    @cached_property
    def places(self) -> dict[Any, int]:
        return {year: place for place, year in enumerate(sorted(set(self.gold)))}

    @cached_property
    def applies(self) -> Any:
        return np.ones(len(self.places), bool)

    def terms(self, answers: Answers) -> Terms:
        given, years, true = np.rint(answers.values), np.array(list(self.places)), np.array(self.gold)[answers.item]
        earliest, latest = age_window(true)
        credited = np.where((earliest <= given) & (given <= latest), true, given)
        place = np.searchsorted(years, credited).clip(max=len(years) - 1)
        return self.counts(answers, place, years[place] == credited)

    def of_panel(self, answers: Sequence[Sequence[Any]]) -> Terms:
        """The year nearest to the mean; halfway between two is a tie."""
        return self.of_any_one([(ceil(mean - 0.5), floor(mean + 0.5)) for mean in map(fmean, answers)])


def age_window(year: Any) -> tuple[Any, Any]:
    """The first and last year that count as right, in whole tenths so that no rounding error moves a bound."""
    tenths = np.maximum(2028 - year, 0)
    return (10 * year - tenths) // 10, (10 * year + tenths) // 10


def most_chosen(labels: Sequence[str]) -> list[str]:
    votes = Counter(labels)
    most = max(votes.values())
    return [label for label, count in votes.items() if count == most]


def _by_label(sums: Sums) -> tuple[Floats, Floats, Floats]:
    hits, predicted, support = sums["hits"], sums["predicted"], sums["support"]
    return ratio(hits, predicted), ratio(hits, support), ratio(2 * hits, predicted + support)


def _average(values: Floats, weights: Any) -> Floats:
    return ratio((values * weights).sum(axis=1), weights.sum(axis=1))
