"""The one reader of users' files, behind the pages, the API and every command."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self, TypeVar

from annotation.errors import InputError, quote, quote_all
from annotation.formats.columns import Names, fold, match_columns, missing_column
from annotation.formats.reading.grid import Row, Rows
from annotation.formats.reading.source import Source
from annotation.formats.tools import recognise
from annotation.formats.tools.base import Conversion
from annotation.i18n import gettext as _

MOST_LISTED_PROBLEMS = 1000
MOST_LAYOUTS = 1000

Parsed = TypeVar("Parsed")
ParserFactory = Callable[[dict[str, str], list[str]], Callable[[Row], Parsed]]
"""Gets the matched columns and all columns, once for each layout, and returns what parses such a row."""


@dataclass
class Table:
    """A file being read. A bad row stops the reading, unless `skip_bad_rows` asks to list it and go on."""

    path: Path
    file: str
    """The name by which its owner knows it."""
    skip_bad_rows: bool = False
    mapping: Mapping[str, str] = field(default_factory=dict)
    """Columns chosen by hand, such as `text` → `Tweet body`."""
    allow_blank_texts: bool = False
    most_rows: int | None = None
    given_rows: Sequence[Row] | None = None
    """Rows that are in memory already, in place of a file."""

    problems: list[str] = field(default_factory=list)
    bad_rows: int = 0
    is_cut_short: bool = False
    """Set when there are more rows than `most_rows`."""
    columns: dict[str, None] = field(default_factory=dict)
    matched: dict[str, str] = field(default_factory=dict)
    """For each thing that was looked for, the column that holds it."""
    sought: list[str] = field(default_factory=list)
    assumptions: dict[str, None] = field(default_factory=dict)
    conversion: Conversion | None = None
    """Set when the file is another tool's export."""

    @classmethod
    def of_rows(cls, rows: Sequence[Row], name: str, mapping: Mapping[str, str] | None = None) -> Self:
        return cls(Path(), name, mapping=mapping or {}, given_rows=rows)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.source.close()

    @cached_property
    def source(self) -> Source:
        source = Source(self.path, self.file)
        if self.given_rows is not None:
            source.unit = "row"
        return source

    @property
    def share_read(self) -> float:
        return 1 if self.given_rows is not None else self.source.share_read

    @property
    def notes(self) -> list[str]:
        """What was assumed, and what was left out."""
        return [*self.source.notes, *(self.conversion.notes() if self.conversion else ()), *self.assumptions]

    def parse(
        self, names: Names, parser: ParserFactory[Parsed], *, as_items: bool = False
    ) -> Iterator[tuple[int, Parsed]]:
        """Each good row with its number."""
        names = self._with_mapping(names)
        parsers: dict[tuple[str, ...], Callable[[Row], Parsed]] = {}
        any_rows = False
        for number, row in self._rows(names, as_items=as_items):
            any_rows = True
            try:
                if isinstance(row, InputError):
                    raise row
                if (parse_row := parsers.get(columns := tuple(row))) is None:
                    if len(parsers) > MOST_LAYOUTS:
                        parsers.clear()
                    parse_row = parsers[columns] = parser(self._match(columns, names), list(columns))
                parsed = parse_row(row)
            except InputError as error:
                self.refuse(number, error)
            else:
                yield number, parsed
        if not any_rows:
            raise InputError(_("There are no rows.")).at(self.file)
        if not parsers:  # the header is at fault, not the rows
            raise InputError(self.problems[0])

    def chosen_columns(self, group: str, columns: Sequence[str]) -> list[str]:
        """The columns listed by hand as `annotators` or as `systems`."""
        names = [name.strip() for name in self.mapping.get(group, "").split(",") if name.strip()]
        if absent := [name for name in names if name not in columns]:
            raise missing_column(absent[0], columns)
        return names

    def refuse(self, number: int, error: InputError) -> None:
        located = error.at(self.file, number, self.source.unit)
        if not self.skip_bad_rows:
            raise located from None
        self.bad_rows += 1
        if len(self.problems) < MOST_LISTED_PROBLEMS:
            self.problems.append(str(located))

    def _with_mapping(self, names: Names) -> Names:
        self.sought = [thing.lstrip(":") for thing in names]
        if self.given_rows is None and (unknown := self.mapping.keys() - {*self.sought, "annotators", "systems"}):
            message = _("%(name)s is not something that this file can hold. A column can be chosen for %(valid)s.")
            raise InputError(message % {"name": quote(unknown.pop()), "valid": quote_all(self.sought)})
        chosen = {thing: (self.mapping[thing.lstrip(":")],) for thing in names if thing.lstrip(":") in self.mapping}
        return chosen | {thing: aliases for thing, aliases in names.items() if thing not in chosen}

    def _match(self, columns: Sequence[str], names: Names) -> dict[str, str]:
        self.columns |= dict.fromkeys(columns)
        found = match_columns(columns, names)
        self.matched |= {thing.lstrip(":"): column for thing, column in found.items()}
        for thing, column in self.mapping.items():
            if column and thing in self.sought and thing not in self.matched:
                raise InputError(
                    _("There is no column %(name)s. The columns are %(columns)s.")
                    % {"name": quote(column), "columns": quote_all(columns)}
                )
        return found

    def _rows(self, names: Names, *, as_items: bool) -> Rows:
        known = {fold(alias) for aliases in names.values() for alias in aliases} - {""} | {"unitid", "workerid"}

        def raw() -> Rows:
            rows = self.source.rows(known) if self.given_rows is None else enumerate(self.given_rows, 1)
            return rows if self.most_rows is None else start_of(rows)

        def start_of(rows: Rows) -> Rows:
            yield from islice(rows, self.most_rows)
            self.is_cut_short = next(rows, None) is not None

        try:
            self.conversion = self.conversion or recognise(raw, self.source.name.stem, as_items=as_items)
            yield from self.conversion.rows(raw, as_items=as_items) if self.conversion else raw()
        except InputError as error:
            raise error.at(self.file, error.number, self.source.unit) from None


@contextmanager
def received(file: str, content: Iterable[bytes]) -> Iterator[Table]:
    """An upload that is read at once, and not kept."""
    with tempfile.NamedTemporaryFile() as stored:
        stored.writelines(content)
        stored.flush()
        with Table(Path(stored.name), file) as table:
            yield table
