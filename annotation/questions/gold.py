"""Gold for one item: a reviewer's decision, else a fitted model's verdict, else the aggregate of its answers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from annotation.questions.answers import Answers, Outputs, texts_of, units, value_of
from annotation.questions.base import Question, Texts
from annotation.questions.definition import Definition

DECISION = "decision"

Unit = tuple[str, str | None]
"""A question's name, and the output that it is about."""
Verdicts = Mapping[Unit, tuple[str | None, float]]
"""A model's key, or None for a tie, and its confidence."""


class Gold(NamedTuple):
    question: Question
    output: str | None
    cells: tuple[Any, ...]
    """One for each of the question's gold columns."""
    tied: bool
    """There are answers, but they settle nothing."""
    method: str | None = None
    confidence: float | None = None


def item_gold(
    definition: Definition,
    answers: Sequence[Answers],
    fields: Texts,
    outputs: Outputs | None,
    decided: Answers | None = None,
    verdicts: Verdicts | None = None,
) -> Iterator[Gold]:
    """A dependent question follows its parent's gold: moot where that rules it out, open where that is open."""
    # The keys that a parent's gold could have: none where it is open, and None where the parent itself is moot.
    leading: dict[Unit, set[str] | None] = {}
    for question in definition.questions:
        for output, texts in units(question, fields, outputs):
            unit = question.name, output
            values = [value for each in answers if (value := value_of(each, question, output)) is not None]
            applies = _applies(definition, question, output, leading) if question.when else True
            method, confidence, keys = None, None, set()
            if applies and values:
                cells = question.gold(values, texts)
                method, confidence = definition.methods[question.name], question.confidence(cells)
                if verdicts and unit in verdicts:
                    key, confidence = verdicts[unit]
                    cells, keys = (
                        question.with_verdict(cells, key, texts),
                        {*question.labels()} if key is None else {key},
                    )
                else:
                    method = question.methods[0] if question.models else method  # a model that has not seen the item
                    keys = question.gold_keys(values) if question.name in definition.parents else keys
            else:
                cells = (question.nothing() if applies is False else None, *[None] * len(question.gold_suffixes))
            if decided and applies and (value := value_of(decided, question, output)) is not None:
                cells, keys = question.overruled(cells, value, texts), {question.key_of(value)}
                method, confidence = DECISION, None
            leading[unit] = None if applies is False else keys
            yield Gold(question, output, (*cells, len(values)), bool(method) and cells[0] is None, method, confidence)


def is_asked_after(leading: set[str], keys: Sequence[str]) -> bool | None:
    """Whether a parent's gold calls for a question that waits for `keys`; None if that depends on a tie."""
    verdicts = {key in keys for key in leading}
    return verdicts.pop() if len(verdicts) == 1 else None


def _applies(
    definition: Definition, question: Question, output: str | None, leading: dict[Unit, set[str] | None]
) -> bool | None:
    [(name, keys)] = question.when.items()
    found = leading[name, output if definition.by_name[name].per == "output" else None]
    return found is not None and is_asked_after(found, keys)


@dataclass(frozen=True)
class GoldColumns:
    """Gold as the columns of an export. A per-output column holds a value for each system."""

    definition: Definition
    fields: Iterable[str]
    spans: str = "offsets"

    def spare(self, name: str) -> str:
        """A column that explains gold gives way to a question or a field of the same name."""
        while name in self._taken:
            name += "_"
        return name

    @cached_property
    def _taken(self) -> set[str]:
        return {*self.fields, *(name for names in self.definition.gold_columns.values() for name in names)}

    @cached_property
    def _by_question(self) -> dict[str, list[str]]:
        return {
            question.name: [
                *self.definition.gold_columns[question.name],
                *(
                    self.spare(f"{question.name}_{each}")
                    for each in ("method", "confidence")[: 1 + bool(question.models)]
                ),
            ]
            for question in self.definition.questions
        }

    @property
    def names(self) -> list[str]:
        return [name for names in self._by_question.values() for name in names]

    def cells(self, gold: Iterable[Gold], fields: Texts, outputs: Outputs | None) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for question, output, cells, _tied, method, confidence in gold:
            if self.spans != "offsets" and cells[0] is not None:
                cells = (question.exported(cells[0], texts_of(fields, outputs, output), self.spans), *cells[1:])
            named = zip(self._by_question[question.name], (*cells, method, confidence), strict=False)
            if output is None:
                row.update(named)
            else:
                for column, cell in named:
                    row.setdefault(column, {})[output] = cell
        return row
