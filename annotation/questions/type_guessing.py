"""A question's type and settings, from the values that were given for it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from annotation.errors import InputError, quote, quote_all
from annotation.formats.cells import as_json, as_number, is_blank
from annotation.formats.collection import Column
from annotation.formats.columns import fold
from annotation.i18n import gettext as _
from annotation.questions.types.rating import MOST_POINTS
from annotation.questions.types.span_styles import QUOTED

LEVELS = ("nominal", "ordinal", "interval", "ratio")
DASHES = {"-", "–", "—", "--", "."}
MAYBE_MISSING = {"na", "n/a", "nan", "null", "#n/a"}
MISSING_CODES = {-9, -99, -999, -9999, 99, 999, 9999}
MOST_OPTIONS = 1000
MOST_OPTIONS_SELDOM_REPEATED = 30
NUMBERED_LABEL = re.compile(r"\s*(-?\d+)\s*[-–.:=)]?\s+\D")

Settings = dict[str, Any]


def without_missing(cells: list[Any], declared: Sequence[str], *, is_told: bool) -> tuple[list[Any], list[str]]:
    """Blanks what means no answer, and says so. In another tool's export, only what is declared does."""
    distinct = {str(cell).strip() for cell in cells if not is_blank(cell) and not isinstance(cell, list)}
    missing = {
        word
        for word in distinct
        for given in declared
        if word.casefold() == given.casefold() or as_number(word) == as_number(given)
    }
    marks = {word for word in distinct - missing if word.casefold() in MAYBE_MISSING or word in DASHES}
    rest = distinct - missing - marks
    numbers = {word: number for word in rest if isinstance(number := as_number(word), float)}
    if not is_told and numbers and len(numbers) == len(rest):
        scale = [abs(number) for number in numbers.values() if number not in MISSING_CODES]
        missing |= marks | {
            word
            for word, number in numbers.items()
            if number in MISSING_CODES and len(scale) > 1 and abs(number) > 5 * max(scale) < 55
        }
    elif not is_told and all(any(map(str.isalnum, word)) for word in rest):  # not beside a label such as +
        missing |= marks & DASHES
    notes = [_("Took %(values)s to mean no answer.") % {"values": quote_all(sorted(missing))}] if missing else []
    if kept := sorted(marks - missing - DASHES):
        notes.append(
            _("%(values)s counts as an answer. If it means none, say so (--missing).") % {"values": quote_all(kept)}
        )
    return [None if str(cell).strip() in missing else cell for cell in cells] if missing else cells, notes


def guess_type(name: str, cells: list[Any], column: Column, level: str | None) -> tuple[Settings, Callable[[Any], Any]]:
    """The settings, and what makes a cell into something that such a question can read."""
    told = column.settings.get("type")
    if any(isinstance(cell, dict) for cell in cells):
        raise InputError(
            _("%(name)s holds objects, which are not answers that can be read. Give spans as offsets.")
            % {"name": quote(name)}
        )
    if told == "text":
        return {"type": "text"}, _unchanged
    if lists := _as_lists(cells, may_split=not told):
        return _list_settings(lists, told), _unchanged
    if told != "choice" and (numbers := _as_numbers(cells)):
        return _number_settings(name, numbers, "rating" if told else fold(column.heading), level), _unchanged
    words = [str(cell).lower() if isinstance(cell, bool) else str(cell) for cell in cells]
    if level not in (None, "nominal") and all(map(NUMBERED_LABEL.match, set(words))):
        return _number_settings(name, [*map(_leading_number, words)], "", level), _leading_number
    return _word_settings(words), _unchanged


def _unchanged(cell: Any) -> Any:
    return cell


def _leading_number(cell: Any) -> float:
    return float(NUMBERED_LABEL.findall(str(cell))[0])


def _as_lists(cells: list[Any], *, may_split: bool) -> list[list[Any]] | None:
    with suppress(InputError):
        lists = [as_json(cell) if isinstance(cell, str) and cell.lstrip().startswith("[") else cell for cell in cells]
        if all(isinstance(each, list) for each in lists):
            return lists
    spellings = {str(cell).strip() for cell in cells} if may_split else set()
    if spellings and all(map(QUOTED.match, spellings)):  # spans, as a CSV export writes them
        return [[{"label": label} for _words, label in QUOTED.findall(spelling)] for spelling in spellings]
    split = [sorted(part.strip() for part in re.split(r"\r?\n|[;|]", spelling)) for spelling in spellings]
    parts = Counter(part for each in split for part in each)
    # Several choices in a cell show themselves by turning up in other combinations too.
    return (
        split
        if len(parts) <= MOST_OPTIONS_SELDOM_REPEATED
        and any(parts[part] > 1 for each in split if len(each) > 1 for part in each)
        else None
    )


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


def _as_numbers(cells: list[Any]) -> list[float] | None:
    numbers = [value for cell in cells if type(value := as_number(cell)) in (int, float)]
    # A slip among numbers is refused later, with its line, instead of turning them all into labels.
    return numbers if len(numbers) > 10 * (len(cells) - len(numbers)) else None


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
