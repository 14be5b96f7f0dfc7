"""How far a study has come, and what stands in its way."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery, Sum, Value
from django.db.models.functions import Coalesce, Greatest
from django.utils.translation import ngettext

from annotation.models import Assignment, Item, Member, Study, sql
from annotation.work.loading.pending import finish_abandoned

STATES = ("unfinished", "complete", "stuck", "withdrawn")


@dataclass(frozen=True)
class Progress:
    items: int
    """Not counting withdrawn ones."""
    complete: int
    unfinished: int
    stuck: int
    """Skipped too often, or wanting more answers than the people left can give."""
    withdrawn: int
    answers: int
    """Counted answers."""
    answers_left: int
    percent: int
    """The share of the wanted answers that are in, rounded down."""
    annotators: int
    warning: str | None


class Standing:
    """Sorts a study's items by how far they have come."""

    def __init__(self, study: Study) -> None:
        finish_abandoned(study)
        self.study = study
        members = sql.select(Member, "study_id = %s", study.pk)
        wanted = study.definition.answers_per_item
        everyone = wanted == "all"
        self.annotators = [
            each for each in members if each.is_on_panel or (each.answered and each.is_active and not everyone)
        ]
        self.wanted = max(len(self.annotators), 1) if wanted == "all" else wanted
        self.received: Any = F("answered")
        if (
            everyone
            and self.annotators
            and (others := [each for each in members if each.answered and not each.is_on_panel])
        ):
            theirs = Assignment.objects.filter(item=OuterRef("pk"), member__in=others, status=Assignment.SUBMITTED)
            self.received -= Coalesce(Subquery(theirs.values("item").annotate(count=Count("pk")).values("count")), 0)
        self.items = Item.objects.of(study).annotate(received=self.received)
        self.target = Value(self.wanted) if everyone else Greatest(F("wanted"), self.wanted)

        withdrawn = Q(state=Item.WITHDRAWN)
        unfinished = ~withdrawn & Q(received__lt=self.target)
        stuck = Q(state=Item.SET_ASIDE)
        if len(self.annotators) >= self.wanted:
            stuck |= Q(skips__gt=len(self.annotators) - self.target)
        self.filters = {
            "unfinished": unfinished,
            "complete": ~withdrawn & Q(received__gte=self.target),
            "stuck": unfinished & stuck,
            "withdrawn": withdrawn,
        }

    def described(self, items: QuerySet[Any]) -> QuerySet[Any]:
        """Each with `received`, `target` and `stuck`."""
        return items.annotate(received=self.received, target=self.target).annotate(stuck=self.filters["stuck"])

    def progress(self) -> Progress:
        withdrawn = Item.objects.filter(study=self.study, state=Item.WITHDRAWN).count()
        # Few expressions, and the cheap test first, because they are worked out for every item.
        is_unusual, is_short = Q(skips__gt=0) | Q(wanted__gt=0), Q(received__lt=self.target)
        counts = self.items.exclude(state=Item.WITHDRAWN).aggregate(
            answers=Sum("answered", default=0),
            unfinished=Count("pk", filter=is_short),
            answers_left=Sum(self.target - F("received"), filter=is_short, default=0),
            stuck=Count("pk", filter=is_unusual & self.filters["stuck"]),
            more=Sum(self.target - self.wanted, filter=Q(wanted__gt=0), default=0),
        )
        items = self.study.item_count - withdrawn
        seats = items * self.wanted + counts.pop("more")
        return Progress(
            items=items,
            complete=items - counts["unfinished"],
            withdrawn=withdrawn,
            percent=100 * (seats - counts["answers_left"]) // (seats or 1),
            annotators=len(self.annotators),
            warning=self._too_few_people() if counts["unfinished"] or not items else None,
            **counts,
        )

    def _too_few_people(self) -> str | None:
        # Imported annotators have given all they will give, so they are no help on an item that has nothing yet.
        people = sum(each.source == Member.Source.INVITED for each in self.annotators)
        if people < self.wanted and not self.items.filter(answered=0).exclude(state=Item.WITHDRAWN).exists():
            people = len(self.annotators)
        if people >= self.wanted or self.study.definition.everyone_answers:
            return None
        message = ngettext(
            "Each item needs answers from %(wanted)d different people, but %(people)d annotator is there to give them. "
            "Invite more, or ask for fewer answers per item.",
            "Each item needs answers from %(wanted)d different people, but %(people)d annotators are there to give "
            "them. "
            "Invite more, or ask for fewer answers per item.",
            people,
        )
        return message % {"wanted": self.wanted, "people": people}


def study_progress(study: Study) -> Progress:
    return Standing(study).progress()


def skips_by_member(study: Study) -> dict[int, int]:
    skipped = Assignment.objects.filter(study=study, status=Assignment.SKIPPED)
    return dict(skipped.values_list("member").annotate(count=Count("pk")))


def state_of(item: Any) -> str:
    """One of STATES, for an item that `Standing.described` gave."""
    if item.state == Item.WITHDRAWN:
        return "withdrawn"
    return "complete" if item.received >= item.target else "stuck" if item.stuck else "unfinished"
