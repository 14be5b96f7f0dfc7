"""The one reader of users' files: CSV, TSV and JSON Lines to rows."""

import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
import orjson

from annotation.errors import InputError
from annotation.formats.columns import Names, fold, match_columns
from annotation.formats.delimited import delimited_rows
from annotation.i18n import gettext as _

LARGEST_FILE = 1_000_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""Other legacy code pages cannot be told apart reliably, so they are refused instead of guessed."""
MOST_CHAOS = 0.2
OTHER_FORMATS = {".xls", ".xlsx", ".ods", ".parquet", ".gz", ".zip", ".pdf", ".docx"}
MOST_LISTED_PROBLEMS = 1000

Row = dict[str, Any]
Parsed = TypeVar("Parsed")


def read_text(data: bytes, file: str) -> str:
    # The library's own favourite can be Windows-1252 for valid UTF-8 that looks messy, as tweets do.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    text = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if text is None or (text.encoding == "cp1252" and text.chaos > MOST_CHAOS):
        raise InputError(_("This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")).at(file)
    return str(text)


def read_bytes(path: Path, file: str, *, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise too_large(limit).at(file)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{error.strerror}.").at(file) from None


def too_large(limit: int) -> InputError:
    return InputError(_("The file is larger than the limit of %(limit)d MB.") % {"limit": limit // 1_000_000})


@dataclass
class Table:
    """A file being read. A bad row stops the reading, unless `skip_bad_rows` asks to list it and go on."""

    path: Path
    file: str
    """The name by which its owner knows it."""
    skip_bad_rows: bool = False
    problems: list[str] = field(default_factory=list)
    bad_rows: int = 0
    lines: int = 0

    def parse(
        self, names: Names, parser: Callable[[dict[str, str], list[str]], Callable[[Row], Parsed]]
    ) -> Iterator[tuple[int, Parsed]]:
        """Each good row with its line. `parser` gets the matched columns and all columns, once per layout."""
        parsers: dict[tuple[str, ...], Callable[[Row], Parsed]] = {}
        rows = 0
        for line, row in self._rows(names):
            rows += 1
            try:
                if (parse_row := parsers.get(columns := tuple(row))) is None:
                    parse_row = parsers[columns] = parser(match_columns(columns, names), list(columns))
                parsed = parse_row(row)
            except InputError as error:
                self.refuse(line, error)
            else:
                yield line, parsed
        if rows and not parsers:  # the header is at fault, not the rows
            raise InputError(self.problems[0])
        if not rows:
            raise InputError(self.problems[0]) if self.problems else InputError(_("There are no rows.")).at(self.file)

    def refuse(self, line: int, error: InputError) -> None:
        if not self.skip_bad_rows:
            raise error.at(self.file, line) from None
        self.bad_rows += 1
        if len(self.problems) < MOST_LISTED_PROBLEMS:
            self.problems.append(str(error.at(self.file, line)))

    def _rows(self, names: Names) -> Iterator[tuple[int, Row]]:
        suffix = Path(self.file).suffix.lower()
        if suffix in OTHER_FORMATS:
            raise InputError(_("Save this as CSV, TSV or JSON Lines first.")).at(self.file)
        text = read_text(read_bytes(self.path, self.file, limit=LARGEST_FILE), self.file)
        lines = io.StringIO(text, newline="").readlines()
        del text
        self.lines = len(lines)
        first = next((line.lstrip() for line in lines if line.strip()), "")
        if not first:
            return iter(())
        if suffix in (".jsonl", ".ndjson", ".json") or first.startswith('{"'):
            return self._json_rows(lines)
        known = {fold(alias) for aliases in names.values() for alias in aliases}
        return delimited_rows(lines, file=self.file, known=known)

    def _json_rows(self, lines: list[str]) -> Iterator[tuple[int, Row]]:
        for number, line in enumerate(lines, start=1):
            if line.isspace():
                continue
            try:
                row = orjson.loads(line)
            except orjson.JSONDecodeError as error:
                message = _(
                    "Each line must be one JSON object, and this is not valid JSON (%(cause)s, at column %(column)d)."
                )
                self.refuse(number, InputError(message % {"cause": error.msg, "column": error.colno}))
                continue
            if isinstance(row, dict):
                yield number, row
            else:
                self.refuse(number, InputError(_("Each line must be one JSON object, in curly brackets.")))
