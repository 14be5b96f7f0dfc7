"""The items in a file of preferences, whose rows each name two systems."""

from collections import defaultdict

from annotation.formats.answers import AnswerRow
from annotation.formats.cells import is_blank
from annotation.formats.items import NewItem
from annotation.formats.pairs import SOURCE_ITEM, pair_id, source_of


def pair_items(rows: list[tuple[int, AnswerRow]]) -> dict[str, NewItem]:
    """By id, with their two outputs. Rows whose id comes with several pairs are given an id for each."""
    paired = [(row, row.pair) for _number, row in rows if row.pair]
    pairs_of = defaultdict(set)
    for row, pair in paired:
        pairs_of[row.item].add(frozenset(pair))
    items: dict[str, NewItem] = {}
    for row, pair in paired:
        source = source_of(row.item, pair)
        row.item = pair_id(row.item, pair) if len(pairs_of[row.item]) > 1 else row.item
        texts = dict(zip(pair, (row.cells.pop(f"output_{side}", None) for side in "ab"), strict=True))
        outputs = {system: "" if is_blank(texts[system]) else str(texts[system]) for system in sorted(pair)}
        items.setdefault(row.item, NewItem(row.item, {} if source == row.item else {SOURCE_ITEM: source}, outputs))
    return items
