"""A study's items with their answers, a batch at a time and without holding a transaction."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from annotation.models import Item, Study, sql
from annotation.models.fields import from_json

ITEMS_PER_QUERY = 1000


class StoredAnswers(NamedTuple):
    member_id: int
    status: str
    answers: dict[str, Any]
    order: list[str] | None
    submitted_at: float | None
    seconds: float | None


class StoredItem(NamedTuple):
    key: str
    fields: dict[str, Any]
    outputs: dict[str, str] | None
    withdrawn: bool
    answers: list[StoredAnswers]


def stored_items(study: Study, *, only_answered: bool = False) -> Iterator[StoredItem]:
    for start in range(0, study.item_count, ITEMS_PER_QUERY):
        batch = "item.study_id = %s AND item.position > %s AND item.position <= %s"
        bounds = (study.pk, start, min(start + ITEMS_PER_QUERY, study.item_count))
        answers: defaultdict[int, list[StoredAnswers]] = defaultdict(list)
        for item_id, member_id, status, values, order, submitted_at, seconds in sql.query(
            'SELECT a.item_id, a.member_id, a.status, a.answers, a."order", a.submitted_at, a.seconds '
            f"FROM item JOIN assignment a ON a.item_id = item.id WHERE {batch} AND a.answers IS NOT NULL "
            "ORDER BY item.position, a.member_id",
            *bounds,
        ):
            answers[item_id].append(
                StoredAnswers(member_id, status, from_json(values), from_json(order), submitted_at, seconds)
            )
        if only_answered and not answers:
            continue
        for item_id, key, fields, outputs, state in sql.query(
            f'SELECT id, "key", fields, outputs, state FROM item WHERE {batch} ORDER BY position', *bounds
        ):
            if item_id in answers or not only_answered:
                yield StoredItem(key, from_json(fields), from_json(outputs), state == Item.WITHDRAWN, answers[item_id])
