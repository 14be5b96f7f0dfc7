from argparse import ArgumentParser
from typing import Any

from annotation.management.base import StudyCommand
from annotation.models import Study
from annotation.work.leading.items import withdraw


class Command(StudyCommand):
    help = "Take items out of the queue, the gold and the report. Their answers are kept."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ids", metavar="ID", nargs="+")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        self.say(f"Items withdrawn: {withdraw(study, options['ids'])}.")
