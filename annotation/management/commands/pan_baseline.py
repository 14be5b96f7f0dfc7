from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.competition.baselines.pan import FEEDS, LABELS_FILE, profile_authors
from annotation.errors import InputError
from annotation.formats.writers import WRITERS
from annotation.management.plain import PlainCommand


class Command(PlainCommand):
    help = "Train PAN’s n-gram baseline and profile a folder of feeds, with no study and no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        folder: dict[str, Any] = {"metavar": "FOLDER", "type": Path, "required": True}
        parser.add_argument("--train", **folder, help=f"holds {LABELS_FILE} and the feeds to learn from")
        parser.add_argument("--feeds", choices=FEEDS, default="follower", help="whose posts to read")
        parser.add_argument("-i", "--input", **folder, help="holds the feeds to profile")
        parser.add_argument("-o", "--output", **folder, help=f"gets {LABELS_FILE}")

    def handle(self, *arguments: Any, **options: Any) -> None:
        output = options["output"]
        if output.resolve() in (options["train"].resolve(), options["input"].resolve()):
            raise InputError(f"Choose an output folder of its own, so that no true {LABELS_FILE} is replaced.")
        try:
            output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{error.strerror}.").at(str(output)) from None
        rows = profile_authors(options["train"], options["input"], options["feeds"], self.note)
        self.write(output / LABELS_FILE, WRITERS["jsonl"].write([], rows))
