"""Gold, answers and items as rows and files. The columns are described in docs/files.md."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from annotation.formats.writers import WRITERS
from annotation.models import Assignment, Member, Study
from annotation.questions.answers import value_of
from annotation.questions.definition import gold_columns
from annotation.questions.gold import item_gold
from annotation.work.reading import stored_items

Rows = Iterator[dict[str, Any]]
Export = tuple[list[str], Rows]


def export(study: Study, what: str, file_format: str) -> Iterator[bytes]:
    return WRITERS[file_format].write(*EXPORTS[what](study))


def _items(study: Study) -> Export:
    outputs = ["outputs"] if study.definition.has_outputs else []
    renamed = _field_columns(study.field_names, taken=["id", *outputs])

    def rows() -> Rows:
        for item in stored_items(study):
            row = {"id": item.key} | {renamed[name]: value for name, value in item.fields.items()}
            yield row | {"outputs": item.outputs} if outputs else row

    return ["id", *renamed.values(), *outputs], rows()


def _gold(study: Study) -> Export:
    definition = study.definition
    columns = {question.name: gold_columns(question) for question in definition.questions}
    own = [
        *(["outputs"] if definition.has_outputs else []),
        *(name for names in columns.values() for name in names),
        "answers",
        "complete",
    ]
    renamed = _field_columns(study.field_names, taken=["id", *own])
    panel = {member.pk for member in study.member_set.all() if member.is_on_panel}

    def rows() -> Rows:
        for item in stored_items(study):
            if item.withdrawn:
                continue
            row: dict[str, Any] = {"id": item.key} | {renamed[name]: value for name, value in item.fields.items()}
            if definition.has_outputs:
                row["outputs"] = item.outputs
            counted = {each.member_id: each.answers for each in item.answers if each.status == Assignment.SUBMITTED}
            for gold in item_gold(definition, list(counted.values()), item.fields, item.outputs):
                cells = zip(columns[gold.question.name], gold.cells, strict=True)
                if gold.output is None:
                    row.update(cells)
                else:
                    for column, cell in cells:
                        row.setdefault(column, {})[gold.output] = cell
            row["answers"] = len(counted)
            wanted = definition.answers_per_item
            row["complete"] = bool(counted) and (panel <= counted.keys() if wanted == "all" else len(counted) >= wanted)
            yield row

    return ["id", *renamed.values(), *own], rows()


def _answers(study: Study) -> Export:
    definition = study.definition
    per_output = definition.has_outputs
    per_item = any(question.per == "item" for question in definition.questions)
    first = ["item", "annotator", *(["system"] if per_output else []), *definition.by_name]
    last = [*(["output", "position"] if per_output else []), "status", "source", "submitted_at", "seconds"]
    renamed = _field_columns((name for name in definition.show if name != "id"), taken=first + last)

    def rows() -> Rows:
        members: dict[int, Member] = {}
        for item in stored_items(study, only_answered=True):
            shown = {column: item.fields.get(name) for name, column in renamed.items()}
            for each in item.answers:
                if each.member_id not in members:  # someone may join while the export runs
                    members = study.member_set.in_bulk()
                member = members[each.member_id]
                about = {
                    "status": "withdrawn"
                    if item.withdrawn
                    else "counted"
                    if each.status == Assignment.SUBMITTED
                    else "surplus",
                    "source": member.source,
                    "submitted_at": each.submitted_at
                    and datetime.fromtimestamp(each.submitted_at, UTC).isoformat(timespec="seconds"),
                    "seconds": each.seconds,
                }
                for system in [*([None] if per_item else []), *(item.outputs or ())]:
                    values = {
                        question.name: value_of(each.answers, question, system)
                        if (question.per == "item") == (system is None)
                        else None
                        for question in definition.questions
                    }
                    row: dict[str, Any] = {"item": item.key, "annotator": member.name}
                    if not per_output:
                        yield row | values | shown | about
                    elif system is None or any(value is not None for value in values.values()):
                        position = each.order.index(system) + 1 if system and each.order else None
                        output = {"output": system and (item.outputs or {})[system], "position": position}
                        yield row | {"system": system} | values | shown | output | about

    return [*first, *renamed.values(), *last], rows()


def _field_columns(names: Iterable[str], *, taken: Sequence[str]) -> dict[str, str]:
    """A column for each field. Where the export uses the name itself, the field gets `item_` in front."""
    columns = {name: name for name in names}
    for name in columns.keys() & taken:
        while columns[name] in taken or (columns[name] != name and columns[name] in columns):
            columns[name] = f"item_{columns[name]}"
    return columns


EXPORTS: dict[str, Callable[[Study], Export]] = {"gold": _gold, "answers": _answers, "items": _items}
