"""XLSX workbooks."""

import re
import zipfile
from collections.abc import Iterator, Set
from itertools import chain, islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook

from annotation.errors import InputError
from annotation.formats.reading.files import BLOCK
from annotation.formats.reading.grid import HEADER_WITHIN_ROWS, Rows, header_score, under_header
from annotation.i18n import gettext as _

LARGEST_WORKBOOK = 1_000_000_000
"""Unpacked. Unlike the other formats, a workbook is read into memory."""
MOST_CELLS = 50_000_000
CELL_COLUMN, CELL_ROW = re.compile(rb"""\br=["']([A-Z]+)\d"""), re.compile(rb"""\br=["'][A-Z]*(\d+)""")


def check_extent(archive: zipfile.ZipFile) -> None:
    """The library sets memory aside for the whole rectangle of a sheet, however few of its cells are filled."""
    for name in (name for name in archive.namelist() if "worksheets/" in name and name.endswith(".xml")):
        columns = rows = 1
        with archive.open(name) as sheet:
            while block := sheet.read(BLOCK) + sheet.readline(100):
                letters = max(set(CELL_COLUMN.findall(block)), key=lambda found: (len(found), found), default=b"A")
                columns = max(columns, sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))))
                rows = max(rows, max(map(int, set(CELL_ROW.findall(block))), default=1))
        if columns * rows > MOST_CELLS:
            raise InputError(
                _("A sheet spans more than %(limit)s cells. Save it as CSV.") % {"limit": f"{MOST_CELLS:,}"}
            )


def sheet_rows(stream: IO[bytes], *, known: Set[str], notes: dict[str, None]) -> Rows:
    """From the first sheet whose header holds the most `known` names, and from later ones that continue it."""
    stream.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        sheets = {
            name: sheet
            for name in workbook.sheet_names
            if (sheet := workbook.get_sheet_by_name(name, load_merged_cells=False)).height
        }
    except CalamineError as error:
        raise InputError(_("This workbook cannot be read (%(cause)s).") % {"cause": error}) from None
    heads = [
        (name, index, cells)
        for name, sheet in sheets.items()
        for index, cells in enumerate(islice(sheet.iter_rows(), (sheet.start or (0,))[0] + HEADER_WITHIN_ROWS))
        if any(cell != "" for cell in cells)
    ]
    if not heads:
        return iter(())
    chosen, top, _cells = max(heads, key=lambda head: header_score(head[2], known))
    used = [name for name in sheets if re.fullmatch(rf"{re.escape(chosen)}( continued \d+)?", name)]
    if len(used) < len(sheets):
        notes[_("Only the sheet “%(name)s” was read.") % {"name": chosen}] = None

    def numbered(name: str) -> Iterator[tuple[int, list[Any]]]:
        for number, cells in islice(enumerate(sheets[name].iter_rows(), start=1), top, None):
            yield number, [cell if type(cell) is str else _plain(cell) for cell in cells]

    return chain.from_iterable(under_header(numbered(name)) for name in used)


def _plain(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:  # a spreadsheet keeps 15 digits
        return int(cell)
    return cell if isinstance(cell, int | float) else str(cell)
