"""A study definition from a file of answers alone, with a sentence for each thing that was assumed."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import regex

from annotation.errors import InputError, quote, quote_all
from annotation.formats.answers import AnswerRow
from annotation.formats.cells import as_json, as_number, is_blank
from annotation.formats.collection import Collection, Column, read_collection
from annotation.formats.columns import fold
from annotation.formats.items import NewItem, as_text, read_items
from annotation.formats.table import Table
from annotation.i18n import gettext as _
from annotation.questions.definition import FIXED_COLUMNS, MOST_ANSWERS_PER_ITEM, Definition
from annotation.questions.rating import MOST_POINTS
from annotation.questions.study_file import as_definition

LEVELS = ("nominal", "ordinal", "interval", "ratio")
MISSING_NUMBERS = {"na", "n/a", "nan", "null", "none", "-", "–", ".", "#n/a"}
MOST_OPTIONS = 1000
MOST_OPTIONS_SELDOM_REPEATED = 30

Settings = dict[str, Any]


@dataclass
class Inferred:
    definition: Definition
    items: dict[str, NewItem]
    rows: list[tuple[int, AnswerRow]]


def infer_study(
    table: Table, *, level: str | None = None, questions: Sequence[str] = (), items: Table | None = None
) -> Inferred:
    """`level` says what numbers are; `items` gives the texts where the file has none. Notes go to the table."""
    if level not in (None, *LEVELS):
        raise InputError(_("The level must be one of %(valid)s.") % {"valid": quote_all(LEVELS)})
    collection = read_collection(table, questions=questions)
    for _number, item in read_items(items, shown=["text"], with_outputs=False) if items else ():
        if item.id in collection.items:
            collection.items[item.id].fields |= item.fields
    settings: list[Settings] = []
    for column_name, column in collection.questions.items():
        name = _question_name(column_name, taken=[each["name"] for each in settings])
        rows = [row for _number, row in collection.rows if column_name in row.cells]
        for row in rows if name != column_name else ():
            row.cells[name] = row.cells.pop(column_name)
        try:
            question = _question(name, column, rows, level)
        except InputError as error:
            raise error.at(table.file) from None
        if question is None:
            for row in rows:
                del row.cells[name]
            continue
        settings.append(question | {"prompt": column_name})
    if not settings:
        raise InputError(" ".join([_("No answers were found."), *table.notes])).at(table.file)
    settings.sort(key=lambda question: question["type"] == "spans")
    for question in settings:
        question |= _dependency(question, settings, collection.rows)
        table.assumptions[_described(question)] = None
    definition = as_definition(
        {"title": table.source.name.stem[:200], "questions": settings} | _study_settings(collection, settings)
    )
    return Inferred(definition, collection.items, collection.rows)


def _question_name(column: str, taken: Sequence[str]) -> str:
    name = regex.sub(r"[^\p{L}\p{M}\p{Nd}_-]+", "_", column).strip("_-")[:40] or "question"
    while fold(name) in {fold(other) for other in (*FIXED_COLUMNS, "text", *taken)}:
        name += "_q"
    return name


def _question(name: str, column: Column, rows: list[AnswerRow], level: str | None) -> Settings | None:
    filled = [row for row in rows if not is_blank(row.cells[name])]
    if not filled:
        return None
    per = "output" if any(row.system for row in filled) else "item"
    told = column.settings.get("type")
    cells = [row.cells[name] for row in filled]
    if told == "text":
        settings: Settings = {"type": "text"}
    elif lists := _as_lists(cells, by_lines=not told):
        settings = _list_settings(lists, told)
    elif told != "choice" and (numbers := _as_numbers(name, filled)):
        settings = _number_settings(name, numbers, "rating" if told else fold(column.heading), level)
    else:
        settings = _word_settings([str(cell).lower() if isinstance(cell, bool) else str(cell) for cell in cells])
    return {"name": name, "per": per} | column.settings | settings


def _as_lists(cells: list[Any], *, by_lines: bool) -> list[list[Any]] | None:
    with suppress(InputError):
        lists = [as_json(cell) if isinstance(cell, str) and cell.lstrip().startswith("[") else cell for cell in cells]
        if all(isinstance(each, list) for each in lists):
            return lists
    # Figure Eight puts each of several choices on a line of its own.
    lines = [str(cell).strip().splitlines() for cell in cells if by_lines]
    if (
        any(len(each) > 1 for each in lines)
        and len({line for each in lines for line in each}) <= MOST_OPTIONS_SELDOM_REPEATED
    ):
        return [sorted(each) for each in lines]
    return None


def _list_settings(lists: list[list[Any]], told: str | None) -> Settings:
    members = [member for each in lists for member in each]
    is_positions = (
        all(type(member) is int for member in members)
        and len({len(each) for each in lists}) > 1
        and max(map(len, lists)) > 3
    )
    if told == "spans" or (not told and (is_positions or all(isinstance(member, dict | list) for member in members))):
        labels = [
            member.get("label")
            if isinstance(member, dict)
            else member[2]
            if isinstance(member, list) and len(member) > 2
            else None
            for member in members
        ]
        return {
            "type": "spans",
            "required": False,
            "options": _options([str(label) for label in labels]) if all(labels) else [],
        }
    options = _options([str(member) for member in members])
    if not told and len({len(each) for each in lists}) == 1 and any(each != sorted(each, key=str) for each in lists):
        return {"type": "ranking", "top": len(lists[0]), "options": options}
    return {"type": "multi-choice", "required": False, "options": options}


def _as_numbers(name: str, rows: list[AnswerRow]) -> list[float] | None:
    """In a column of numbers, `NA` and its like mean no answer, and are blanked."""
    values = [as_number(row.cells[name]) for row in rows]
    numbers = [value for value in values if type(value) in (int, float)]
    others = [row for row, value in zip(rows, values, strict=True) if type(value) not in (int, float)]
    odd = [row.cells[name] for row in others if str(row.cells[name]).strip().casefold() not in MISSING_NUMBERS]
    if odd and len(numbers) > 10 * len(odd):  # a slip among numbers is refused with its line, not made a label
        return numbers
    if odd or not numbers:
        return None
    for row in others:
        row.cells[name] = None
    return numbers


def _number_settings(name: str, numbers: list[float], heading: str, level: str | None) -> Settings:
    distinct = sorted(set(numbers))
    whole = all(number == int(number) for number in distinct)
    if level is None and heading not in ("rating", "score"):
        if len(distinct) > 2 and not (whole and heading == "label"):
            message = _(
                "%(name)s holds numbers, which may be categories or a scale. Give the level, as with --level: "
                "%(levels)s."
            )
            raise InputError(message % {"name": quote(name), "levels": ", ".join(LEVELS)})
        level = "nominal"
    if level == "nominal":
        return {"type": "choice", "options": [str(number).removesuffix(".0") for number in distinct]}
    low, high = distinct[0], max(distinct[-1], distinct[0] + 1)
    if whole and high - low < MOST_POINTS:
        return {"type": "rating", "min": int(low), "max": int(high), "level": level or "ordinal"}
    return {"type": "number", "min": low, "max": high, "level": level or "interval"}


def _word_settings(words: list[str]) -> Settings:
    options = _options(words)
    seldom_repeated = len(options) > MOST_OPTIONS_SELDOM_REPEATED and len(options) > len(words) / 2
    if seldom_repeated or len(options) > MOST_OPTIONS or max(map(len, options)) > 200:
        return {"type": "text"}
    return {"type": "choice", "options": options}


def _options(words: list[str]) -> list[str]:
    """Spellings that differ only in case or in the spaces around them are one option, under the commonest."""
    spellings: dict[str, str] = {}
    for word, _count in sorted(Counter(words).items(), key=lambda entry: (-entry[1], entry[0])):
        spellings.setdefault(word.strip().casefold(), word.strip())
    return sorted(
        spellings.values(),
        key=lambda word: [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", word)],
    )


def _dependency(question: Settings, questions: list[Settings], rows: list[tuple[int, AnswerRow]]) -> Settings:
    """Spans that are there after some answers to a choice, and never after the others, depend on it."""
    for parent in questions if question["type"] == "spans" else ():
        if parent["type"] != "choice" or parent["per"] != question["per"]:
            continue
        present: defaultdict[str, set[bool]] = defaultdict(set)
        for _number, row in rows:
            label = row.cells.get(parent["name"])
            present["" if is_blank(label) else str(label).strip()].add(not is_blank(row.cells.get(question["name"])))
        asking = sorted(key for key, seen in present.items() if True in seen)
        if set(asking) < set(parent["options"]) and all(present[key] == {True} for key in asking):
            return {"when": {parent["name"]: asking}}
    return {}


def _study_settings(collection: Collection, questions: list[Settings]) -> Settings:
    marked = [
        question.get("field") or "text"
        for question in questions
        if question["type"] == "spans" and question["per"] == "item"
    ]
    has_text = any("text" in item.fields for item in collection.items.values())
    show = list(dict.fromkeys([*(["text"] if has_text else []), *marked])) or ["id"]
    for item in collection.items.values():
        item.fields |= {name: as_text(item.fields[name], name) for name in show if name in item.fields}
    panels = Counter(item for item, _annotator in {(row.item, row.annotator) for _number, row in collection.rows})
    usual = Counter(panels.values()).most_common(1)[0][0]
    return {"show": show, "answers_per_item": min(usual, MOST_ANSWERS_PER_ITEM)}


def _described(question: Settings) -> str:
    options = quote_all(question.get("options", ()), most=8)
    kinds = {
        "choice": _("a choice among %(options)s"),
        "multi-choice": _("any number of %(options)s"),
        "ranking": _("a ranking of %(options)s"),
        "rating": _("a rating from %(min)s to %(max)s (%(level)s)"),
        "number": _("a number from %(min)s to %(max)s (%(level)s)"),
        "spans": _("spans labelled %(options)s") if options else _("spans"),
        "text": _("free text"),
    }
    parts = [kinds[question["type"]] % (question | {"options": options})]
    if question["per"] == "output":
        parts.append(_("for each system"))
    for parent, keys in question.get("when", {}).items():
        parts.append(_("asked only when %(parent)s is %(keys)s") % {"parent": quote(parent), "keys": quote_all(keys)})
    return _("Took %(name)s for %(kind)s.") % {"name": quote(question["prompt"]), "kind": ", ".join(parts)}
