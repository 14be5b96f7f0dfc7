from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import StudyCommand
from annotation.management.plain import add_reading_options, table_from
from annotation.models import Study
from annotation.work.loading.items import load_items


class Command(StudyCommand):
    help = "Add items from a file."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="CSV, TSV, JSON, JSON Lines, XLSX, Parquet or plain text"
        )
        add_reading_options(parser)

    def run(self, study: Study, options: dict[str, Any]) -> None:
        with self.loading() as progress, table_from(options) as table:
            summary = load_items(study, table, progress)
        self.say_loaded(summary)
