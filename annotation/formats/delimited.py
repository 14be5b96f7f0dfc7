"""CSV and TSV as people save them."""

import csv
import re
from collections.abc import Iterator, Sequence, Set
from itertools import zip_longest
from typing import Any

from annotation.errors import InputError, quote
from annotation.formats.columns import fold
from annotation.i18n import gettext as _

DELIMITERS = ",\t;|"
HEADER_WITHIN_LINES = 30
LONGEST_HEADER = 100_000
QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')

csv.field_size_limit(2**31 - 1)  # the readers of items and answers have limits of their own, with better messages


def delimited_rows(lines: Sequence[str], *, file: str, known: Set[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row with the line it starts on. The header is the line that holds the most `known` (folded) names."""
    top, delimiter = _find_header(lines, known, "\t" if file.lower().endswith(".tsv") else ",")
    literal = delimiter == "\t" and _quotes_are_text(lines[top:])
    reader = csv.reader(
        lines[top:], delimiter=delimiter, quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL, strict=True
    )
    line = top + 1
    try:
        header = _header(next(reader))
        line = top + reader.line_num + 1
        for cells in reader:
            if len(cells) == len(header) and "" not in header:
                if "".join(cells).strip() and cells != header:
                    yield line, dict(zip(header, cells, strict=True))
            elif "".join(cells).strip():
                yield line, _ragged_row(header, cells)
            line = top + reader.line_num + 1
    except csv.Error:
        raise InputError(
            _("A quotation mark opens a cell but does not close it at the cell’s end. Double the marks inside a text.")
        ).at(file, line) from None
    except InputError as error:
        raise error.at(file, line) from None


def _find_header(lines: Sequence[str], known: Set[str], usual: str) -> tuple[int, str]:
    def score(candidate: tuple[int, str]) -> tuple[int, int, bool, bool]:
        index, delimiter = candidate
        cells = lines[index][:LONGEST_HEADER].split(delimiter)
        return len(known & set(map(fold, cells))), -index, len(cells) > 1, delimiter == usual

    filled = [index for index, line in enumerate(lines[:HEADER_WITHIN_LINES]) if line.strip(DELIMITERS + " \r\n")]
    return max(((index, delimiter) for index in filled or [0] for delimiter in DELIMITERS), key=score)


def _quotes_are_text(lines: Sequence[str]) -> bool:
    """Most programs write TSV without quoting, but spreadsheets and pandas quote; tell which wrote this one."""
    if lines[0].startswith('"'):
        return False
    tabs = lines[0].count("\t")
    if any(line.count("\t") != tabs for line in lines if line.strip()):
        return False  # a text spans lines or holds a tab, which takes quoting
    cells = (cell for line in lines if '"' in line for cell in line.rstrip("\r\n").split("\t") if '"' in cell)
    # A writer that quotes does so for every cell with a quotation mark, and only for cells that need it.
    return not all((quoted := QUOTED_CELL.fullmatch(cell)) and re.search('[",;]', quoted[1]) for cell in cells)


def _header(cells: list[str]) -> list[str]:
    header = [cell.strip() for cell in cells]
    seen: set[str] = set()
    for name in filter(None, header):
        if name in seen:
            raise InputError(_("Two columns are named %(name)s.") % {"name": quote(name)})
        seen.add(name)
    return header


def _ragged_row(header: list[str], cells: list[str]) -> dict[str, Any]:
    if surplus := "".join(cells[len(header) :]).strip():
        raise InputError(
            _("The row has more cells than the header, from %(value)s on. Put texts that hold the separator in quotes.")
            % {"value": quote(surplus)}
        )
    pairs = enumerate(zip_longest(header, cells[: len(header)], fillvalue=""), start=1)
    return {name or f"column {number}": cell for number, (name, cell) in pairs if name or cell}
