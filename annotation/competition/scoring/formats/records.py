"""The rows of a gold file or a run by id, or one refusal that lists what is wrong with them."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from annotation.competition.scoring.formats.values import UnknownLabelError
from annotation.competition.scoring.key import Key
from annotation.errors import InputError, quote, quote_all
from annotation.formats.cells import as_name
from annotation.formats.columns import Names, fold, match_columns
from annotation.formats.reading.grid import Row, Rows
from annotation.formats.table import MOST_LAYOUTS, Table
from annotation.i18n import gettext as _

MOST_PROBLEMS = 20

Values = dict[str, Any]
Parser = Callable[[Sequence[str]], Callable[[Row], Values]]
"""Gets the columns, once for each layout, and returns what parses such a row."""


class _Problems:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.listed: list[str] = []
        self.hints: dict[str, None] = {}

    def add(self, error: InputError, number: int | None = None) -> None:
        self.listed.append(str(error.at(self.table.file, number, self.table.source.unit)))
        if isinstance(error, UnknownLabelError):
            self.hints[error.hint] = None

    def refusal(self, *last: str) -> InputError:
        return InputError("\n".join([*self.listed, *self.hints, *last]))


def rows_of(table: Table, names: Sequence[str]) -> Rows:
    """Not through `Table.parse`, which would take a column of labels for another tool's export."""
    yield from table.source.rows({*map(fold, names)}) if table.given_rows is None else enumerate(table.given_rows, 1)


def columns_for(names: Names, columns: Sequence[str]) -> dict[str, str]:
    found = match_columns(columns, names)
    if absent := [aliases[0] for name, aliases in names.items() if name not in found]:
        message = _("There is no column named %(names)s. The columns are %(columns)s.")
        raise InputError(message % {"names": quote_all(absent), "columns": quote_all(columns)})
    return found


def read_records(
    table: Table, rows: Rows, id_names: Sequence[str], parser: Parser, key: Key | None = None
) -> dict[str, Values]:
    """With a key, the rows must also answer it in full."""

    @lru_cache(MOST_LAYOUTS)
    def layout(columns: tuple[str, ...]) -> tuple[str, Callable[[Row], Values]]:
        return columns_for({"id": id_names}, columns)["id"], parser(columns)

    problems, records = _Problems(table), {}
    numbers: dict[str, int] = {}
    all_named = True
    for number, row in _until_broken(rows):
        if len(problems.listed) == MOST_PROBLEMS:
            raise problems.refusal(_("The rest was not checked."))
        item = None
        try:
            if isinstance(row, InputError):
                raise row
            id_column, parse = layout(tuple(row))
            item = as_name(row[id_column], "id")
            if numbers.setdefault(item, number) != number or item in records:
                message = _("The id %(id)s is repeated. It is also in line %(number)d.")
                raise InputError(message % {"id": quote(item), "number": numbers[item]})
            if key and item not in key.ids:
                raise InputError(_("The id %(id)s is not in the test set.") % {"id": quote(item)})
            records[item] = values = parse(row)
            if key:
                _check(values, item, key)
        except InputError as error:
            problems.add(error, number)
            all_named &= item is not None
            if isinstance(row, dict) and not layout.cache_info().currsize:  # the header is at fault, not the rows
                break
    if not numbers and not problems.listed:
        problems.add(InputError(_("There are no rows.")))
    elif key and all_named and (missing := _missing(key, numbers)):
        message = _("Ids without a row: %(count)d of %(total)d, namely %(ids)s.")
        counts = {"count": len(missing), "total": len(key.ids), "ids": quote_all(missing, MOST_PROBLEMS)}
        problems.add(InputError(message % counts))
    if problems.listed:
        raise problems.refusal()
    return records


def _until_broken(rows: Rows) -> Iterator[tuple[int, Row | InputError]]:
    try:
        yield from rows
    except InputError as error:
        yield error.number or 0, error


def _missing(key: Key, given: dict[str, int]) -> list[str]:
    return [item for item in key.ids if item not in given and any(key.asks_for(item, each) for each in key.targets)]


def _check(values: Values, item: str, key: Key) -> None:
    for target in key.targets:
        if (value := values[target.name]) is None and key.asks_for(item, target):
            raise InputError(_("There is no value for %(name)s.") % {"name": quote(target.name)})
        if target.kind == "spans" and value and (length := key.lengths[target.name].get(item)) is not None:
            last = max(span["end"] for span in value) - 1
            if last >= length:
                message = _("Position %(position)d is past the text, which has %(length)d code points, counted from 0.")
                raise InputError(message % {"position": last, "length": length})
