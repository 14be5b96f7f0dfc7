from functools import partial
from typing import Any

from annotation.management.base import LoadCommand
from annotation.models import Study
from annotation.work.load_items import load_items


class Command(LoadCommand):
    help = "Add items from a file."

    def run(self, study: Study, options: dict[str, Any]) -> None:
        self.load(options, partial(load_items, study))
