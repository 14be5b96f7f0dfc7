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
        add = parser.add_argument_group("filter and sample, in this order").add_argument
        add("--keywords", metavar="A,B", action="append", help="keep texts with one of these; gay* also finds gays")
        add("--drop-duplicates", action="store_true", help="in the file, and of items in the study")
        add("--mask", action="store_true", help="replace handles with @user and links with URL")
        add(
            "--emoji",
            metavar="N|study",
            help="keep texts whose only emoji is one of the N most frequent, or of the study’s options, and move it "
            "to the hidden field “truth”",
        )
        add("--keep-skin-tones", action="store_true", help="count each skin tone as an emoji of its own")
        add("--sample", metavar="SIZE", help="a count such as 1005, or a percentage such as 5%%")
        add("--sample-by", metavar="FIELD", help="keep the share of each value of this field")
        add("--balanced", action="store_true", help="draw equally many of each value instead")
        add("--seed", metavar="N", help="another number draws another sample (default: 0)")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        with self.loading() as progress, table_from(options) as table:
            summary = load_items(study, table, progress, corpus=options)
        self.say_loaded(summary)
