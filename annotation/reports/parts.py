"""The ways to divide the items, to see where agreement differs: by batch, by time, by guidelines and by field."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from annotation.formats.markdown import printable
from annotation.i18n import gettext as _
from annotation.reports.answer_table import AnswerTable, Field
from annotation.reports.item_lists import ItemLists, split_by
from annotation.stats.estimate import Floats, Ints

MOST_BATCHES, MOST_PERIODS, MOST_FIELDS, MOST_VALUES = 40, 8, 12, 25
FEWEST_ITEMS_PER_PERIOD, FEWEST_ITEMS_PER_VALUE = 15, 4


class Division(NamedTuple):
    title: str
    part: Ints
    """For each item; −1 where it is in none."""
    labels: list[str]
    lists: list[str]
    is_sequence: bool


def divisions(table: AnswerTable, batch_ends: Sequence[int], lists: ItemLists) -> dict[str, Division]:
    """Those with at least two parts that hold items."""
    found = {}
    for name, title, part, labels, is_sequence in _candidates(table, batch_ends):
        members = split_by(part, len(labels), np.arange(len(part)))
        if len(used := [number for number, items in enumerate(members) if len(items)]) > 1:
            places = np.full(len(labels) + 1, -1)
            places[used] = np.arange(len(used))
            names = [lists.add(f"{name}:{labels[each]}", f"{title}: {labels[each]}", members[each]) for each in used]
            found[name] = Division(title, places[part], [labels[each] for each in used], names, is_sequence)
    return found


def _candidates(table: AnswerTable, batch_ends: Sequence[int]) -> Iterator[tuple[str, str, Ints, list[str], bool]]:
    if len(batch_ends) and len(table.positions):
        batch = np.searchsorted(batch_ends, table.positions)
        step = batch.max() // MOST_BATCHES + 1
        numbers = [(first + 1, min(first + step, batch.max() + 1)) for first in range(0, batch.max() + 1, step)]
        yield "batch", _("Batch"), batch // step, ["–".join(map(str, dict.fromkeys(each))) for each in numbers], True
    yield "time", _("Time (UTC)"), *_periods(_of_items(table, table.submitted_at, np.fmax)), True
    oldest, newest = (_of_items(table, np.nan_to_num(table.guidelines), pick) for pick in (np.fmin, np.fmax))
    versions = int(np.nan_to_num(newest).max(initial=0))
    labels = [*(_("Version %(number)d") % {"number": each + 1} for each in range(versions)), _("Several versions")]
    part = np.where(oldest > 0, np.where(oldest == newest, newest - 1, versions), -1).astype(np.int64)
    yield "guidelines", _("Guidelines"), part, labels, True
    truths = {table.truth_field(question) for question in table.definition.questions}
    useful = [
        (printable(name), field)
        for name, field in table.fields.items()
        if name not in truths and 1 < len(field.values) <= (field.code >= 0).sum() / FEWEST_ITEMS_PER_VALUE
    ]
    for name, field in useful[:MOST_FIELDS]:
        yield f"field:{name}", name, *_commonest(field), False


def _of_items(table: AnswerTable, values: Floats, pick: np.ufunc) -> Floats:
    """Over each item's fixed answers."""
    picked = np.full(len(table.positions), np.nan)
    if values.any() and not np.isnan(values).all():
        pick.at(picked, table.item[~table.extra], values[~table.extra])
    return picked


def _periods(finished: Floats) -> tuple[Ints, list[str]]:
    """Equally many items in each, by when they got their last answer."""
    timed = np.flatnonzero(~np.isnan(finished))
    timed = timed[np.argsort(finished[timed], kind="stable")]
    part, labels = np.full(len(finished), -1), []
    if periods := min(len(timed) // FEWEST_ITEMS_PER_PERIOD, MOST_PERIODS):
        for number, items in enumerate(np.array_split(timed, periods)):
            part[items] = number
            labels.append(f"{number + 1}. " + time.strftime("%Y-%m-%d %H:%M", time.gmtime(finished[items[0]])))
    return part, labels


def _commonest(field: Field) -> tuple[Ints, list[str]]:
    counts = np.bincount(field.code[field.code >= 0], minlength=len(field.values))
    kept = sorted(
        np.argsort(-counts, kind="stable")[:MOST_VALUES].tolist(), key=lambda code: _natural(field.values[code])
    )
    places = np.full(len(field.values) + 1, len(kept))
    places[kept], places[-1] = np.arange(len(kept)), len(kept) + 1
    return places[field.code], [
        *(printable(field.values[code])[:200] for code in kept),
        _("(all others)"),
        _("(empty)"),
    ]


def _natural(text: str) -> list[tuple[int, str]]:
    return [(len(run) if run.isdigit() else 0, run) for run in re.split(r"(\d+)", text.casefold())]
