"""The report on each question. The dashboard, the command and the files all render this one value."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from annotation.i18n import gettext as _
from annotation.questions.answers import Answers, Outputs, units, value_of
from annotation.questions.base import Question, Texts
from annotation.questions.definition import Definition
from annotation.questions.gold import item_gold
from annotation.reports.measures import describe

COLUMNS = ("item", "unit", "system", "annotator", "value", "texts")


class AnsweredItem(NamedTuple):
    fields: Texts
    outputs: Outputs | None
    answers: Mapping[str, Answers]
    """By annotator."""


def question_reports(definition: Definition, items: Iterable[AnsweredItem]) -> dict[str, Any]:
    rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in definition.by_name}
    ties: Counter[str] = Counter()
    unit = 0
    for number, item in enumerate(items):
        for question in definition.questions:
            for output, texts in units(question, item.fields, item.outputs):
                unit += 1
                rows[question.name] += [
                    (number, unit, output, annotator, value, texts)
                    for annotator, answers in item.answers.items()
                    if (value := value_of(answers, question, output)) is not None
                ]
        for gold in item_gold(definition, list(item.answers.values()), item.fields, item.outputs, only_ties=True):
            ties[gold.question.name] += gold.tied
    return {
        question.name: _question_report(definition, question, rows.pop(question.name), ties[question.name])
        for question in definition.questions
    }


def _question_report(
    definition: Definition, question: Question, rows: list[tuple[Any, ...]], ties: int
) -> dict[str, Any]:
    import pandas as pd

    answers = pd.DataFrame(rows, columns=COLUMNS, dtype=object).astype({"item": "int64", "unit": "int64"})
    findings = question.findings(answers)
    notes = list(findings.notes)
    for parent, keys in question.when.items():
        labels = definition.by_name[parent].labels()
        note = _("Counts only those who were asked, having answered %(parent)s with: %(labels)s.")
        notes.append(note % {"parent": f"“{parent}”", "labels": ", ".join(labels[key] for key in keys)})
    unit = _("outputs") if question.per == "output" else _("items")
    return {
        "type": question.type,
        "per": question.per,
        "prompt": question.prompt or question.name,
        "answers": len(answers),
        "ties": ties,
        "headline": list(findings.headline),
        "measures": {
            name: asdict(estimate) | describe(name, estimate, unit) for name, estimate in findings.measures.items()
        },
        "distribution": {
            "title": findings.distribution_title,
            "counts": [{"label": label, "count": count} for label, count in findings.distribution],
        },
        "breakdowns": {name: asdict(breakdown) for name, breakdown in findings.breakdowns.items()},
        "notes": notes,
    }
