"""Agreement and gold from a pandas frame or a file, for scripts and notebooks. See docs/analyze.md."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotation.errors import InputError
from annotation.formats.table import Table
from annotation.reports.analysis import Analysis, analyze_table

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Analysis", "InputError", "analyze"]


def analyze(
    answers: "pd.DataFrame | str | os.PathLike[str]",
    *,
    level: str | None = None,
    questions: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    items: "pd.DataFrame | str | os.PathLike[str] | None" = None,
) -> Analysis:
    """The report and the gold for a table of answers: a row per judgement, or a column per annotator.

    Args:
        answers: A frame, or the path of any file that `goldpanel analyze` reads.
        level: What numbers are, where their column's name does not tell: nominal, ordinal, interval or ratio.
        questions: The columns that hold answers, if they should not be inferred.
        columns: Columns chosen by hand, such as `{"item": "tweet", "annotator": "who"}`.
        items: The ids and texts, where `answers` has no texts.

    Raises:
        InputError: with the row and the cause, if the data cannot be used.
    """
    with ExitStack() as stack:
        table = stack.enter_context(_table(answers, columns or {}))
        texts = None if items is None else stack.enter_context(_table(items, {}))
        return analyze_table(
            table, level=level, questions=[questions] if isinstance(questions, str) else questions, items=texts
        )


def _table(given: Any, columns: Mapping[str, str]) -> Table:
    if isinstance(given, str | os.PathLike):
        return Table(Path(given), str(given), mapping=columns)
    frame = given.reset_index(drop=not any(given.index.names)).rename(columns=str).astype(object)
    records = frame.where(frame.notna(), None).to_dict("records")
    rows = [{name: cell.tolist() if hasattr(cell, "tolist") else cell for name, cell in row.items()} for row in records]
    return Table.of_rows(rows, "frame", columns)
