"""A pandas frame as rows."""

from collections.abc import Mapping
from typing import Any

from annotation.errors import InputError
from annotation.formats.answers import NAMES
from annotation.formats.columns import match_columns
from annotation.formats.reading.grid import Row
from annotation.i18n import gettext as _


def frame_rows(frame: Any, *, mapping: Mapping[str, str], ordered: bool) -> list[Row]:
    """With `ordered`, ordered categories become their ranks."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(_("Give a pandas DataFrame or the path of a file."))
    # After a pivot, the columns have several levels, and only those that vary say anything.
    levels = [
        level
        for number in range(frame.columns.nlevels)
        if (level := frame.columns.get_level_values(number)).nunique() > 1
    ]
    frame = frame.set_axis(
        ["_".join(map(str, parts)) for parts in zip(*levels or [frame.columns], strict=True)], axis="columns"
    )
    if not frame.columns.is_unique:
        raise InputError(_("Two of the frame’s columns have the same name."))
    if any(frame.index.names) and not frame.columns.isin(frame.index.names).any():
        frame = frame.reset_index()
    if not {":item", ":annotator"} & {*match_columns(frame.columns, NAMES), *(f":{name}" for name in mapping)}:
        frame = frame.assign(item=frame.index.map(str))
    for name, kind in frame.dtypes.items() if ordered else ():
        if isinstance(kind, pd.CategoricalDtype) and kind.ordered:
            frame[name] = (frame[name].cat.codes + 1).where(frame[name].notna())
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [{name: cell.tolist() if hasattr(cell, "tolist") else cell for name, cell in row.items()} for row in records]
