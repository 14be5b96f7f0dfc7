"""Is agreement improving, and where is it low?"""

from collections.abc import Iterator
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.figures import figure
from annotation.reports.sections.base import Chart, Section, are_apart, defined, estimates_section, extremes


def trend_sections(report: dict[str, Any], name: str) -> Iterator[Section]:
    titles = {"batch": _("By batch"), "time": _("Over time"), "guidelines": _("By version of the guidelines")}
    notes = {"time": _("Each period starts at the time shown, and holds the items that got their last answer in it.")}
    fields = 0
    for key, found in report["questions"][name]["parts"].items():
        fields += key not in titles
        yield estimates_section(
            f"by-{key}" if key in titles else f"by-field-{fields}",
            titles.get(key) or _("By %(field)s") % {"field": found["title"]},
            found["title"],
            found,
            finding=_trend(found["rows"], key) if found["is_sequence"] else extremes(found["rows"]),
            is_sequence=found["is_sequence"],
            note=notes.get(key, ""),
        )
    if report["pace"] and name == next(iter(report["questions"])):
        yield Section("pace", _("Answers so far"), chart=Chart("curve", {"points": report["pace"]["curve"]}))


def _trend(rows: list[dict[str, Any]], key: str) -> str:
    if key == "guidelines":
        rows = [row for row in rows if row["label"] != _("Several versions")]
    if len(rows := defined(rows)) < 2:
        return _("There is not enough yet to compare.")
    first, last = (row["agreement"]["value"] for row in (rows[0], rows[-1]))
    if not are_apart(rows[0], rows[-1]):
        sentence = _("No clear change: %(first)s in the first and %(last)s in the latest, which may be chance.")
    elif last > first:
        sentence = _("Agreement has risen, from %(first)s in the first to %(last)s in the latest.")
    else:
        sentence = _("Agreement has fallen, from %(first)s in the first to %(last)s in the latest.")
    return sentence % {"first": figure(first), "last": figure(last)}
