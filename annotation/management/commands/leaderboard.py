import textwrap
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.errors import InputError
from annotation.management.base import ReleaseCommand
from annotation.models import Release
from annotation.reports.rendering.text import as_table
from annotation.reports.sections.leaderboard import board_section
from annotation.work.shared_tasks import boards, frozen


class Command(ReleaseCommand):
    help = "Show a release’s leaderboard, with intervals."

    def add_release_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--task", help="needed where the release has several")
        parser.add_argument("--people", action="store_true", help="set the annotators beside the runs")
        parser.add_argument("--latex", metavar="FILE", type=Path, help="also write it as a LaTeX table")
        parser.add_argument("--json", action="store_true")

    def run_on(self, release: Release, options: dict[str, Any]) -> None:
        task, name = frozen.task_of(release, options["task"]), "people" if options["people"] else "runs"
        found = boards.current_boards(release, task)
        if found[name] is None:
            no_people = found["why_no_people"] or "No annotator has answered a test item."
            raise InputError(no_people if options["people"] else "There are no runs yet. Try `goldpanel baseline`.")
        if options["latex"]:
            self.write(options["latex"], [boards.board_file(release, task, name, "tex")[1].encode()])
        if options["json"]:
            self.say_json(found[name])
        else:
            section = board_section(name, found[name])
            self.say(
                as_table([section.columns, *(row.cells for row in section.rows)])
                + "\n\n"
                + textwrap.fill(section.note, 100)
            )
