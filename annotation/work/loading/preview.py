"""What a load would store, from the start of its file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from annotation.competition.corpus.building import Corpus, Numbered, Tally
from annotation.competition.corpus.recipe import Recipe, RecipeError
from annotation.errors import InputError
from annotation.formats.columns import columns_of
from annotation.formats.items import NewItem
from annotation.formats.table import Table
from annotation.models import Study
from annotation.questions.collected import Gathered, gather
from annotation.questions.inference import Guidance, infer_study
from annotation.work.archive.restoring import read_manifest
from annotation.work.loading.answers import AnswersLoad
from annotation.work.loading.items import built, items_in

ROWS_READ = 200
ROWS_READ_TO_INFER = 3000
ROWS_READ_TO_FILTER = 100_000
BYTES_READ = 40_000_000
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
    item_fields: list[str] = field(default_factory=list)
    """Those of the file's items, by which they could be sampled."""
    corpus: Tally | None = None
    is_partial: bool = False
    """Whether `corpus` covers only the start of the file, and so has no sample."""
    refusal: str | None = None
    """Why the items cannot be filtered or sampled as was asked."""


def preview(
    study: Study | None,
    kind: str,
    table: Table,
    guidance: Guidance | None = None,
    *,
    corpus: Mapping[str, Any] | None = None,
) -> Preview:
    """`kind` is `items` or `answers` for a study, and `import` without one. `corpus` is as for `load_items`."""
    found = Preview()
    with replace(table, skip_bad_rows=True, most_rows=ROWS_READ if study else ROWS_READ_TO_INFER) as start:
        try:
            if study is None:
                found.rows = _import(start, guidance or Guidance())
            elif kind == "items":
                found.rows = _items(study, start, corpus or {}, found)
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


def _items(study: Study, table: Table, options: Mapping[str, Any], found: Preview) -> list[dict[str, Any]]:
    first: list[NewItem] = []
    names: dict[str, None] = {}
    for _number, item in _start(items_in(study, table), table):
        first += [item] * (len(first) < ROWS_SHOWN)
        names |= dict.fromkeys(item.fields)
    found.item_fields = [*names]
    try:
        if first and (recipe := Recipe.of(options)):
            first = _corpus(study, table, Corpus(recipe, study.definition), found)
    except RecipeError as error:
        found.refusal = str(error).removeprefix(f"{table.file}: ")
    return [{"id": item.id, **item.fields} | ({"outputs": item.outputs} if item.outputs else {}) for item in first]


def _corpus(study: Study, table: Table, builder: Corpus, found: Preview) -> list[NewItem]:
    """Reads the file again, and further, because counts and samples need all of it."""
    table.most_rows, table.is_cut_short, table.bad_rows, table.problems = ROWS_READ_TO_FILTER, False, 0, []

    def items() -> Numbered:
        yield from _start(items_in(study, table), table)
        found.is_partial = table.is_cut_short
        if found.is_partial:
            builder.forgo_sample()

    found.corpus = builder.tally
    return [item for _number, item in islice(built(builder, study, table, items()), ROWS_SHOWN)]


def _start(items: Numbered, table: Table) -> Numbered:
    size = 0
    for number, item in items:
        if size > BYTES_READ:
            table.is_cut_short = True
            return
        size += item.size
        yield number, item


def _answers(study: Study, table: Table) -> list[dict[str, Any]]:
    load = AnswersLoad(study, table)
    load.check()
    return _first_answers(load.gathered)


def _first_answers(gathered: Gathered) -> list[dict[str, Any]]:
    return [
        {"item": key, "annotator": name, **collected.answers}
        for key, name, collected in islice(gathered.each(), ROWS_SHOWN)
    ]
