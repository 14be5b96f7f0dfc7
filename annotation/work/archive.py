"""A whole study in one ZIP file, and back. The layout is described in docs/files.md."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import IO, Annotated, Any, Literal

import orjson
from django.db import IntegrityError
from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from annotation.errors import InputError, quote
from annotation.formats.cells import as_name
from annotation.formats.reading.files import LONGEST_LINE, damaged
from annotation.formats.reading.source import MEMBER
from annotation.formats.table import Table
from annotation.formats.writers import through_file
from annotation.models import Assignment, Item, Member, Revision, Study, sql
from annotation.models.fields import to_json
from annotation.models.study import locked_study
from annotation.questions.answers import clean_answers
from annotation.questions.definition import Definition
from annotation.work import studies
from annotation.work.loading.pending import finish_pending
from annotation.work.loading.summary import Progress, sized_batches
from annotation.work.reading import position_ranges

MANIFEST, ITEMS = "goldpanel.json", "items.jsonl"
FORMAT = 1

Name = Annotated[str, AfterValidator(lambda name: as_name(name, _("name")))]
Moment = Annotated[float, Field(ge=0, le=1e11)] | None


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class ArchivedMember(Shape):
    name: Name
    role: Member.Role
    source: Member.Source
    removed: bool
    answered_at: Moment


class Manifest(Shape):
    format: Literal[1]
    slug: str
    salt: str = Field(pattern="^[0-9a-f]{16}$")
    definition: Definition
    field_names: list[str]
    items: int
    members: list[ArchivedMember]


class ArchivedRevision(Shape):
    answers: dict[str, Any]
    submitted_at: Moment


class ArchivedAssignment(Shape):
    member: str
    status: Literal["submitted", "surplus", "skipped"]
    answers: dict[str, Any] | None
    order: list[str] | None
    held_at: Moment
    submitted_at: Moment
    seconds: float | None
    revisions: list[ArchivedRevision]


class ArchivedItem(Shape):
    id: Name
    fields: dict[str, Any]
    outputs: dict[str, str] | None
    withdrawn: bool
    assignments: list[ArchivedAssignment]


def write_archive(study: Study) -> Iterator[bytes]:
    def write(file: IO[bytes]) -> None:
        finish_pending(study)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            with archive.open(ITEMS, "w", force_zip64=True) as lines:
                for start, end in position_ranges(study):
                    lines.write(
                        b"".join(
                            orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE) for item in _items(study, start, end)
                        )
                    )
            members = [ArchivedMember.model_validate(member) for member in study.member_set.order_by("pk")]
            about = {name: getattr(study, name) for name in ("slug", "salt", "field_names")}
            manifest = Manifest.model_construct(
                format=1, definition=study.definition, items=study.item_count, members=members, **about
            )
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))

    return through_file(write)


def _items(study: Study, start: int, end: int) -> Iterator[dict[str, Any]]:
    items = Item.objects.filter(study=study, position__gt=start, position__lte=end)
    work = Assignment.objects.filter(item__in=items).exclude(status__in=(Assignment.HELD, Assignment.EXPIRED))
    revisions, assignments = defaultdict(list), defaultdict(list)
    for revision in (
        Revision.objects.filter(assignment__in=work).order_by("pk").values("assignment", *ArchivedRevision.model_fields)
    ):
        revisions[revision.pop("assignment")].append(revision)
    columns = [name for name in ArchivedAssignment.model_fields if name not in ("member", "revisions")]
    for pk, item_id, member, *values in work.order_by("member").values_list("pk", "item", "member__name", *columns):
        assignments[item_id].append(
            {"member": member, **dict(zip(columns, values, strict=True)), "revisions": revisions[pk]}
        )
    for pk, key, fields, outputs, state in items.order_by("position").values_list(
        "pk", "key", "fields", "outputs", "state"
    ):
        yield {
            "id": key,
            "fields": fields,
            "outputs": outputs,
            "withdrawn": state == Item.WITHDRAWN,
            "assignments": assignments[pk],
        }


def read_manifest(table: Table) -> Manifest | None:
    """None if the file is not an archive."""
    try:
        if not (archive := table.source.zip) or MANIFEST not in archive.namelist():
            return None
        with archive.open(MANIFEST) as file:
            content = orjson.loads(file.read(LONGEST_LINE))
        if content["format"] > FORMAT:
            raise InputError(_("This archive comes from a newer Goldpanel. Upgrade this one first."))
        return Manifest.model_validate(content)
    except InputError as error:
        raise error.at(table.file) from None
    except Exception as error:  # a damaged ZIP or JSON fails in many ways, and all mean the same to its owner
        raise damaged().at(table.file) from error


def restore(draft: Study, table: Table, manifest: Manifest, progress: Progress) -> None:
    """Checks every item and answer as a load would, since an archive is a file like any other."""
    answered: Counter[str] = Counter()
    try:
        created = Member.objects.bulk_create(Member(study=draft, **member.model_dump()) for member in manifest.members)
        members = {member.name: member.pk for member in created}
        for batch in sized_batches(
            _read_items(table, manifest, members),
            lambda item: len(to_json([item.fields, item.outputs]) or "") + 4000 * len(item.assignments),
        ):
            with locked_study(draft.pk) as study:
                _store(study, batch, members)
            answered.update(each.member for item in batch for each in item.assignments if each.answers is not None)
            progress(study.item_count / (manifest.items or 1))
    except IntegrityError:
        raise damaged().at(table.file) from None
    with locked_study(draft.pk) as study:
        if study.item_count != manifest.items:
            raise damaged().at(table.file)
        sql.update(study, salt=manifest.salt, field_names=manifest.field_names)
        sql.execute_many(
            "UPDATE member SET answered = %s WHERE id = %s",
            [(count, members[name]) for name, count in answered.items()],
        )
        studies.reseat(study)


def _read_items(table: Table, manifest: Manifest, members: dict[str, int]) -> Iterator[ArchivedItem]:
    definition = manifest.definition
    try:
        for number, row in table.source.rows(set()):
            try:
                if isinstance(row, InputError):
                    raise row
                row.pop(MEMBER)
                item = ArchivedItem.model_validate(row)
                shown = [item.fields.get(name) for name in definition.show if name != "id"]
                fits = all(isinstance(text, str) for text in shown) and bool(item.outputs) == definition.has_outputs
                if not fits or not set(item.fields) <= set(manifest.field_names):
                    raise InputError(_("The item does not fit the study."))
                for each in item.assignments:
                    if each.member not in members or sorted(each.order or item.outputs or ()) != sorted(
                        item.outputs or ()
                    ):
                        raise InputError(
                            _("The work of %(name)s does not fit the study.") % {"name": quote(each.member)}
                        )
                    if each.answers is not None:
                        each.answers = clean_answers(definition, each.answers, item.fields, item.outputs, partial=True)
            except ValidationError as error:
                raise InputError(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}.", number) from None
            except InputError as error:
                raise InputError(str(error), number) from None
            yield item
    except InputError as error:
        raise error.at(f"{table.file}: {ITEMS}", error.number) from None


def _store(study: Study, batch: list[ArchivedItem], members: dict[str, int]) -> None:
    rows = []
    for position, item in enumerate(batch, start=study.item_count + 1):
        statuses = Counter(each.status for each in item.assignments)
        state, answered = Item.WITHDRAWN if item.withdrawn else Item.LIVE, statuses["submitted"]
        rows.append(
            (
                study.pk,
                position,
                state,
                answered,
                answered,
                answered,
                statuses["skipped"],
                item.id,
                to_json(item.fields),
                to_json(item.outputs),
            )
        )
    sql.insert_many(
        Item, ("study_id", "position", "state", "seats", "taken", "answered", "skips", "key", "fields", "outputs"), rows
    )
    ids = dict(
        sql.query('SELECT "key", id FROM item WHERE study_id = %s AND position > %s', study.pk, study.item_count)
    )
    work = [(ids[item.id], members[each.member], each) for item in batch for each in item.assignments]
    sql.insert_many(
        Assignment,
        ("study_id", "item_id", "member_id", "status", "answers", "order", "held_at", "submitted_at", "seconds"),
        [
            (
                study.pk,
                item_id,
                member_id,
                each.status,
                to_json(each.answers),
                to_json(each.order),
                each.held_at,
                each.submitted_at,
                each.seconds,
            )
            for item_id, member_id, each in work
        ],
    )
    Revision.objects.bulk_create(
        Revision(assignment=Assignment.objects.get(item=item_id, member=member_id), **revision.model_dump())
        for item_id, member_id, each in work
        for revision in each.revisions
    )
    largest = max(len(row[-2] or "") + len(row[-1] or "") for row in rows)
    sql.update(study, item_count=study.item_count + len(batch), largest_item=max(study.largest_item, largest))
