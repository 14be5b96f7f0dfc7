"""The report for templates: on the dashboard, or as one self-contained page."""

import base64
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.template import Context, Engine, Library

from annotation.reports.text import figure
from annotation.site.assets import ASSETS

register = Library()
register.filter("figure", figure)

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

    styles = "".join((ASSETS / "static" / name).read_text("utf-8") for name in ("base.css", "report.css"))
    context = {"report": report, "sections": question_sections(report, charts, embedded), "styles": styles}
    if not settings.configured:  # in a notebook, or under `analyze`
        settings.configure(USE_I18N=False)
    engine = Engine(dirs=[str(ASSETS / "templates")], builtins=["django.templatetags.i18n", __name__])
    return engine.get_template("report/standalone.html").render(Context(context))
