"""Is there really a best system?"""

from collections.abc import Iterator
from typing import Any

from annotation.reports.sections.base import Section
from annotation.reports.sections.systems.bias import length_sections, position_sections
from annotation.reports.sections.systems.panel import panel_sections
from annotation.reports.sections.systems.planner import planner_sections
from annotation.reports.sections.systems.ranking import ranking_sections


def system_sections(report: dict[str, Any], name: str) -> Iterator[Section]:
    question = report["questions"][name]
    if not (found := question["systems"]):
        return
    yield from ranking_sections(found)
    if found["from"] == "ratings" and found["design"]["systems"] > 1:
        yield from panel_sections(question)
        yield from planner_sections(found)
        yield from length_sections(found)
        yield from position_sections(found)
