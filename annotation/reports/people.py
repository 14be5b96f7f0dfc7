"""How each annotator answers, and how well they agree with each other."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from annotation.i18n import gettext as _
from annotation.questions.base import Findings, Outcome, Question
from annotation.questions.given import Given
from annotation.reports.answer_table import AnswerTable
from annotation.reports.item_lists import ItemLists, split_by
from annotation.reports.measures import measure_label
from annotation.reports.settling import known_truth
from annotation.stats.comparison import Comparison
from annotation.stats.estimate import Floats, ratio
from annotation.stats.panel import numbered, spreads, sums

MOST_IN_HEAT_MAP, FEWEST_SHARED, MOST_HABITS = 200, 5, 11
FEWEST_TIMED, RUSHING_SHARE = 10, 1 / 3
FEWEST_FOR_HABIT, ONE_ANSWER_SHARE, ONE_ANSWER_LEAD = 15, 0.95, 0.25
DISSENT = 0.5


def plain(values: Any) -> list[Any]:
    """For JSON, which has no NaN."""
    return [None if value != value else value for value in np.asarray(values).tolist()]


def timings(table: AnswerTable) -> tuple[Floats, Any, float | None]:
    """Each annotator's median seconds per item, whether they rush, and the median of those medians."""
    grouped = pd.Series(table.seconds).groupby(table.annotator)
    medians, enough = grouped.median().to_numpy(), grouped.count().to_numpy() >= FEWEST_TIMED
    # The upper median, so that one of only two people can stand out.
    usual = float(np.sort(medians[enough])[enough.sum() // 2]) if enough.any() else None
    return medians, enough & (medians < RUSHING_SHARE * (usual or 0)), usual


def annotators_report(
    table: AnswerTable,
    question: Question,
    fixed: Given,
    comparison: Comparison,
    findings: Findings,
    outcomes: Mapping[str, Outcome],
    timed: tuple[Floats, Any, float | None],
    lists: ItemLists,
) -> dict[str, Any]:
    """Agreement and habits rest on the `fixed` answers; counts and accuracy on all."""
    given, panel, people = table.given[question.name], fixed.panel, len(table.annotators)
    alpha_name = comparison.measures[1]
    alpha, without = comparison.without_each() if alpha_name else (np.nan, np.full(people, np.nan))
    truth = known_truth(table, question)[0][given.panel.item]
    right: Any = (
        np.where(truth >= 0, question.key_places(given) == truth, np.nan) if (truth >= 0).any() else truth * np.nan
    )
    model = outcomes.get(
        table.definition.methods[question.name] if question in table.definition.modelled else "dawid-skene"
    )
    amount, amounts = findings.amounts or (None, np.full(len(fixed.code), np.nan))
    columns: dict[str, Any] = {
        "answers": np.bincount(given.panel.annotator, minlength=people),
        "agreement": panel.annotator_means(comparison.closeness),
        "alpha_without": without,
        "alpha_change": without - alpha,
        "with_truth": np.bincount(given.panel.annotator[truth >= 0], minlength=people),
        "accuracy": given.panel.annotator_means(right),
        "competence": np.full(people, np.nan) if model is None else model.competence,
        **dict(zip(("mean", "sd"), spreads(panel.annotator, amounts, people)[1:], strict=True)),
        "median_seconds": timed[0],
    }
    dissenting = split_by(np.where(comparison.closeness < DISSENT, panel.annotator, -1), people, panel.item)
    flags = {"rushing": timed[1], "one_answer": _gives_one_answer(question, fixed)}
    listed, habits = {name: plain(values) for name, values in columns.items()}, _habits(question, fixed)
    title = _("%(name)s differs from the others")
    rows = [
        {"annotator": name}
        | {column: values[number] for column, values in listed.items()}
        | {
            "habits": habits[number],
            "flags": [flag for flag, raised in flags.items() if raised[number]],
            "dissents": len(dissenting[number]),
            "items": lists.add(f"dissent:{question.name}:{name}", title % {"name": name}, dissenting[number]),
        }
        for number, name in enumerate(table.annotators)
        if listed["answers"][number]
    ]
    return {
        "alpha": {"measure": alpha_name, "label": alpha_name and measure_label(alpha_name), "value": plain([alpha])[0]},
        "agreement": comparison.closeness_meaning(),
        "amount": amount,
        "rows": rows,
        "pairs": _pairs(table, comparison, columns["agreement"]),
    }


def _habits(question: Question, given: Given) -> list[list[dict[str, Any]]]:
    """For each annotator, the labels that they use most, with the share of their answers that hold each."""
    people, labels = given.panel.annotators, question.all_labels()
    if not labels:
        return [[]] * people
    used = given.summed(given.panel.annotator, people, given.indicators([*labels], question.labels_in)).sorted_indices()
    answers, shown = np.bincount(given.panel.annotator, minlength=people), [*labels.values()]
    habits = []
    for number in range(people):
        own = slice(*used.indptr[number : number + 2])
        commonest = sorted(zip(-used.data[own] / answers[number], used.indices[own], strict=True))[:MOST_HABITS]
        habits.append([{"label": shown[label], "share": round(-float(share), 4)} for share, label in commonest])
    return habits


def _gives_one_answer(question: Question, given: Given) -> Any:
    """Nearly always the same answer, on items where the others gave it far less often."""
    panel, people = given.panel, given.panel.annotators
    code = question.key_places(given) if question.models else given.code
    own = numbered(panel.annotator * (code.max(initial=0) + 1) + code)
    answers = sums(panel.annotator, None, people)
    is_usual = sums(own, None)[own] >= ONE_ANSWER_SHARE * answers[panel.annotator]
    usual = np.full(people, -1)
    usual[panel.annotator[is_usual]] = code[is_usual]
    rows = np.flatnonzero((usual[panel.annotator] >= 0) & (panel.others > 0))
    width = code.max(initial=0) + 1
    given_there = pd.Series(panel.unit * width + code).value_counts()
    alike = given_there.reindex(panel.unit[rows] * width + usual[panel.annotator[rows]], fill_value=0).to_numpy()
    lead = is_usual[rows] - (alike - is_usual[rows]) / panel.others[rows]
    compared = sums(panel.annotator[rows], None, people)
    return (compared >= FEWEST_FOR_HABIT) & (
        ratio(sums(panel.annotator[rows], lead, people), compared) >= ONE_ANSWER_LEAD
    )


def _pairs(table: AnswerTable, comparison: Comparison, agreement: Floats) -> dict[str, Any]:
    """Among the busiest annotators, those who agree most with the others first."""
    panel = comparison.panel
    compared = np.bincount(panel.annotator[panel.others > 0], minlength=panel.annotators)
    chosen = np.argsort(-compared, kind="stable")[: min(MOST_IN_HEAT_MAP, np.count_nonzero(compared))]
    chosen = chosen[np.argsort(-agreement[chosen].round(9), kind="stable")]
    cells = []
    if len(chosen):
        value, shared = comparison.pairs(chosen)
        first, second = np.nonzero(np.triu(shared, 1))
        columns = first, second, value[first, second].round(6), shared[first, second].astype(np.int64)
        cells = [list(cell) for cell in zip(*map(plain, columns), strict=True)]
    return {
        "measure": comparison.pair_measure,
        "label": measure_label(comparison.pair_measure),
        "annotators": [table.annotators[number] for number in chosen],
        "left_out": int(np.count_nonzero(compared)) - len(chosen),
        "fewest_shared": FEWEST_SHARED,
        "cells": cells,
    }
