"""Finding a column whatever its case or spacing."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from annotation.errors import InputError, quote, quote_all
from annotation.i18n import gettext as _

Names = Mapping[str, Sequence[str]]
"""For each thing a reader looks for, the names its column may have, best first."""


ANNOTATOR_NAMES = ("annotator", "annotator_id", "rater", "rater_id", "worker", "worker_id", "coder", "judge")


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


def match_columns(columns: Iterable[str], names: Names) -> dict[str, str]:
    """The column that holds each thing. No column serves twice, and a thing's own name beats another's alias."""
    unused = list(columns)
    found: dict[str, str] = {}
    for rank in range(max(map(len, names.values()))):
        for thing, aliases in names.items():
            if thing in found or rank >= len(aliases):
                continue
            if not (alias := aliases[rank]):
                continue
            matches = [alias] if alias in unused else [column for column in unused if fold(column) == fold(alias)]
            if len(matches) > 1:
                raise InputError(
                    _("The columns %(columns)s could each be %(name)s. Rename all but one.")
                    % {"columns": quote_all(matches), "name": quote(alias)}
                )
            if matches:
                found[thing] = matches[0]
                unused.remove(matches[0])
    return found


def missing_column(name: str, columns: Iterable[str]) -> InputError:
    return InputError(
        _("There is no column named %(name)s. The columns are %(columns)s; rename the right one, or choose it by hand.")
        % {"name": quote(name), "columns": quote_all(columns)}
    )


def field_columns(names: Iterable[str], *, taken: Sequence[str]) -> dict[str, str]:
    """A column for each of an item's fields. Where an export uses the name itself, the field gets `item_` in front."""
    columns = {name: name for name in names}
    for name in sorted(columns.keys() & taken):
        while columns[name] in taken or (columns[name] != name and columns[name] in columns):
            columns[name] = f"item_{columns[name]}"
    return columns


def columns_of(rows: Iterable[Iterable[str]]) -> list[str]:
    """Every column that any row has, in the order of first appearance."""
    return list(dict.fromkeys(name for row in rows for name in row))
