"""A study's items with their answers, a batch at a time and without holding a transaction."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from annotation.models import Item, Study, sql
from annotation.models.fields import from_json
from annotation.work.loading.pending import finish_pending

ITEMS_PER_QUERY = 500
ANSWERS_PER_QUERY = 20_000
BYTES_PER_QUERY = 8_000_000


class StoredAnswers(NamedTuple):
    member_id: int
    status: str
    answers: dict[str, Any]
    order: list[str] | None
    submitted_at: float | None
    seconds: float | None
    was_held: bool
    """Given here, and not loaded from a file."""


class StoredItem(NamedTuple):
    position: int
    key: str
    fields: dict[str, Any]
    outputs: dict[str, str] | None
    withdrawn: bool
    answers: list[StoredAnswers]


def stored_items(
    study: Study, *, only_answered: bool = False, after: int = 0, through: int | None = None
) -> Iterator[StoredItem]:
    """In order of position."""
    finish_pending(study)
    for start, end in position_ranges(study, after, through):
        batch = "item.study_id = %s AND item.position > %s AND item.position <= %s"
        bounds = (study.pk, start, end)
        answers: defaultdict[int, list[StoredAnswers]] = defaultdict(list)
        for item_id, member_id, status, values, order, submitted_at, seconds, held_at in sql.query(
            'SELECT a.item_id, a.member_id, a.status, a.answers, a."order", a.submitted_at, a.seconds, a.held_at '
            f"FROM item JOIN assignment a ON a.item_id = item.id WHERE {batch} AND a.answers IS NOT NULL "
            "ORDER BY item.position, a.member_id",
            *bounds,
        ):
            answers[item_id].append(
                StoredAnswers(
                    member_id, status, from_json(values), from_json(order), submitted_at, seconds, held_at is not None
                )
            )
        if only_answered and not answers:
            continue
        for item_id, position, key, fields, outputs, state in sql.query(
            f'SELECT id, position, "key", fields, outputs, state FROM item WHERE {batch} ORDER BY position', *bounds
        ):
            if item_id in answers or not only_answered:
                yield StoredItem(
                    position, key, from_json(fields), from_json(outputs), state == Item.WITHDRAWN, answers[item_id]
                )


def position_ranges(study: Study, start: int = 0, through: int | None = None) -> Iterator[tuple[int, int]]:
    """Ranges of positions that fit in memory, however long the texts and however many the annotators."""
    size = max(
        1,
        min(
            ITEMS_PER_QUERY,
            BYTES_PER_QUERY // (study.largest_item or 1),
            ANSWERS_PER_QUERY // (study.member_set.count() or 1),
        ),
    )
    last = min(study.item_count, through or study.item_count)
    return ((first, min(first + size, last)) for first in range(start, last, size))
