"""Which labels are hard to agree on?"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.figures import percent
from annotation.reports.sections.base import Chart, Row, Section, estimates_section, extremes

PAIRS_SHOWN = 10


def label_sections(report: dict[str, Any], name: str) -> Iterator[Section]:
    found = report["questions"][name]["labels"]
    if found["measure"] and (used := [row for row in found["rows"] if row["answers"]]):
        is_binary = len(used) == 2 and found["confusion"]
        finding = _("With two labels, each has the same kappa as the whole.") if is_binary else extremes(used)
        note = _("Each label is set against all the others together.")
        yield estimates_section(
            "labels", _("Agreement on each label"), _("Label"), found | {"rows": used}, finding=finding, note=note
        )
    if confusion := found["confusion"]:
        yield _confusion(
            [found["rows"][place] for place in confusion["rows"]], confusion["shares"], confusion["left_out"]
        )


def _confusion(labels: list[dict[str, Any]], shares: list[list[float]], left_out: int) -> Section:
    rarer_first = sorted(range(len(labels)), key=lambda place: labels[place]["answers"])
    pairs = [(one, other) for one, other in combinations(rarer_first, 2) if shares[one][other]]
    pairs.sort(key=lambda pair: -shares[pair[0]][pair[1]] * labels[pair[0]]["answers"])
    rows = [
        Row(
            (labels[one]["label"], labels[other]["label"], percent(shares[one][other]), percent(shares[other][one])),
            [("list", labels[one]["items"]), ("list", labels[other]["items"])],
        )
        for one, other in pairs[:PAIRS_SHOWN]
    ]
    finding = _("No two labels are ever confused.")
    if rows:
        finding = _(
            "The commonest confusion: when one annotator says “%(one)s”, another says “%(other)s” %(share)s of the "
            "time."
        )
        finding %= dict(zip(("one", "other", "share"), rows[0].cells, strict=False))
    note = _("In the chart, a row is what one annotator said, and its cells are what another said of the same item.")
    if left_out:
        note += " " + _("Rarer labels that are left out: %(count)d.") % {"count": left_out}
    return Section(
        "confusion",
        _("Labels that are confused"),
        finding,
        Chart("confusion", {"rows": [each["label"] for each in labels], "shares": shares}),
        (_("One says"), _("Another says"), _("How often"), _("The reverse")),
        rows,
        frozenset({0, 1}),
        note,
    )
