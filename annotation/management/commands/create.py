from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import GoldpanelCommand
from annotation.questions.study_file import PRESETS, read_preset, read_study_file, with_changes
from annotation.work.studies import create_study


class Command(GoldpanelCommand):
    help = "Make a study from a preset or a study file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="a short name, used in commands and addresses")
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--preset", metavar="NAME", help=", ".join(PRESETS))
        source.add_argument("--study", metavar="FILE", type=Path, help="a study file in YAML")
        parser.add_argument("--answers-per-item", metavar="N", help="a number, or “all” for every annotator")
        parser.add_argument("--title")

    def handle(self, *arguments: Any, **options: Any) -> None:
        definition = read_study_file(options["study"]) if options["study"] else read_preset(options["preset"])
        definition = with_changes(definition, answers_per_item=options["answers_per_item"], title=options["title"])
        study = create_study(options["slug"], definition)
        self.say(f"Created {study.slug}. Answers per item: {definition.answers_per_item}.")
        self.note(f"Next: goldpanel load_items {study.slug} FILE")
