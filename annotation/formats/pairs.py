"""Pairs of systems' outputs: made from an item with several, or named in a row of a file of preferences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from annotation.errors import InputError
from annotation.formats.cells import as_name
from annotation.formats.columns import fold
from annotation.formats.items import NewItem
from annotation.i18n import gettext as _

SOURCE_ITEM = "source_item"
MOST_OUTPUTS = 16
PAIR_NAMES = {
    f":{thing}_{side}": tuple(f"{name}_{mark}" for name in names for mark in marks)
    for thing, names in (("system", ("system", "model")), ("output", ("output", "response")))
    for side, marks in (("a", ("a", "1", "left")), ("b", ("b", "2", "right")))
}
SPELLINGS = {
    **dict.fromkeys(("a", "1", "first", "left", "modela", "systema", "outputa", "responsea"), "a"),
    **dict.fromkeys(("b", "2", "second", "right", "modelb", "systemb", "outputb", "responseb"), "b"),
    **dict.fromkeys(("tie", "tiebothbad", "equal", "same", "both", "neither", "draw"), "tie"),
}


def pair_id(item: str, systems: Sequence[str]) -> str:
    ending = ": {} vs {}".format(*sorted(systems))
    return item.removesuffix(ending) + ending


def source_of(item: str, systems: Sequence[str]) -> str:
    return item.removesuffix(pair_id("", systems))


def as_pairs(item: NewItem, *, may_split: bool) -> Iterator[NewItem]:
    """An item with two outputs as it is; one with more, as an item for each two of them."""
    outputs = item.outputs or {}
    if len(outputs) == 2:
        yield item
        return
    if not may_split:
        raise InputError(_("A study with both a preference and per-output questions needs exactly two outputs."))
    if not 2 < len(outputs) <= MOST_OUTPUTS:
        raise InputError(_("A preference needs from 2 to %(limit)d outputs.") % {"limit": MOST_OUTPUTS})
    for pair in combinations(sorted(outputs), 2):
        yield replace(
            item,
            id=as_name(pair_id(item.id, pair), "id"),
            fields=item.fields | {SOURCE_ITEM: item.id},
            outputs={system: outputs[system] for system in pair},
        )


def side_of(cell: Any, systems: Sequence[str]) -> str | None:
    """`a`, `b` or `tie`, from a system's name or a usual spelling."""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
    named = dict(zip(systems, "ab", strict=False)).get(text)
    spelt = None if text.startswith("-") else SPELLINGS.get(fold(text))
    if named and spelt and named != spelt:
        message = _("%(value)s is both a side and the name of the system on the other side. Write model_a or model_b.")
        raise InputError(message % {"value": f"“{text}”"})
    return named or spelt
