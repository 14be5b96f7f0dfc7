"""PAN's n-gram baseline on folders of the task's own files."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from annotation.competition.baselines.catalogue import BASELINES
from annotation.competition.targets import CELEBRITY_TEXT, Example, Target
from annotation.errors import InputError, quote, quote_all
from annotation.formats.cells import as_name, as_number, same_name
from annotation.formats.columns import Names
from annotation.formats.reading.grid import Row
from annotation.formats.table import Table
from annotation.i18n import gettext as _

FEEDS = {"follower": "text", "celebrity": CELEBRITY_TEXT}
"""The field under which each kind of feed reaches its baseline."""
LABELS_FILE = "labels.ndjson"
TARGETS = (Target("occupation", "choice"), Target("gender", "choice"), Target("birthyear", "year"))


def profile_authors(train_folder: Path, input_folder: Path, feeds: str, note: Callable[[str], None]) -> list[Row]:
    """The rows of `labels.ndjson`, with ids as the input gave them."""
    file, field = f"{feeds}-feeds.ndjson", FEEDS[feeds]
    traits = {"occupation": _label, "gender": _label, "birthyear": _year}
    labels = {author["id"]: author for author in _authors(train_folder / LABELS_FILE, traits)}
    given_ids = {}

    def train() -> Iterator[Example]:
        waiting = dict(labels)
        for author in _authors(train_folder / file, {"text": _feed}):
            if (gold := waiting.pop(author["id"], None)) is None:
                message = _("The id %(id)s is not in %(file)s.") % {"id": quote(author["id"]), "file": LABELS_FILE}
                raise InputError(message).at(str(train_folder / file), author["line"])
            yield gold | {field: author["text"]}
        if waiting:
            message = _("These ids have labels and no feed: %(ids)s.") % {"ids": quote_all(waiting, 10)}
            raise InputError(message).at(str(train_folder / file))

    def test() -> Iterator[Example]:
        for author in _authors(input_folder / file, {"text": _feed}):
            given_ids[author["id"]] = author["given_id"]
            yield {"id": author["id"], field: author["text"]}

    predictions = BASELINES[f"{feeds}-ngrams"].predict(train, test, TARGETS, fields=[field], note=note)
    return [{"id": given_ids[key]} | predicted for key, predicted in predictions.items()]


def _authors(path: Path, readers: Mapping[str, Callable[[Any], Any]]) -> Iterator[Row]:
    names: Names = {name: (name,) for name in ("id", *readers)}
    seen: set[str] = set()

    def parser(found: dict[str, str], columns: list[str]) -> Callable[[Row], Row]:
        if missing := [name for name in names if name not in found]:
            message = _("There is no %(name)s, only %(columns)s.")
            raise InputError(message % {"name": quote(missing[0]), "columns": quote_all(columns)})

        def parse(row: Row) -> Row:
            if (key := as_name(row[found["id"]], _("id"))) in seen:
                raise InputError(_("The id %(id)s is used twice.") % {"id": quote(key)})
            seen.add(key)
            values = {name: read(row[found[name]]) for name, read in readers.items()}
            return values | {"id": key, "given_id": row[found["id"]]}

        return parse

    with Table(path, str(path)) as table:
        try:
            table.source.stream = path.open("rb")  # feeds may be larger than the limit on files that are loaded
        except OSError as error:
            raise InputError(f"{error.strerror}.").at(str(path)) from None
        for number, author in table.parse(names, parser, as_items=True):
            yield author | {"line": number}


def _label(cell: Any) -> str:
    if not isinstance(cell, str) or not cell.strip():
        raise InputError(_("An occupation or a gender must be a word, and %(value)s is not.") % {"value": quote(cell)})
    return same_name(cell.strip())


def _year(cell: Any) -> int:
    year = as_number(cell)
    if type(year) not in (int, float) or year % 1 or not 1000 <= year <= 9999:
        raise InputError(_("The birth year %(value)s is not a year such as 1985.") % {"value": quote(cell)})
    return int(year)


def _feed(cell: Any) -> list[Any]:
    if not isinstance(cell, list) or not all(
        isinstance(post, str) for part in cell for post in (part if isinstance(part, list) else [part])
    ):
        raise InputError(_("“text” must be a list of posts, or a list of feeds that are each a list of posts."))
    return cell
