from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from datetime import UTC, datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from annotation.management.base import ReleaseCommand
from annotation.models import Release
from annotation.reports.figures import moment
from annotation.work.shared_tasks import frozen, rules, teams
from annotation.work.studies import find_study

WINDOW, RULES = ("opens_at", "closes_at"), ("max_runs", "published", "public")


def _moment(text: str, *, time_of_day: time = time.min) -> float | None:
    if text.lower() in ("", "none"):
        return None
    try:
        given = datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError("write it like 2030-05-31T23:59, which is UTC unless an offset follows") from None
    if len(text) <= len("2030-05-31"):
        given = datetime.combine(given, time_of_day)
    return given.replace(tzinfo=given.tzinfo or UTC).timestamp()


class Command(ReleaseCommand):
    help = "Show or change the shared task on a release, or write its files."

    def add_release_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--files", metavar="FILE", type=Path, help="write the data as a ZIP, without test labels")
        parser.add_argument("--with-labels", action="store_true", help="include the test labels in it")
        for option, time_of_day in (("opens", time.min), ("closes", time.max)):
            parser.add_argument(
                f"--{option}",
                dest=f"{option}_at",
                metavar="TIME",
                type=partial(_moment, time_of_day=time_of_day),
                default=SUPPRESS,
                help="like 2030-05-31T23:59, a whole day like 2030-05-31, or none",
            )
        parser.add_argument("--max-runs", metavar="N", type=int)
        parser.add_argument(
            "--publish",
            dest="published",
            action=BooleanOptionalAction,
            help="show teams the scores, which closes the window",
        )
        parser.add_argument("--public", action=BooleanOptionalAction, help="once published, show them to anyone")
        parser.add_argument("--panel-study", metavar="SLUG", action="append", help="set its annotators beside the runs")
        parser.add_argument("--add-team", metavar="TEAM", help="register a team, and print just its key")

    def run_on(self, release: Release, options: dict[str, Any]) -> None:
        changes = {name: options[name] for name in RULES if options[name] is not None}
        changes |= {name: options[name] for name in WINDOW if name in options}
        release = rules.change_rules(
            release, panel_studies=options["panel_study"] and [*map(find_study, options["panel_study"])], **changes
        )
        if options["files"]:
            self.write(options["files"], frozen.organizers_zip(release, with_labels=options["with_labels"], by=None))
        if options["add_team"]:
            self.say(teams.add_team(release, options["add_team"])[1])
            return
        window = (moment(each) if each else "–" for each in (release.opens_at, release.closes_at))
        audience = "hidden" if not release.published else "public" if release.public else "shown to teams"
        self.say("Opens: {}. Closes: {}.".format(*window) + f" Runs per team: {release.max_runs}. Scores: {audience}.")
        self.say(f"Teams: {release.team_set.count()}. Runs: {release.run_set.count()}.")
        if slugs := [study.slug for study in release.panel_studies.all()]:
            self.say(f"Panels also come from: {', '.join(slugs)}.")
        self.say(f"Teams register at {rules.join_link(release)}\nTheir page is {rules.page_link(release)}")
