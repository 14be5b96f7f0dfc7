"""What becomes of each unit's gold: its ties, its decisions, and what another method would alter."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.i18n import gettext as _
from annotation.questions.answers import value_of
from annotation.questions.base import Outcome, Question
from annotation.questions.gold import is_asked_after
from annotation.reports.answer_table import AnswerTable
from annotation.reports.item_lists import ItemLists, split_by
from annotation.reports.measures import method_name
from annotation.stats.estimate import Floats, Ints

ASKED, MOOT, OPEN = 1, 0, -1
STATES = {True: ASKED, False: MOOT, None: OPEN}
CONFIDENCE_STEPS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Settled:
    """For each unit that has answers."""

    applies: Any
    """Its parent's gold calls for it."""
    decided: Any
    value: Ints
    """As in an Outcome, with decisions put in where they name a label."""

    @property
    def by_method(self) -> Any:
        return self.applies & ~self.decided

    @property
    def tied(self) -> Any:
        return self.by_method & (self.value < 0)


class Settler:
    """What `questions.gold.item_gold` does for one item, for all at once. Questions are settled in their order."""

    def __init__(self, table: AnswerTable) -> None:
        self.table = table
        self.states: dict[str, Ints] = {}
        """For each question that depends on another, by item or output."""

    def settle(self, question: Question, outcome: Outcome | None) -> Settled:
        """`outcome` is that of the question's own method. It may be left out unless that is a model."""
        table, given = self.table, self.table.given[question.name]
        state = self.states.get(question.name, np.full(len(table.item_of(question)), ASKED))
        decisions, places = self._decisions(question), {key: place for place, key in enumerate(question.labels())}
        decided_place = np.full(len(state), -1)
        decided_place[[*decisions]] = [places.get(key, 0) for key in decisions.values()]
        for child in table.definition.questions:
            if keys := child.when.get(question.name):
                after = self._after(question, outcome, keys, decisions)
                after = np.where(state == ASKED, after, state)
                self.states[child.name] = after if child.per == question.per else after[table.output_item]
        decided = decided_place[given.subject] >= 0
        value = np.where(decided, decided_place[given.subject], outcome.value if outcome else 0)
        return Settled(state[given.subject] == ASKED, decided, value)

    def _decisions(self, question: Question) -> dict[int, str]:
        """By item or output."""
        return {
            subject: question.key_of(value)
            for item, answers in self.table.decided.items()
            for output, subject in (
                self.table.outputs_of_decided[item].items() if question.per == "output" else [(None, item)]
            )
            if (value := value_of(answers, question, output)) is not None
        }

    def _after(self, parent: Question, outcome: Outcome | None, keys: list[str], decisions: dict[int, str]) -> Ints:
        given, labels = self.table.given[parent.name], [*parent.labels()]
        if outcome and parent in self.table.definition.modelled:
            pattern, leading = outcome.value, [*({key} for key in labels), {*labels}]
        else:
            pattern, leading = given.by_pattern(parent.key_places(given), parent.gold_keys)
        after = np.full(len(self.table.item_of(parent)), OPEN)
        after[given.subject] = np.array([STATES[is_asked_after(each, keys)] for each in leading], np.int64)[pattern]
        after[[*decisions]] = [STATES[key in keys] for key in decisions.values()]
        return after


def doubtful_items(table: AnswerTable) -> list[tuple[int, int]]:
    """The position and the number of answers of each item with an undecided label below the study's confidence."""
    definition, settler = table.definition, Settler(table)
    doubtful = np.zeros(len(table.positions), bool)
    for question in definition.questions:
        given, outcome = table.given[question.name], None
        if question in definition.modelled and question.name in definition.parents:
            outcome = question.fit(given, definition.methods[question.name])
        settled = settler.settle(question, outcome)
        if question.models and len(given.code):
            in_doubt = np.less(np.asarray(question.fit(given, "dawid-skene").confidence), definition.confidence)
            doubtful[given.panel.item[given.panel.starts[in_doubt & settled.by_method]]] = True
    answers = np.bincount(table.item)
    doubtful &= (answers >= int(definition.answers_per_item)) & (answers < definition.max_answers_per_item)
    return list(zip(table.positions[doubtful].tolist(), answers[doubtful].tolist(), strict=True))


def known_truth(table: AnswerTable, question: Question) -> tuple[Ints, int]:
    """For each item, the place of its true label or −1; and how many items have a truth that names no label."""
    if (name := table.truth_field(question)) is None:
        return np.full(len(table.positions), -1), 0
    field, places = table.fields[name], {key: place for place, key in enumerate(question.labels())}
    truth = np.array([*(places.get(question.truth_key(cell) or "", -1) for cell in field.values), -1])[field.code]
    return truth, int(((truth < 0) & (field.code >= 0)).sum())


def gold_report(
    table: AnswerTable, question: Question, outcomes: Mapping[str, Outcome], settled: Settled, lists: ItemLists
) -> dict[str, Any]:
    given, name, method = table.given[question.name], question.name, table.definition.methods[question.name]
    item, own = given.panel.item[given.panel.starts], outcomes[method]
    truth = known_truth(table, question)[0][item]
    known = settled.applies & (truth >= 0) & bool(question.models)
    if question.models:
        labels = question.all_labels()
        by_label = split_by(np.where(settled.applies, settled.value, -1), len(labels), item)
        for (key, label), items in zip(labels.items(), by_label, strict=True):
            lists.add(f"gold:{name}:{key}", _("Gold is %(label)s") % {"label": label}, items)

    def compared(other: str, outcome: Outcome) -> dict[str, Any]:
        altered = settled.by_method & (outcome.value != own.value)
        title = _("%(method)s would alter %(name)s") % {"method": method_name(other), "name": name}
        return {
            "method": other,
            "label": method_name(other),
            "altered": int(altered.sum()),
            "ties": int((settled.by_method & (outcome.value < 0)).sum()),
            "accuracy": float((outcome.value == truth)[known].mean()) if known.any() else None,
            "items": lists.add(f"altered:{name}:{other}", title, item[altered]),
        }

    return {
        "method": method,
        "label": method_name(method),
        "rule": _rule(question, method),
        "units": int(settled.applies.sum()),
        "decided": int((settled.applies & settled.decided).sum()),
        "with_truth": int(known.sum()),
        "methods": [compared(other, outcome) for other, outcome in outcomes.items()],
        "confidence": []
        if own.confidence is None
        else _by_confidence(name, own.confidence[settled.by_method], item[settled.by_method], lists),
    }


def _by_confidence(name: str, confidence: Floats, item: Ints, lists: ItemLists) -> list[dict[str, Any]]:
    step = np.searchsorted(CONFIDENCE_STEPS, confidence + 1e-9) - 1
    rows = []
    for low, high, items in zip(
        CONFIDENCE_STEPS, [*CONFIDENCE_STEPS[1:], 1], split_by(step, len(CONFIDENCE_STEPS), item), strict=True
    ):
        label = f"{low * 100:.0f}–{high:.0%}"
        title = _("Confidence in %(name)s is %(range)s") % {"name": name, "range": label}
        rows.append({"label": label, "count": len(items), "items": lists.add(f"confidence:{name}:{low}", title, items)})
    return rows


def _rule(question: Question, method: str) -> str:
    return {
        "majority": question.majority_rule(),
        "dawid-skene": _("Gold is the most probable label under the model of Dawid and Skene (1979), with smoothing."),
        "mace": _("Gold is the most probable label under MACE (Hovy et al., 2013)."),
        "union": _("Gold is the union of the marked characters."),
        "intersection": _("Gold is the characters that everyone marked."),
        "mean": _("Gold is the mean."),
    }[method]
