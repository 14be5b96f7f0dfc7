"""CSV and TSV as people save them."""

import csv
import re
from collections.abc import Callable, Iterator, Set
from itertools import islice
from typing import Any

from annotation.errors import InputError
from annotation.formats.reading.files import LONGEST_LINE
from annotation.formats.reading.grid import HEADER_WITHIN_ROWS, Rows, header_score, under_header
from annotation.i18n import gettext as _

DELIMITERS = ",\t;|"
LONGEST_HEADER = 100_000
QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')

csv.field_size_limit(LONGEST_LINE)


def delimited_rows(lines: Callable[[], Iterator[str]], *, known: Set[str], usual: str) -> Rows:
    """Rows are numbered by the line they start on. The header is the line that holds the most `known` names."""
    head = [line[:LONGEST_HEADER] for line in islice(lines(), HEADER_WITHIN_ROWS)]
    top, delimiter = _find_header(head, known, usual)
    literal = delimiter == "\t" and _quotes_are_text(islice(lines(), top, None))
    reader = csv.reader(
        islice(lines(), top, None),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=0 < head[top].count(delimiter) == head[top].count(delimiter + " "),
        strict=True,
    )

    def numbered() -> Iterator[tuple[int, list[Any]]]:
        line = top + 1
        try:
            for cells in reader:
                yield line, cells
                line = top + reader.line_num + 1
        except csv.Error:
            message = _(
                "A quotation mark opens a cell but does not close it at the cell’s end. Double the marks inside a text."
            )
            raise InputError(message, line) from None

    return under_header(numbered())


def looks_like_header(line: str, known: Set[str]) -> bool:
    return any(delimiter in line and header_score(line.split(delimiter), known) for delimiter in DELIMITERS)


def _find_header(head: list[str], known: Set[str], usual: str) -> tuple[int, str]:
    def score(candidate: tuple[int, str]) -> tuple[int, int, bool, bool]:
        index, delimiter = candidate
        cells = head[index].split(delimiter)
        return header_score(cells, known), -index, len(cells) > 1, delimiter == usual

    filled = [index for index, line in enumerate(head) if line.strip(DELIMITERS + " \r\n")]
    return max(((index, delimiter) for index in filled or [0] for delimiter in DELIMITERS), key=score)


def _quotes_are_text(lines: Iterator[str]) -> bool:
    """Most programs write TSV without quoting, but spreadsheets and pandas quote; tell which wrote this one."""
    header = next(lines)
    if header.startswith('"'):
        return False
    tabs, unlike_quoting = header.count("\t"), False
    for line in lines:
        if line.count("\t") != tabs and line.strip():
            return False  # a text spans lines or holds a tab, which takes quoting
        if '"' in line and not unlike_quoting:
            # A writer that quotes does so for every cell with a quotation mark, and only for cells that need it.
            cells = (cell for cell in line.rstrip("\r\n").split("\t") if '"' in cell)
            unlike_quoting = not all(
                (quoted := QUOTED_CELL.fullmatch(cell)) and re.search('[",;]', quoted[1]) for cell in cells
            )
    return unlike_quoting
