import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.formats.writers import WRITERS
from annotation.management.base import StudyCommand, write_file
from annotation.models import Study
from annotation.work.exports import EXPORTS, export


class Command(StudyCommand):
    help = "Write gold, every individual answer, or the items."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=EXPORTS)
        parser.add_argument("--format", choices=WRITERS, help="by default from the output’s name, else jsonl")
        parser.add_argument("--output", metavar="FILE", type=Path, help="by default standard output")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        output = options["output"]
        suffix = output.suffix.lower().lstrip(".") if output else ""
        chunks = export(study, options["what"], options["format"] or (suffix if suffix in WRITERS else "jsonl"))
        if output:
            write_file(output, chunks)
            self.note(f"Wrote {output}.")
        else:
            sys.stdout.buffer.writelines(chunks)
