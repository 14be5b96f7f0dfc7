from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import StudyCommand
from annotation.management.plain import add_reading_options, table_from
from annotation.models import Study
from annotation.work.loading.answers import load_answers


class Command(StudyCommand):
    help = "Add answers that were collected elsewhere."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="a table, long or wide, or another tool’s export")
        add_reading_options(parser)
        parser.add_argument("--simulated", action="store_true", help="mark the annotators as simulated")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        with self.loading() as progress, table_from(options) as table:
            summary = load_answers(study, table, progress, simulated=options["simulated"])
        self.say_loaded(summary)
