"""A table with a column for each annotator, read without a study to tell which columns those are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from annotation.errors import InputError, quote_all
from annotation.formats.answers import AnswerRow, annotator_columns, note_wide, split_column
from annotation.formats.cells import as_number, is_blank
from annotation.formats.columns import fold, missing_column
from annotation.formats.table import Table
from annotation.i18n import gettext as _

SUMMARIES = {"total", "totals", "grandtotal", "sum", "mean", "average", "median", "sd", "count"}
NUMBERED_QUESTION = re.compile(r"(?i)(q|item|question)[\W_]*\d+\b.*")

Numbered = list[tuple[int, AnswerRow]]


def drop_summary_rows(table: Table, rows: Numbered) -> None:
    """The totals and means that a spreadsheet has under its data."""
    while len(rows) > 1:
        number, row = rows[-1]
        first_cell = (
            row.item
            if "item" in table.matched
            else next((cell for cell in row.cells.values() if not is_blank(cell)), "")
        )
        if fold(str(first_cell)) not in SUMMARIES:
            return
        table.assumptions[_("Row %(number)d was taken for a summary, and left out.") % {"number": number}] = None
        rows.pop()


def people_columns(table: Table, rows: Numbered, columns: list[str], questions: Sequence[str]) -> list[str]:
    candidates = annotator_columns(table, columns, {table.matched.get("value", "")})
    if "annotators" in table.mapping:
        return candidates
    if named := [column for column in candidates if split_column(column, questions)[0]]:
        return named
    groups = _with_shared_values(rows, candidates)
    if not groups:
        raise missing_column("annotator", table.columns).at(table.file)
    people = [column for group in groups for column in group]
    if all(NUMBERED_QUESTION.fullmatch(column) for column in people):
        message = _("The columns %(names)s look like items. Turn the table, so that each annotator has a column.")
        raise InputError(message % {"names": quote_all(people, most=3)}).at(table.file)
    if len(groups) > 1 or _is_grid(people):
        message = _(
            "The columns %(names)s seem to hold several questions for each annotator. "
            "Name the questions (--question), or the annotators (--column annotators=…)."
        )
        raise InputError(message % {"names": quote_all(people)}).at(table.file)
    if others := [column for column in columns if column not in (*people, "text", "output")]:
        table.assumptions[_("Not taken for annotators: %(names)s.") % {"names": quote_all(others)}] = None
    return people


def _with_shared_values(rows: Numbered, columns: list[str]) -> list[list[str]]:
    """Annotators' columns draw on the same values, which tells them from a column of anything else."""
    values = {
        column: Counter(_likeness(row.cells[column]) for _number, row in rows if not is_blank(row.cells.get(column)))
        for column in columns
    }
    columns = [column for column in columns if values[column]]

    def share_among(column: str, others: Iterable[str]) -> float:
        """Of the column's cells: those that the others have too or, for numbers, that lie within their range."""
        theirs = {value for other in others if other != column for value in values[other]}
        numbers = [value for value in theirs if type(value) is float]
        low, high = min(numbers, default=1), max(numbers, default=0)
        counts = values[column]
        return (
            sum(
                count
                for value, count in counts.items()
                if (low <= value <= high if type(value) is float else value in theirs)
            )
            / counts.total()
        )

    # A column with a wider range, such as a length, has the annotators' values inside it but is not inside theirs.
    groups: list[list[str]] = []
    for column in (column for column in columns if share_among(column, columns) >= 0.5):
        joined = [group for group in groups if share_among(column, group)]
        groups = [*(group for group in groups if group not in joined), [*chain(*joined), column]]
    groups = [sorted(group, key=columns.index) for group in groups if len(group) > 1]
    # Two annotators, one of them stricter, overlap less.
    return groups or (
        [columns] if len(columns) == 2 and share_among(columns[0], columns) + share_among(columns[1], columns) else []
    )


def _is_grid(columns: list[str]) -> bool:
    """Such as ann_rude, ann_funny, bo_rude and bo_funny."""
    sides = [
        set(side) for side in zip(*(re.split(r"[_.: -]+", column, maxsplit=1) for column in columns), strict=False)
    ]
    return len(sides) == 2 and min(map(len, sides)) > 1 and len(sides[0]) * len(sides[1]) == len(columns)


def _likeness(cell: Any) -> Any:
    value = as_number(cell)
    if type(value) in (int, float):
        return float(value)
    return list if str(value).startswith("[") else str(value).strip().casefold()


def narrowed(table: Table, rows: Numbered, people: list[str], questions: Sequence[str], naming: str | None) -> Numbered:
    split = {column: split_column(column, questions) for column in people}
    note_wide(table, list(dict.fromkeys(annotator for _question, annotator in split.values())))
    default = questions[0] if questions else "label"
    return [
        (
            number,
            AnswerRow(
                row.item,
                annotator,
                row.system,
                {question or (str(row.cells[naming]) if naming else default): row.cells[column]},
            ),
        )
        for number, row in rows
        for column, (question, annotator) in split.items()
        if not is_blank(row.cells.get(column))
    ]
