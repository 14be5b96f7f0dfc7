from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from annotation.management.base import StudyCommand
from annotation.management.plain import name_and_value
from annotation.models import Study
from annotation.work.recruiting import entrances, panels


class Command(StudyCommand):
    help = "Show or change the link for a paid crowd or for volunteers."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("route", choices=entrances.ROUTES)
        parser.add_argument("--open", dest="is_open", action=BooleanOptionalAction, help="take new people")
        parser.add_argument("--quota", metavar="N", type=int, help="items per person")
        parser.add_argument(
            "--set", metavar="NAME=VALUE", type=name_and_value, action="append", default=[], help="such as reveal=true"
        )
        parser.add_argument("--replace-link", action="store_true")
        parser.add_argument("--leave-out", action=BooleanOptionalAction, help="exclude all who came by it")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        route, given = options["route"], {name: options[name] for name in ("is_open", "quota", "replace_link")}
        entrances.change_entrance(study, route, settings=dict(options["set"]), **given)
        if options["leave_out"] is not None:
            count = (panels.leave_out if options["leave_out"] else panels.count_again)(study, route)
            self.note(f"Answers affected: {count:,}.")
        entrance = entrances.entrance_of(study, route)
        self.note(
            "\n".join(f"{name}: {value}" for name, value in {"open": entrance.is_open, **entrance.settings}.items())
        )
        self.say(entrances.link_of(entrance))
