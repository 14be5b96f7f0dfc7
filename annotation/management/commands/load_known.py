from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.formats.table import Table
from annotation.management.base import StudyCommand
from annotation.models import KnownItem, Study
from annotation.work.recruiting.known_items import load_known, replace_known


class Command(StudyCommand):
    help = "Set the practice, test or check items, whose answers are known."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("purpose", choices=KnownItem.Purpose.values)
        choice = parser.add_mutually_exclusive_group(required=True)
        choice.add_argument("file", metavar="FILE", type=Path, nargs="?", help="it replaces the present ones")
        choice.add_argument("--remove", action="store_true")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        purpose, count = options["purpose"], 0
        if options["remove"]:
            replace_known(study, [purpose])
        else:
            with self.loading():
                count = load_known(study, purpose, Table(options["file"], str(options["file"])))
        self.say(f"{purpose.capitalize()} items: {count}.")
