from argparse import ArgumentParser
from functools import partial
from typing import Any

from annotation.management.base import LoadCommand
from annotation.models import Study
from annotation.work.load_answers import load_answers


class Command(LoadCommand):
    help = "Add answers that were collected elsewhere."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        super().add_own_arguments(parser)
        parser.add_argument(
            "--simulated", action="store_true", help="mark the annotators as simulated in reports and exports"
        )

    def run(self, study: Study, options: dict[str, Any]) -> None:
        self.load(options, partial(load_answers, study, simulated=options["simulated"]))
