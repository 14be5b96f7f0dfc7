"""What our commands share. Results go to standard output, and notes to standard error."""

import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import orjson
from django.core.management.base import BaseCommand, CommandParser

from annotation.errors import InputError
from annotation.formats.table import Table
from annotation.models import Study
from annotation.reports.text import printable
from annotation.site.database import prepare_database
from annotation.work.loads import LoadSummary, Progress
from annotation.work.studies import find_study


class GoldpanelCommand(BaseCommand):
    requires_system_checks = []

    def add_base_argument(self, parser: CommandParser, *names: Any, **options: Any) -> None:
        parser.add_argument(*names, **options).help = SUPPRESS  # Django's own options only clutter the help

    def execute(self, *arguments: Any, **options: Any) -> Any:
        prepare_database()
        return super().execute(*arguments, **options)

    def say(self, text: str) -> None:
        self.stdout.write(printable(text))
        self.stdout.flush()

    def say_json(self, value: Any) -> None:
        self.stdout.write(orjson.dumps(value, option=orjson.OPT_INDENT_2 if self.stdout.isatty() else 0).decode())

    def note(self, text: str) -> None:
        self.stderr.write(printable(text), style_func=str)


class StudyCommand(GoldpanelCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG", help="the study’s short name")
        self.add_own_arguments(parser)

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        pass

    def handle(self, *arguments: Any, slug: str, **options: Any) -> None:
        self.run(find_study(slug), options)

    def run(self, study: Study, options: dict[str, Any]) -> None:
        raise NotImplementedError


class LoadCommand(StudyCommand):
    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="CSV, TSV or JSON Lines")
        parser.add_argument("--skip-bad-rows", action="store_true", help="load the good rows and list the rest")

    def load(self, options: dict[str, Any], loader: Callable[[Table, Progress], LoadSummary]) -> None:
        table = Table(options["file"], str(options["file"]), options["skip_bad_rows"])
        try:
            summary = loader(table, lambda share: self._show_progress(f"Loading… {share:.0%}"))
        except InputError as error:
            raise InputError(f"{error} Nothing was stored.") from None
        finally:
            self._show_progress("")
        for problem in summary.problems:
            self.note(problem)
        self.say(" ".join([summary.message, *summary.notes]))

    def _show_progress(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    """An earlier file of that name is replaced only once the new one is whole."""
    is_device = path.exists() and not path.is_file()
    target = path if is_device else path.resolve()
    draft = target if is_device else target.with_name(f".{target.name}.part")
    try:
        with draft.open("wb") as output:
            output.writelines(chunks)
        if not is_device:
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{error.strerror}.").at(str(path)) from None
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)
