"""What a lead does with items: look at their gold, withdraw them, send them out again."""

from collections import defaultdict
from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotation.errors import InputError, quote
from annotation.models import Assignment, Item, Study
from annotation.models.study import locked_study
from annotation.questions.gold import Gold, item_gold
from annotation.work import seats


def withdraw(study: Study, keys: Sequence[str]) -> int:
    """Takes items out of the queue, the gold and the report. Their answers are kept."""
    with locked_study(study.pk) as study:
        items = _find(study, keys)
        for item in items:
            seats.change_item(study, item, state=Item.WITHDRAWN)
            seats.expire(study, item.assignment_set.filter(status=Assignment.HELD))
        study.mark_changed()
    return len(items)


def requeue(study: Study, keys: Sequence[str]) -> int:
    """Brings withdrawn items back, and asks again those who skipped any of the others."""
    with locked_study(study.pk) as study:
        items = _find(study, keys)
        for item in items:
            if item.state == Item.WITHDRAWN:
                seats.change_item(study, item, state=Item.LIVE)
            else:
                item.assignment_set.filter(status=Assignment.SKIPPED).update(status=Assignment.EXPIRED)
                seats.change_item(study, item, skips=0, reopen=True)
        study.mark_changed()
    return len(items)


def gold_in_words(study: Study, items: Sequence[Item]) -> dict[int, list[tuple[str, bool]]]:
    """By item id: each settled or tied question's gold, and whether it is a tie."""
    answers = defaultdict(list)
    for assignment in Assignment.objects.filter(item__in=items, status=Assignment.SUBMITTED):
        answers[assignment.item_id].append(assignment.answers)
    return {
        item.pk: [
            (_captioned(study, gold, words), gold.tied)
            for gold in item_gold(study.definition, answers[item.pk], item.fields, item.outputs)
            if (gold.tied or gold.cells[0] is not None) and (words := gold.question.gold_in_words(gold.cells))
        ]
        for item in items
    }


def _captioned(study: Study, gold: Gold, words: str) -> str:
    caption = " ".join(filter(None, [gold.question.name if len(study.definition.questions) > 2 else None, gold.output]))
    return f"{caption}: {words}" if caption else words


def _find(study: Study, keys: Sequence[str]) -> list[Item]:
    items = []
    for key in dict.fromkeys(keys):
        if "\0" in key or not (item := Item.objects.of(study).filter(key=key).first()):
            raise InputError(_("There is no item %(id)s.") % {"id": quote(key)})
        items.append(item)
    return items
