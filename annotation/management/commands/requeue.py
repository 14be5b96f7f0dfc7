from argparse import ArgumentParser
from typing import Any

from annotation.management.base import StudyCommand
from annotation.models import Study
from annotation.work.leading.items import requeue


class Command(StudyCommand):
    help = "Send withdrawn or skipped items out again."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ids", metavar="ID", nargs="+")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        self.say(f"Items sent out again: {requeue(study, options['ids'])}.")
