import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any

import orjson

from annotation.formats.writers import through_file
from annotation.models import Assignment, Item, Revision, Study
from annotation.work.archive.layout import (
    ITEMS,
    MANIFEST,
    ArchivedAssignment,
    ArchivedMember,
    ArchivedRevision,
    Manifest,
)
from annotation.work.loading.pending import finish_pending
from annotation.work.reading import position_ranges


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
