from argparse import ArgumentParser
from typing import Any

from annotation.management.base import StudyCommand
from annotation.models import Study
from annotation.work.lifecycle import set_state


class Command(StudyCommand):
    help = "Pause, close, archive or reopen a study."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("state", choices=Study.State.values)

    def run(self, study: Study, options: dict[str, Any]) -> None:
        self.say(f"{study.slug} is {set_state(study, options['state']).state}.")
