from collections.abc import Iterator
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.figures import figure, interval, percent
from annotation.reports.sections.base import Chart, Row, Section


def overview_sections(report: dict[str, Any], name: str) -> Iterator[Section]:
    question = report["questions"][name]
    measures = [each for each in question["measures"].values() if each["about"] == "agreement"]
    points = [(each["short_label"], each["value"], each["ci95"]) for each in measures if each["value"] is not None]
    yield Section(
        "agreement",
        _("Agreement, with 95% intervals"),
        chart=Chart("intervals", {"points": points}) if points else None,
        columns=(_("Measure"), _("Value"), _("95% interval"), _("Used"), _("Left out")),
        rows=[
            Row(
                (
                    each["label"],
                    _("undefined") if each["value"] is None else figure(each["value"], 3),
                    interval(each["ci95"], 3),
                    f"{each['used']:,} {each['unit']}",
                    figure(each["left_out"]),
                )
            )
            for each in measures
        ],
        note=" ".join(question["notes"]),
    )
    counts = [(each["label"], each["count"]) for each in question["distribution"]["counts"]]
    if total := sum(count for _label, count in counts):
        yield Section(
            "distribution",
            question["distribution"]["title"],
            chart=Chart("counts", {"counts": counts}),
            columns=(_("Answer"), _("Count"), _("Share")),
            rows=[Row((label, figure(count), percent(count / total, 1))) for label, count in counts],
        )
