from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import StudyCommand
from annotation.models import Study
from annotation.questions.study_file import as_yaml, read_study_file, with_changes
from annotation.work.studies import update_study


class Command(StudyCommand):
    help = "Change a study’s wording or its answers per item; with no option, print its study file."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", metavar="FILE", type=Path, help="the changed study file")
        parser.add_argument("--answers-per-item", metavar="N", help="a number, or “all” for every annotator")
        parser.add_argument("--title")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        if not (options["study"] or options["answers_per_item"] or options["title"]):
            self.say(as_yaml(study.definition))
            return
        definition = read_study_file(options["study"]) if options["study"] else study.definition
        definition = with_changes(definition, answers_per_item=options["answers_per_item"], title=options["title"])
        update_study(study, definition)
        self.say(f"Updated {study.slug}. Answers per item: {definition.answers_per_item}.")
