"""The report for templates: on the dashboard, or as one self-contained page."""

import base64
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

Charts = dict[str, dict[str, str]]


def question_sections(
    report: dict[str, Any], charts: Charts, chart_address: Callable[[str, str], str]
) -> list[dict[str, Any]]:
    return [
        question
        | {
            "name": name,
            "headline": [question["measures"][measure] for measure in question["headline"]],
            "charts": {kind: chart_address(name, kind) for kind in charts[name]},
        }
        for name, question in report["questions"].items()
    ]


def standalone_page(report: dict[str, Any], charts: Charts) -> str:
    def embedded(name: str, kind: str) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(charts[name][kind].encode()).decode()

    styles = "".join((settings.STATICFILES_DIRS[0] / name).read_text("utf-8") for name in ("base.css", "report.css"))
    context = {"report": report, "sections": question_sections(report, charts, embedded), "styles": styles}
    return render_to_string("report/standalone.html", context)
