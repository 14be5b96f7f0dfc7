from typing import Any

from annotation.management.base import GoldpanelCommand
from annotation.models import Study
from annotation.reports.rendering.text import as_table


class Command(GoldpanelCommand):
    help = "List the studies."

    def handle(self, *arguments: Any, **options: Any) -> None:
        if rows := [
            (study.slug, study.item_count, study.state, study.title)
            for study in Study.objects.published().order_by("slug")
        ]:
            self.say(as_table([("Study", "Items", "State", "Title"), *rows]))
        else:
            self.note("There are no studies yet. Make one with `goldpanel create`.")
