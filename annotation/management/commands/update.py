from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import StudyCommand
from annotation.management.plain import add_setting_options, name_and_value, settings_from
from annotation.models import Study
from annotation.questions.study_file import as_yaml, read_study_file, with_changes, with_methods
from annotation.work.studies import update_study


class Command(StudyCommand):
    help = "Change a study’s wording, settings or methods; with no option, print its study file."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", metavar="FILE", type=Path, help="the changed study file")
        add_setting_options(parser)
        example = "how gold is found, as in hateful=dawid-skene; may be repeated"
        parser.add_argument(
            "--method", metavar="QUESTION=METHOD", type=name_and_value, action="append", default=[], help=example
        )

    def run(self, study: Study, options: dict[str, Any]) -> None:
        if not (options["study"] or options["method"] or settings_from(options)):
            self.say(as_yaml(study.definition))
            return
        definition = read_study_file(options["study"]) if options["study"] else study.definition
        definition = with_methods(with_changes(definition, **settings_from(options)), dict(options["method"]))
        update_study(study, definition)
        self.say(f"Updated {study.slug}. Answers per item: {definition.answers_per_item}.")
