"""Rows to files, a chunk at a time."""

import csv
import io
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice
from typing import IO, Any, TypeVar

import orjson

from annotation.errors import InputError, quote
from annotation.i18n import gettext as _

ROWS_PER_CHUNK = 1000
BYTES_PER_ROW_GROUP = 8_000_000
FORMULA_STARTS = ("=", "+", "-", "@")
ROWS_PER_SHEET = 1_048_575
LONGEST_SHEET_CELL = 32_767
LARGEST_EXACT_NUMBER = 10**15

Rows = Iterable[dict[str, Any]]
Each = TypeVar("Each")


@dataclass(frozen=True)
class Writer:
    label: str
    content_type: str
    write: Callable[[Sequence[str], Rows], Iterator[bytes]]
    spans: str = "offsets"
    """How spans are written unless someone asks otherwise."""


def batched(values: Iterable[Each], size: int) -> Iterator[list[Each]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def through_file(write: Callable[[IO[bytes]], None]) -> Iterator[bytes]:
    """For formats that are whole only at their end: written to disk first, so that memory stays flat."""
    with tempfile.TemporaryFile() as file:
        write(file)
        file.seek(0)
        yield from iter(partial(file.read, 1_000_000), b"")


def _chunks(rows: Rows) -> Iterator[list[dict[str, Any]]]:
    """Fewer rows at a time where they are large, as those with feeds are. A chunk is judged by its first."""
    remaining = iter(rows)
    for first in remaining:
        yield [first, *islice(remaining, min(ROWS_PER_CHUNK - 1, BYTES_PER_ROW_GROUP // len(orjson.dumps(first))))]


def _json_lines(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    for chunk in _chunks(rows):
        yield b"".join([orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in chunk])


def _exact_cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else orjson.dumps(value).decode()


def _guarded_cell(value: Any) -> str:
    """A spreadsheet would run a text that starts like a formula; an apostrophe keeps it text."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS)
    return f"'{value}" if is_formula else _exact_cell(value)


def _delimited(columns: Sequence[str], rows: Rows, delimiter: str, cell: Callable[[Any], str]) -> Iterator[bytes]:
    def encode(lines: Iterable[Iterable[Any]]) -> bytes:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter).writerows(map(cell, line) for line in lines)
        return buffer.getvalue().encode()

    yield encode([columns])
    for chunk in _chunks(rows):
        yield encode(map(row.get, columns) for row in chunk)


def _tsv(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    return _delimited(columns, rows, "\t", _exact_cell)


def _csv(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    yield "\ufeff".encode()  # without the mark, Excel does not read UTF-8
    yield from _delimited(columns, rows, ",", _guarded_cell)


def _xlsx(columns: Sequence[str], rows: Rows, file: IO[bytes]) -> None:
    import xlsxwriter

    lines: Iterator[Sequence[Any]] = ([row.get(column) for column in columns] for row in rows)
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as workbook:
        upcoming = list(islice(lines, 1))
        for number in count(1):
            sheet = workbook.add_worksheet("Data" if number == 1 else f"Data continued {number}")
            sheet.freeze_panes(1, 0)
            for index, line in enumerate(chain([columns], upcoming, islice(lines, ROWS_PER_SHEET - 1))):
                for place, value in enumerate(line):
                    _write_cell(sheet, index, place, value)
            if not (upcoming := list(islice(lines, 1))):
                return


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if type(value) in (int, float) and abs(value) < LARGEST_EXACT_NUMBER:
        sheet.write_number(row, column, value)
    elif len(text := _exact_cell(value)) > LONGEST_SHEET_CELL:
        message = _(
            "%(text)s is longer than the 32,767 characters that a spreadsheet’s cell holds. Choose another format."
        )
        raise InputError(message % {"text": quote(text)})
    elif text.startswith("<r>") and text.endswith("</r>"):  # the library would take this for its own markup
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    elif text:
        sheet.write_string(row, column, text)


def _parquet(columns: Sequence[str], rows: Rows, file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    plain_types = {
        "str": pa.string(),
        "bool": pa.bool_(),
        "int": pa.int64(),
        "float": pa.float64(),
        "float int": pa.float64(),
    }
    plain_types |= {"": pa.string(), "keys": pa.list_(pa.string()), "int long": pa.int64(), "long": pa.int64()}
    kinds: dict[str, set[str]] = {column: set() for column in columns}
    with tempfile.TemporaryFile() as spool:  # a column's type is known only after its last value
        for row in rows:
            spool.write(orjson.dumps([row.get(column) for column in columns], option=orjson.OPT_APPEND_NEWLINE))
            for column, value in row.items():
                if value is not None:
                    kinds[column].add(_kind(value))
        spool.seek(0)
        schema = pa.schema((column, plain_types.get(" ".join(sorted(kinds[column])), pa.json_())) for column in columns)
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            while lines := spool.readlines(BYTES_PER_ROW_GROUP):
                arrays = [
                    [None if value is None else orjson.dumps(value).decode() for value in values]
                    if field.type == pa.json_()
                    else values
                    for field, values in zip(schema, zip(*map(orjson.loads, lines), strict=True), strict=True)
                ]
                writer.write_table(pa.table(arrays, schema=schema))


def _kind(value: Any) -> str:
    if type(value) is int and abs(value) > 2**53:
        return "long" if value < 2**63 else "huge"
    if type(value) is list and all(type(each) is str for each in value):
        return "keys"
    return type(value).__name__


WRITERS = {
    "jsonl": Writer("JSON Lines", "application/jsonl; charset=utf-8", _json_lines),
    "parquet": Writer(
        "Parquet", "application/vnd.apache.parquet", lambda *data: through_file(partial(_parquet, *data))
    ),
    "tsv": Writer("TSV", "text/tab-separated-values; charset=utf-8", _tsv),
    "xlsx": Writer(
        "XLSX",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        lambda *data: through_file(partial(_xlsx, *data)),
    ),
    "csv": Writer("CSV", "text/csv; charset=utf-8", _csv, spans="words"),
}
