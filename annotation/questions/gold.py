"""Gold for one item, from its counted answers."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from annotation.questions.answers import Answers, Outputs, texts_of, units, value_of
from annotation.questions.base import Question, Texts
from annotation.questions.definition import Definition


class Gold(NamedTuple):
    question: Question
    output: str | None
    cells: tuple[Any, ...]
    """One for each of the question's gold columns."""
    tied: bool
    """There are answers, but they settle nothing."""


def item_gold(
    definition: Definition,
    answers: Sequence[Answers],
    fields: Texts,
    outputs: Outputs | None,
    *,
    only_ties: bool = False,
) -> Iterator[Gold]:
    """A dependent question follows its parent's gold: moot where that rules it out, open where that is open."""
    # By question and output: the values that gold rests on, or None where the question is moot.
    basis: dict[tuple[str, str | None], list[Any] | None] = {}
    for question in definition.questions:
        for output, texts in units(question, fields, outputs):
            values = [value for each in answers if (value := value_of(each, question, output)) is not None]
            applies = _applies(definition, question, output, basis)
            basis[question.name, output] = None if applies is False else values if applies else []
            if only_ties and not question.can_tie:
                continue
            if applies and values:
                cells = question.gold(values, texts)
            else:
                cells = (question.nothing() if applies is False else None, *[None] * len(question.gold_suffixes))
            yield Gold(question, output, (*cells, len(values)), bool(applies and values) and cells[0] is None)


def gold_cells(
    definition: Definition, answers: Sequence[Answers], fields: Texts, outputs: Outputs | None, spans: str = "offsets"
) -> dict[str, Any]:
    """The item's gold as the columns of an export. A per-output column holds a value for each system."""
    row: dict[str, Any] = {}
    for question, output, cells, _tied in item_gold(definition, answers, fields, outputs):
        if spans != "offsets" and cells[0] is not None:
            cells = (question.exported(cells[0], texts_of(fields, outputs, output), spans), *cells[1:])
        named = zip(definition.gold_columns[question.name], cells, strict=True)
        if output is None:
            row.update(named)
        else:
            for column, cell in named:
                row.setdefault(column, {})[output] = cell
    return row


def _applies(
    definition: Definition,
    question: Question,
    output: str | None,
    basis: dict[tuple[str, str | None], list[Any] | None],
) -> bool | None:
    for name, keys in question.when.items():
        parent = definition.by_name[name]
        values = basis[name, output if parent.per == "output" else None]
        if values is None:
            return False
        verdicts = {key in keys for key in parent.gold_keys(values)} if values else set()
        return verdicts.pop() if len(verdicts) == 1 else None
    return True
