"""Leaving someone's answers out of gold and agreement, and taking them back in."""

from django.db.models import F
from django.db.models.functions import Greatest
from django.utils.translation import gettext as _

from annotation.errors import InputError
from annotation.models import Assignment, Item, Member, sql
from annotation.models.study import locked_study
from annotation.work import seats, studies

LONGEST_REASON = 500


def exclude(member: Member, reason: str = "") -> int:
    """Returns how many answers no longer count. Their seats reopen, and the member gets no more items."""
    if len(reason) > LONGEST_REASON or "\0" in reason:
        raise InputError(_("Give a reason of at most %(limit)d characters.") % {"limit": LONGEST_REASON})
    return _set(member, excluded=True, reason=" ".join(reason.split()))


def include(member: Member) -> int:
    """Returns how many answers count again, also on items that others have completed since."""
    return _set(member, excluded=False, reason="")


def _set(member: Member, *, excluded: bool, reason: str) -> int:
    step, before, after = (-1, Assignment.SUBMITTED, Assignment.EXCLUDED)
    if not excluded:
        step, before, after = 1, after, before
    with locked_study(member.study_id) as study:
        sql.update(sql.get(Member, member.pk), excluded=excluded, exclusion_reason=reason)
        if excluded:
            seats.expire(study, member.assignment_set.filter(status=Assignment.HELD))
        theirs = member.assignment_set.filter(status=before)
        Item.objects.filter(pk__in=theirs.values("item")).update(
            seats=Greatest(F("seats"), F("taken") + step), taken=F("taken") + step, answered=F("answered") + step
        )
        count = theirs.update(status=after)
        studies.reseat(study)
        study.mark_changed()
    return count
