import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.formats.writers import WRITERS
from annotation.management.base import StudyCommand
from annotation.management.plain import format_of
from annotation.models import Study
from annotation.questions.base import SPAN_STYLES
from annotation.work.results.exports import LAYOUTS, export


class Command(StudyCommand):
    help = "Write gold, every individual answer, or the items."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=LAYOUTS)
        parser.add_argument("--format", choices=WRITERS, help="by default from the output’s name, else jsonl")
        parser.add_argument("--output", metavar="FILE", type=Path, help="by default standard output")
        parser.add_argument("--spans", choices=SPAN_STYLES, help="by default offsets, and words in CSV")
        parser.add_argument("--real-names", action="store_true", help="name annotators instead of giving pseudonyms")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        output = options["output"]
        chunks = export(
            study,
            options["what"],
            options["format"] or format_of(output),
            spans=options["spans"],
            real_names=options["real_names"],
        )
        if output:
            self.write(output, chunks)
        else:
            sys.stdout.buffer.writelines(chunks)
