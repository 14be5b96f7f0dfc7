"""What an annotator does: take the next item, answer it, skip it, look back."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from annotation.errors import InputError
from annotation.models import Assignment, Flag, Item, Member, Study, sql
from annotation.models.study import locked_study
from annotation.work import blinding, jobs, seats

RETRY_AFTER_SECONDS = 3
JUDGING_SECONDS = 1
LONGEST_COMMENT = 2000
RENEW_AFTER_SHARE = 0.05
"""A hold that has run for this share of its time starts again when its holder is heard from."""


@dataclass(frozen=True)
class Offer:
    next: dict[str, Any] | None
    ahead: dict[str, Any] | None
    retry_after: int | None
    """Set when there is nothing now, but others hold seats that may return."""
    progress: dict[str, int]
    guidelines: int
    """The current version."""


def take_next(member: Member, *, ahead: bool = False) -> Offer:
    with _locked(member) as (study, member):
        return _offer(study, member, ahead=ahead)


def submit(
    member: Member,
    assignment_id: int,
    answers: Any,
    *,
    revision: int | None = None,
    seconds: float | None = None,
    guidelines: int | None = None,
    ahead: bool = False,
) -> tuple[str, Offer]:
    """The assignment's status once the answers are durable, and what comes next.

    `guidelines` is the version that the annotator had before them, which a page left open may make an earlier one.
    """
    with _locked(member) as (study, member):
        assignment = _own(member, assignment_id)
        item = sql.get(Item, assignment.item_id)
        answers = blinding.unblind(study.definition, assignment, item, answers)
        if revision is None or revision > assignment.revision or assignment.answers is None:
            version = min(guidelines or study.guidelines_version, study.guidelines_version)
            seats.record_answers(study, member, assignment, item, answers, version, seconds=seconds)
            sql.update(assignment, revision=revision or assignment.revision)
        return blinding.shown_status(assignment), _offer(study, member, ahead=ahead)


def skip(member: Member, assignment_id: int, *, ahead: bool = False) -> tuple[str, Offer]:
    with _locked(member) as (study, member):
        assignment = _own(member, assignment_id)
        seats.record_skip(study, assignment)
        return blinding.shown_status(assignment), _offer(study, member, ahead=ahead)


def flag(member: Member, assignment_id: int, comment: str) -> None:
    """Tells the lead that something is wrong with the item. A second comment is added to their first."""
    if not 0 < len(comment := comment.strip()) <= LONGEST_COMMENT:
        raise InputError(_("Say what is wrong, in at most %(limit)s characters.") % {"limit": f"{LONGEST_COMMENT:,}"})
    with _locked(member) as (study, member):
        own = {"study": study, "member": member, "item_id": _own(member, assignment_id).item_id}
        found = Flag.objects.filter(**own).first() or Flag(**own, comment="")
        if found.resolved or not found.comment.endswith(comment):
            found.comment = f"{found.comment}\n{comment}".strip()[-5 * LONGEST_COMMENT :]
            found.resolved, found.flagged_at = False, time.time()
            found.save()


def previous(member: Member, *, before: int | None) -> dict[str, Any] | None:
    """Their latest answered or skipped assignment with an id below `before`."""
    done = Assignment.objects.filter(member=member, held_at__isnull=False).exclude(item__state=Item.WITHDRAWN)
    done = done.exclude(status__in=(Assignment.HELD, Assignment.EXPIRED))
    found = (done.filter(pk__lt=before) if before else done).select_related("item").order_by("-pk").first()
    return blinding.present(member.study.definition, found) if found else None


@contextmanager
def _locked(member: Member) -> Iterator[tuple[Study, Member]]:
    with locked_study(member.study_id) as study:
        # Read again under the lock: another tab may have moved the cursor, or an owner removed the member.
        if not (current := sql.select(Member, "id = %s AND NOT removed", member.pk)):
            raise Member.DoesNotExist
        yield study, current[0]


def _own(member: Member, assignment_id: int) -> Assignment:
    # An answer loaded from a file was never held, and has no order under which to show its outputs.
    if not (
        found := sql.select(Assignment, "id = %s AND member_id = %s AND held_at IS NOT NULL", assignment_id, member.pk)
    ):
        raise Assignment.DoesNotExist
    return found[0]


def _offer(study: Study, member: Member, *, ahead: bool) -> Offer:
    held = _renew_own_and_expire_others(study, member)
    retry_after = None
    if not held and not member.excluded:
        hold, retry_after = _claim_or_wait(study, member)
        held = [hold] if hold else []
        if not hold and study.definition.max_answers_per_item:
            retry_after = _wait_for_next_round(study, member) or retry_after
    if ahead and len(held) == 1 and (hold := seats.claim(study, member, ahead=True)):
        held.append(hold)
    shown = [blinding.present(study.definition, hold) for hold in held[: 1 + ahead]]
    progress = {
        "answered": member.answered,
        "left": seats.seats_left_for(study, member, holds=len(held)) if held else 0,
    }
    return Offer(
        shown[0] if shown else None,
        shown[1] if len(shown) > 1 else None,
        retry_after,
        progress,
        study.guidelines_version,
    )


def _renew_own_and_expire_others(study: Study, member: Member) -> list[Assignment]:
    """Holds run out here, in somebody's request, so that expiry needs no running worker."""
    now, lifetime = time.time(), study.definition.hold_minutes * 60
    holds = sql.select(
        Assignment,
        "study_id = %s AND status = 'held' AND (member_id = %s OR held_at < %s) ORDER BY ahead, held_at",
        *(study.pk, member.pk, now - lifetime),
    )
    seats.expire(study, [hold for hold in holds if hold.member_id != member.pk])
    own = [hold for hold in holds if hold.member_id == member.pk]
    for place, hold in enumerate(own):
        hold.item = sql.get(Item, hold.item_id)
        if hold.ahead != (place > 0) or now - (hold.held_at or 0) > lifetime * RENEW_AFTER_SHARE:
            sql.update(hold, ahead=place > 0, held_at=now)
    return own


def _claim_or_wait(study: Study, member: Member) -> tuple[Assignment | None, int | None]:
    while not (hold := seats.claim(study, member, ahead=False)):
        if not (in_the_way := seats.holds_in_the_way(study, member)):
            return None, None
        if not in_the_way[0].ahead or time.time() - (in_the_way[0].held_at or 0) < seats.AHEAD_GRACE_SECONDS:
            return None, RETRY_AFTER_SECONDS
        seats.expire(study, in_the_way)
    return hold, None


def _wait_for_next_round(study: Study, member: Member) -> int | None:
    """Doubtful items are looked for when someone runs out of work, since each fit is then as informed as it can be."""
    could_help, is_busy = member.answered < study.released, seats.has_work_out(study)
    if study.awaits_judging and (could_help or not is_busy):
        jobs.ensure_running(study, "overlap")
        return JUDGING_SECONDS if could_help else None
    return RETRY_AFTER_SECONDS if could_help and is_busy else None
