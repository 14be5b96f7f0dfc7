from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from annotation.management.base import StudyCommand
from annotation.models import Study
from annotation.reports.rendering.text import as_table, progress_lines
from annotation.work.leading.progress import Standing, skips_by_member

MOST_STUCK_SHOWN = 20


class Command(StudyCommand):
    help = "Show how far a study and each of its members have come."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true")

    def run(self, study: Study, options: dict[str, Any]) -> None:
        standing = Standing(study)
        progress = asdict(standing.progress())
        stuck = list(
            standing.items.filter(standing.filters["stuck"]).order_by("position").values_list("key", flat=True)
        )
        skips = skips_by_member(study)
        columns = ("name", "pseudonym", "role", "source", "answered", "skipped")
        rows = [
            (
                member.name,
                study.pseudonym(member.name),
                "excluded" if member.excluded else "removed" if member.removed else member.role,
                member.source,
                member.answered,
                skips.get(member.pk, 0),
            )
            for member in study.member_set.order_by("name")
        ]
        if options["json"]:
            self.say_json(
                progress | {"stuck_items": stuck, "members": [dict(zip(columns, row, strict=True)) for row in rows]}
            )
            return
        self.say("\n".join(progress_lines(progress)))
        if stuck:
            self.say(
                "To `requeue` or `withdraw`: "
                f"{' '.join(stuck[:MOST_STUCK_SHOWN])}{' …' * (len(stuck) > MOST_STUCK_SHOWN)}"
            )
        if rows:
            self.say("\n" + as_table([[column.title() for column in columns], *rows]))
