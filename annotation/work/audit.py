"""The audit log: who took data out, or changed who and what counts."""

import time

from annotation.models import Event, Member, Study, sql


def record(study: Study, by: Member | None, action: Event.Action, subject: str) -> None:
    """Within a change's own transaction, so that neither is stored without the other. `by` is None for a command."""
    with sql.writing():
        Event.objects.create(study=study, slug=study.slug, by=by.name if by else None, action=action, subject=subject)


def record_export(study: Study, by: Member | None, file: str, *, real_names: bool = False) -> None:
    record(study, by, Event.Action.EXPORTED, _named(file, real_names))


def record_listing(by: Member, what: str, *, real_names: bool) -> None:
    """Reading through the API a page at a time is one export, for as long as nothing else happens within the hour."""
    last, file = by.study.event_set.order_by("pk").last(), f"{what}, through the API"
    if not (last and (last.by, last.subject) == (by.name, _named(file, real_names)) and last.at > time.time() - 3600):
        record_export(by.study, by, file, real_names=real_names)


def _named(file: str, real_names: bool) -> str:
    return file + " (real names)" * real_names
