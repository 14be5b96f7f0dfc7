from argparse import ArgumentParser
from typing import Any

from annotation.management.base import StudyCommand
from annotation.models import Study
from annotation.work.lifecycle import copy_study


class Command(StudyCommand):
    help = "Make a new study with the same questions and rules, and no people or answers."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("new_slug", metavar="NEW_SLUG")
        parser.add_argument("--title")
        parser.add_argument("--with-items", action="store_true")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        with self.loading("Copying") as progress:
            made = copy_study(
                study, progress, slug=options["new_slug"], title=options["title"], with_items=options["with_items"]
            )
        self.say_loaded(made)
