"""Who disagrees, and with whom?"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from annotation.i18n import gettext as _
from annotation.reports.figures import figure, percent, signed
from annotation.reports.sections.base import Chart, Row, Section

PAIRS_SHOWN, HABITS_SHOWN = 10, 3
NOTABLE_CHANGE = 0.02


class Column(NamedTuple):
    key: str
    heading: str
    spell: Callable[[Any], str]
    meaning: str = ""


def annotator_columns(found: dict[str, Any]) -> list[Column]:
    """Those in which anyone has a value."""
    amount = {"amount": found["amount"]}
    alpha = {"measure": found["alpha"]["label"], "value": figure(found["alpha"]["value"], 3)}
    columns = [
        Column("answers", _("Answers"), figure),
        Column("agreement", _("Agreement"), percent, found["agreement"]),
        Column(
            "alpha_without",
            _("Alpha without"),
            lambda value: figure(value, 3),
            _("%(measure)s without their answers. With everyone, it is %(value)s.") % alpha,
        ),
        Column("accuracy", _("Accuracy"), percent, _("On the items whose truth is known.")),
        Column(
            "competence", _("Competence"), percent, _("As the model of annotators estimates it, without any truth.")
        ),
        Column("mean", _("Mean"), figure, _("%(amount)s, per answer.") % amount),
        Column("sd", _("SD"), figure),
        Column("median_seconds", _("Seconds"), lambda value: figure(value, 1), _("The median time per item.")),
    ]
    return [column for column in columns if any(row[column.key] is not None for row in found["rows"])]


def flag_words() -> dict[str, str]:
    return {"rushing": _("Rushing"), "one_answer": _("Always one answer")}


def habits_in_words(row: dict[str, Any]) -> str:
    return ", ".join(f"{each['label']} {percent(each['share'])}" for each in row["habits"][:HABITS_SHOWN])


def least_agreeing_first(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those who cost the most agreement, and those with flags, stand before the rest."""

    def rank(row: dict[str, Any]) -> tuple[bool, bool, float, float]:
        change = row["alpha_change"] or 0
        return change < NOTABLE_CHANGE, not row["flags"], -change, row["agreement"] or 0

    return sorted(rows, key=rank)


def annotator_sections(report: dict[str, Any], name: str) -> Iterator[Section]:
    found = report["questions"][name]["annotators"]
    if not found["rows"]:
        return
    columns, rows, words = annotator_columns(found), least_agreeing_first(found["rows"]), flag_words()
    has_flags = any(row["flags"] for row in rows)
    points = [(row["annotator"], row["answers"], row["agreement"]) for row in rows if row["agreement"] is not None]
    yield Section(
        "annotators",
        _("Each annotator"),
        _finding(found),
        Chart("annotators", {"points": points}) if points else None,
        (_("Annotator"), *(column.heading for column in columns), *[_("Flags")] * has_flags),
        [
            Row(
                (
                    row["annotator"],
                    *(column.spell(row[column.key]) for column in columns),
                    *[", ".join(words[flag] for flag in row["flags"])] * has_flags,
                )
            )
            for row in rows
        ],
        frozenset({0, len(columns) + 1}),
        " ".join(f"{column.heading}: {column.meaning}" for column in columns if column.meaning),
    )
    if found["pairs"]["cells"]:
        yield _pairs(found["pairs"])


def _finding(found: dict[str, Any]) -> str:
    sentences = []
    if changed := [row for row in found["rows"] if row["alpha_change"] is not None]:
        row = max(changed, key=lambda row: row["alpha_change"])
        values = {
            "name": row["annotator"],
            "change": signed(row["alpha_change"], 3),
            "alpha": figure(row["alpha_without"], 3),
        }
        sentences.append(
            _("Alpha would rise most without %(name)s, to %(alpha)s (%(change)s).") % values
            if row["alpha_change"] >= NOTABLE_CHANGE
            else _("No single annotator pulls agreement down by much.")
        )
    if flagged := sum(bool(row["flags"]) for row in found["rows"]):
        sentences.append(_("Flagged for rushing or for always giving one answer: %(count)d.") % {"count": flagged})
    return " ".join(sentences)


def _pairs(pairs: dict[str, Any]) -> Section:
    names, fewest = pairs["annotators"], pairs["fewest_shared"]
    cells = [cell for cell in pairs["cells"] if cell[2] is not None and cell[3] >= fewest]
    note = _("Blank where two share fewer than %(count)d items. Those who agree most with the others come first.")
    note %= {"count": fewest}
    if pairs["left_out"]:
        note += " " + _("The least active annotators are left out: %(count)s.") % {"count": figure(pairs["left_out"])}
    return Section(
        "pairs",
        _("Each pair of annotators"),
        _("The table below lists the pairs that agree least.")
        if len(cells) > PAIRS_SHOWN
        else ""
        if cells
        else _("No two annotators share enough items yet."),
        Chart("pairs", {"rows": names, "cells": cells, "measure": pairs["label"]}) if cells else None,
        (_("Annotator"), _("With"), pairs["label"], _("Shared")),
        [
            Row(
                (names[one], names[other], figure(value), figure(shared)),
                [("annotator", names[one]), ("annotator", names[other]), ("list", "disagreement")],
            )
            for one, other, value, shared in sorted(cells, key=lambda cell: cell[2])[:PAIRS_SHOWN]
        ],
        frozenset({0, 1}),
        note,
    )
