from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.formats.table import Table
from annotation.management.base import ReleaseCommand
from annotation.models import Release
from annotation.work.shared_tasks import runs, teams


class Command(ReleaseCommand):
    help = "Add a run that a team sent you some other way."

    def add_release_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("team", metavar="TEAM", help="one that has joined, or that `task --add-team` made")
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--task", help="needed where the release has several")
        parser.add_argument("--on-time", action="store_true", help="count it as official, whatever the window says")

    def run_on(self, release: Release, options: dict[str, Any]) -> None:
        team, table = teams.find_team(release, options["team"]), Table(options["file"], str(options["file"]))
        for receipt in runs.submit(team, options["task"], table, on_time=options["on_time"]):
            self.say(str(receipt))
