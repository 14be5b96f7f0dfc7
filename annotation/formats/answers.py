"""Rows to answers, not yet checked against their questions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.errors import InputError, quote, quote_all
from annotation.formats.cells import as_name, is_blank
from annotation.formats.columns import fold, missing_column
from annotation.formats.table import Row, Table
from annotation.i18n import gettext as _

NAMES = {
    ":item": ("item", "item_id", "id", "tid", "tweet_id"),
    ":annotator": ("annotator", "annotator_id", "rater", "rater_id", "worker", "worker_id", "coder"),
    ":system": ("system", "model"),
    ":question": ("question", "criterion"),
    ":value": ("value", "answer", "label", "rating", "score"),
    ":status": ("status",),
    ":source": ("source",),
}
"""The colon keeps these apart from the study's question names."""
NOT_COUNTED = ("surplus", "withdrawn")


@dataclass(slots=True)
class AnswerRow:
    item: str
    annotator: str
    system: str | None
    cells: dict[str, Any]
    """By question name."""
    counted: bool
    simulated: bool


def read_answers(table: Table, *, questions: Sequence[str]) -> Iterator[tuple[int, AnswerRow]]:
    names = {name: (name,) for name in questions} | NAMES
    return table.parse(names, lambda found, columns: _row_parser(found, columns, questions))


def _row_parser(found: dict[str, str], columns: list[str], questions: Sequence[str]) -> Callable[[Row], AnswerRow]:
    for needed in (":item", ":annotator"):
        if needed not in found:
            raise missing_column(needed[1:], columns)
    read_cells = _cells_parser(found, columns, questions)
    item, annotator = found[":item"], found[":annotator"]
    system, status, source = (found.get(name, "") for name in (":system", ":status", ":source"))

    def parse(row: Row) -> AnswerRow:
        return AnswerRow(
            as_name(row[item], "item"),
            as_name(row[annotator], "annotator"),
            None if is_blank(row.get(system)) else as_name(row[system], "system"),
            read_cells(row),
            counted=row.get(status) not in NOT_COUNTED,
            simulated=row.get(source) == "simulated",
        )

    return parse


def _cells_parser(found: dict[str, str], columns: list[str], questions: Sequence[str]) -> Callable[[Row], Row]:
    own_columns = {name: found[name] for name in questions if name in found}
    if ":question" in found and ":value" in found and not own_columns:
        by_folded_name = {fold(name): name for name in questions}

        def named_in_row(row: Row) -> Row:
            asked = row[found[":question"]]
            if (name := by_folded_name.get(fold(str(asked)))) is None:
                raise InputError(
                    _("%(name)s is not a question of this study. Its questions are %(valid)s.")
                    % {"name": quote(asked), "valid": quote_all(questions)}
                )
            return {name: row[found[":value"]]}

        return named_in_row
    if not own_columns and len(questions) == 1 and ":value" in found:
        own_columns = {questions[0]: found[":value"]}
    if not own_columns:
        raise missing_column(questions[0], columns)
    return lambda row: {name: row[column] for name, column in own_columns.items()}
