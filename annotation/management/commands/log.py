from argparse import ArgumentParser
from typing import Any

from annotation.formats.markdown import one_line
from annotation.management.base import GoldpanelCommand
from annotation.models import Event
from annotation.reports.figures import moment
from annotation.reports.rendering.text import as_table


class Command(GoldpanelCommand):
    help = "Print the audit log, also of deleted studies."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG", nargs="?", help="only this study’s")

    def handle(self, *arguments: Any, slug: str | None, **options: Any) -> None:
        events = Event.objects.filter(**{"slug": slug} if slug else {}).order_by("pk")
        rows = [
            (moment(each.at), each.slug, each.by or "(command)", each.action, one_line(each.subject)) for each in events
        ]
        if rows:
            self.say(as_table([("When", "Study", "Who", "Did", "What"), *rows]))
        else:
            self.note("Nothing is logged.")
