from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotation.i18n import gettext as _
from annotation.reports.figures import figure, interval

MOST_NAMED = 40
"""A heat map of more annotators has no room for their names."""

Query = Sequence[tuple[str, str]]
"""Parameters of the table of items."""


class Row(NamedTuple):
    cells: Sequence[str]
    items: Query = ()


class Chart(NamedTuple):
    shape: str
    """A function in `rendering.charts`, which gets `data` as its arguments."""
    data: dict[str, Any]


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    finding: str = ""
    chart: Chart | None = None
    columns: Sequence[str] = ()
    rows: Sequence[Row] = ()
    text_columns: frozenset[int] = frozenset({0})
    note: str = ""

    @property
    def is_wide(self) -> bool:
        """Its chart and its table do not fit side by side."""
        return len(self.columns) > 8 or bool(self.chart and len(self.chart.data.get("rows", ())) > 12)


def estimates_section(
    name: str,
    title: str,
    heading: str,
    found: dict[str, Any],
    *,
    finding: str,
    is_sequence: bool = False,
    note: str = "",
) -> Section:
    """`found` has a measure's `label`, and `rows` that each have a `label`, an `agreement` and their `items`."""
    rows = [
        Row(
            (row["label"], figure(each["value"]), interval(each["ci95"]), figure(row.get("answers", each["used"]))),
            [("list", row["items"])],
        )
        for row in found["rows"]
        for each in [row["agreement"]]
    ]
    points = [(row["label"], row["agreement"]["value"], row["agreement"]["ci95"]) for row in found["rows"]]
    chart = Chart("sequence" if is_sequence else "intervals", {"points": points, "measure": found["label"]})
    reasons = dict.fromkeys(row["agreement"]["why_undefined"] for row in found["rows"])
    undefined = [_("A dash means undefined: %(reason)s") % {"reason": reason} for reason in reasons if reason][:1]
    count = _("Answers") if "answers" in found["rows"][0] else _("Compared")
    return Section(
        name,
        title,
        finding,
        chart if defined(found["rows"]) else None,
        (heading, found["label"], _("95% interval"), count),
        rows,
        note=" ".join([note, *undefined]).strip(),
    )


def defined(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [row for row in rows if row["agreement"]["value"] is not None]


def are_apart(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Their intervals do not overlap, and neither rests on a handful of items."""
    bounds = [row["agreement"]["ci95"] for row in (one, other) if row["agreement"]["used"] >= 10]
    return len(bounds) == 2 and all(bounds) and (bounds[0][0] > bounds[1][1] or bounds[1][0] > bounds[0][1])


def extremes(rows: Sequence[dict[str, Any]]) -> str:
    if len(ranked := sorted(defined(rows), key=lambda row: row["agreement"]["value"])) < 2:
        return ""
    low, high = (f"“{row['label']}” ({figure(row['agreement']['value'])})" for row in (ranked[0], ranked[-1]))
    sentence = _("Agreement is lowest for %(low)s and highest for %(high)s.") % {"low": low, "high": high}
    return sentence if are_apart(ranked[0], ranked[-1]) else f"{sentence} {_('The difference may be chance.')}"
