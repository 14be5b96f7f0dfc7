"""One person's answers to one item, put together from the rows of a file."""

from dataclasses import dataclass, field
from typing import Any

from annotation.errors import InputError, quote, quote_all
from annotation.formats.answers import AnswerRow
from annotation.formats.cells import is_blank
from annotation.i18n import gettext as _
from annotation.questions.answers import Answers, Outputs, clean_answers, put_value, value_of
from annotation.questions.base import Question, Texts
from annotation.questions.definition import Definition


@dataclass(slots=True)
class Collected:
    line: int
    fields: Texts
    outputs: Outputs | None
    answers: Answers = field(default_factory=dict)
    counted: bool = True
    simulated: bool = False
    unsettled: bool = False
    """It holds something that is valid or not depending on the other answers."""

    def add(self, definition: Definition, row: AnswerRow) -> bool:
        """Whether the row held any answer. A bad row adds nothing."""
        found = []
        for name, cell in row.cells.items():
            question = definition.by_name[name]
            output = row.system if question.per == "output" else None
            try:
                if (value := self._value(question, output, cell)) is not None:
                    _check_agrees(value_of(self.answers, question, output), value)
                    found.append((question, output, value))
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        for question, output, value in found:
            put_value(self.answers, question, output, value)
            self.unsettled |= bool(question.when) or value == []
        self.counted, self.simulated = row.counted, row.simulated
        return bool(found)

    def finish(self, definition: Definition) -> None:
        if self.unsettled:
            self.answers = clean_answers(definition, self.answers, self.fields, self.outputs, partial=True)

    def _value(self, question: Question, output: str | None, cell: Any) -> Any:
        if is_blank(cell):
            # An empty cell under an optional question was seen and left blank; a null was never answered.
            is_in_row = question.per == "item" or output is not None
            return question.nothing() if cell is not None and not question.required and is_in_row else None
        texts = self.fields
        if question.per == "output":
            if output is None or output not in (self.outputs or {}):
                raise InputError(
                    _("The row needs a “system” that has an output for this item: %(valid)s.")
                    % {"valid": quote_all(self.outputs or ())}
                )
            texts = {**texts, "output": (self.outputs or {})[output]}
        value = question.from_cell(cell, texts)
        return value if value == [] else question.clean(value, texts)


def merge(definition: Definition, stored: Answers, added: Answers) -> Answers:
    """Both together, provided that they do not contradict each other."""
    merged: Answers = {}
    for answers in (stored, added):
        for name, values in answers.items():
            question = definition.by_name[name]
            for output, value in values.items() if question.per == "output" else [(None, values)]:
                _check_agrees(value_of(merged, question, output), value)
                put_value(merged, question, output, value)
    return merged


def _check_agrees(earlier: Any, value: Any) -> None:
    if earlier is not None and earlier != value:
        raise InputError(
            _("This annotator already answered %(earlier)s for this item, and now %(value)s.")
            % {"earlier": quote(earlier), "value": quote(value)}
        )
