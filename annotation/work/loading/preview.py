"""What a load would store, from the start of its file."""

from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from annotation.errors import InputError
from annotation.formats.columns import columns_of
from annotation.formats.table import Table
from annotation.models import Study
from annotation.questions.collected import Gathered, gather
from annotation.questions.inference import Guidance, infer_study
from annotation.work.archive.restoring import read_manifest
from annotation.work.loading.answers import AnswersLoad
from annotation.work.loading.items import items_in

ROWS_READ = 200
ROWS_READ_TO_INFER = 3000
ROWS_SHOWN = 8


@dataclass
class Preview:
    rows: list[dict[str, Any]] = field(default_factory=list)
    """The first items or answers, as they would be stored."""
    hidden: list[str] = field(default_factory=list)
    """The columns of `rows` that annotators would not see."""
    columns: list[str] = field(default_factory=list)
    matched: dict[str, str | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def preview(study: Study | None, kind: str, table: Table, guidance: Guidance | None = None) -> Preview:
    """`kind` is `items` or `answers` for a study, and `import` without one."""
    found = Preview()
    with replace(table, skip_bad_rows=True, most_rows=ROWS_READ if study else ROWS_READ_TO_INFER) as start:
        try:
            if study is None:
                found.rows = _import(start, guidance or Guidance())
            elif kind == "items":
                found.rows = _items(study, start)
                visible = ("id", "outputs", *study.definition.show)
                found.hidden = [name for name in columns_of(found.rows) if name not in visible]
            else:
                found.rows = _answers(study, start)
        except InputError as error:
            start.problems[:] = [str(error)]
    irrelevant = {"truth", "value"}
    if study and kind == "answers":
        irrelevant = set() if study.definition.has_outputs else {"system"}
    found.columns, found.notes, found.problems = list(start.columns), start.notes, start.problems[:ROWS_SHOWN]
    found.matched = {thing: start.matched.get(thing) for thing in start.sought if thing not in irrelevant}
    return found


def _import(table: Table, guidance: Guidance) -> list[dict[str, Any]]:
    if manifest := read_manifest(table):
        return [{"title": manifest.definition.title, "items": manifest.items, "members": len(manifest.members)}]
    inferred = infer_study(table, guidance)
    return _first_answers(gather(inferred.definition, table, inferred.rows, lambda keys: inferred.items))


def _items(study: Study, table: Table) -> list[dict[str, Any]]:
    rows = [
        {"id": item.id, **item.fields} | ({"outputs": item.outputs} if item.outputs else {})
        for _number, item in items_in(study, table)
    ]
    return rows[:ROWS_SHOWN]


def _answers(study: Study, table: Table) -> list[dict[str, Any]]:
    load = AnswersLoad(study, table)
    load.check()
    return _first_answers(load.gathered)


def _first_answers(gathered: Gathered) -> list[dict[str, Any]]:
    return [
        {"item": key, "annotator": name, **collected.answers}
        for key, name, collected in islice(gathered.each(), ROWS_SHOWN)
    ]
