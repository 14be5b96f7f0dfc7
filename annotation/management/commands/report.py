from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import StudyCommand
from annotation.models import Study
from annotation.reports.text import report_text
from annotation.work.reporting import study_report


class Command(StudyCommand):
    help = "Show progress, label distributions and agreement."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--html", metavar="FILE", type=Path, help="also write one self-contained page with charts")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        report = study_report(study)
        if options["html"]:
            from annotation.reports.charts import draw_charts
            from annotation.reports.html import standalone_page

            self.write(options["html"], [standalone_page(report, draw_charts(report)).encode()])
        if options["json"]:
            self.say_json(report)
        else:
            self.say(report_text(report))
