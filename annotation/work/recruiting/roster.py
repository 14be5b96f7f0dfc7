"""Each person's work and active time, for approving and paying."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum, Value
from django.db.models.functions import Least

from annotation.formats.writers import WRITERS
from annotation.models import Arrival, Assignment, Member, Study, Trial
from annotation.work.recruiting.entrances import OUTCOMES, entrance_of, settings_of
from annotation.work.recruiting.trials import CHECK, TEST

LONGEST_ITEM_SECONDS = 300.0
"""More than this on one item is taken to be time away."""
COLUMNS = (
    *("name", "pseudonym", "participant", "route", "panel", "standing", "code", "excluded", "answered", "skipped"),
    *("active_minutes", "test_passed", "test_items", "checks_passed", "checks", "consent"),
)
AT_ONCE = 500


def participants(study: Study) -> QuerySet[Member]:
    return study.member_set.filter(source=Member.Source.INVITED, role=Member.Role.ANNOTATOR).order_by("pk")


def roster(study: Study, people: Sequence[Member]) -> list[dict[str, Any]]:
    seconds = Sum(Least("seconds", Value(LONGEST_ITEM_SECONDS)), filter=Q(seconds__isnull=False), default=0)
    work = _by_member(Assignment, people, time=seconds, skipped=Count("pk", Q(status=Assignment.SKIPPED)))
    trials = _by_member(
        Trial,
        people,
        time=seconds,
        test_items=Count("passed", Q(purpose=TEST)),
        test_passed=Count("pk", Q(purpose=TEST, passed=True)),
        checks=Count("passed", Q(purpose=CHECK)),
        checks_passed=Count("pk", Q(purpose=CHECK, passed=True)),
    )
    ids = dict(Arrival.objects.filter(member__in=people).values_list("member", "participant"))
    crowd = settings_of(entrance_of(study, Member.Route.CROWD)) if any(ids.values()) else None

    def row(member: Member) -> dict[str, Any]:
        own, tried = work.get(member.pk, {}), trials.get(member.pk, {})
        has_code = crowd and ids.get(member.pk) and member.standing in OUTCOMES
        found = own | tried | {name: getattr(member, name) for name in COLUMNS if hasattr(member, name)}
        found |= {
            "pseudonym": study.pseudonym(member.name),
            "participant": ids.get(member.pk),
            "code": getattr(crowd, member.standing) if has_code else None,
            "active_minutes": round((own.get("time", 0) + tried.get("time", 0)) / 60, 1),
            "consent": member.consented or None,
        }
        return {name: found.get(name, 0) for name in COLUMNS}

    return [*map(row, people)]


def _by_member(model: Any, people: Sequence[Member], **sums: Any) -> dict[int, dict[str, Any]]:
    return {row.pop("member"): row for row in model.objects.filter(member__in=people).values("member").annotate(**sums)}


def roster_file(study: Study, file_format: str) -> Iterator[bytes]:
    """With a column for each question of the questionnaire."""
    people = [*participants(study)]
    prompts = {prompt: f"about: {prompt}" for each in people for prompt in each.questionnaire or ()}
    rows = (
        row | {column: (member.questionnaire or {}).get(prompt) for prompt, column in prompts.items()}
        for start in range(0, len(people), AT_ONCE)
        for some in [people[start : start + AT_ONCE]]
        for member, row in zip(some, roster(study, some), strict=True)
    )
    return WRITERS[file_format].write([*COLUMNS, *prompts.values()], rows)
