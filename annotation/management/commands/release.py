from argparse import ArgumentParser
from dataclasses import fields
from typing import Any

from annotation.management.base import StudyCommand
from annotation.management.plain import name_and_value
from annotation.models import Study
from annotation.reports.rendering.text import as_table
from annotation.work.shared_tasks.choices import FORMATS, SOURCES, Choices
from annotation.work.shared_tasks.freezing import freeze
from annotation.work.shared_tasks.frozen import table_of


class Command(StudyCommand):
    help = "Freeze gold into a named release, with training and test splits."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="such as v1")
        parser.add_argument("--format", choices=FORMATS, default="general", help="of its files and scores")
        parser.add_argument("--source", choices=SOURCES, help="where gold comes from")
        parser.add_argument(
            "--truth",
            metavar="QUESTION=FIELD",
            type=name_and_value,
            action="append",
            default=[],
            help="the field with a question’s truth",
        )
        parser.add_argument("--test-share", metavar="SHARE", type=float, default=0.2)
        parser.add_argument("--dev-share", metavar="SHARE", type=float, default=0)
        parser.add_argument("--group-by", metavar="FIELD", help="items that share it stay on one side")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--leave-out-ties", action="store_true")
        parser.add_argument("--include-unfinished", action="store_true", help="also items that wait for answers")
        parser.add_argument("--description", default="")
        parser.add_argument("--licence", default="")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        given: dict[str, Any] = {each.name: options[each.name] for each in fields(Choices)} | {
            "truth": dict(options["truth"])
        }
        with self.loading() as progress:
            release = freeze(study, Choices(**given), progress)
        table = table_of(release)
        self.say("\n".join([f"Released {release.name}. SHA-256: {release.checksum}", *release.frozen["left_out"], ""]))
        self.say(as_table([table.columns, *table.rows]))
        self.note(f"Next: goldpanel task {study.slug} {release.name} --files data.zip")
