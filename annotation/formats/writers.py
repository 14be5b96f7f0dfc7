"""Rows to files, a chunk at a time."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import orjson

ROWS_PER_CHUNK = 1000
FORMULA_STARTS = ("=", "+", "-", "@")

Rows = Iterable[dict[str, Any]]
Columns = Sequence[str]


@dataclass(frozen=True)
class Writer:
    content_type: str
    write: Callable[[Columns, Rows], Iterator[bytes]]


def _chunks(rows: Rows) -> Iterator[list[dict[str, Any]]]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, ROWS_PER_CHUNK)):
        yield chunk


def _json_lines(columns: Columns, rows: Rows) -> Iterator[bytes]:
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


def _tsv(columns: Columns, rows: Rows) -> Iterator[bytes]:
    return _delimited(columns, rows, "\t", _exact_cell)


def _csv(columns: Columns, rows: Rows) -> Iterator[bytes]:
    yield "\ufeff".encode()  # without the mark, Excel does not read UTF-8
    yield from _delimited(columns, rows, ",", _guarded_cell)


WRITERS = {
    "jsonl": Writer("application/jsonl; charset=utf-8", _json_lines),
    "csv": Writer("text/csv; charset=utf-8", _csv),
    "tsv": Writer("text/tab-separated-values; charset=utf-8", _tsv),
}
