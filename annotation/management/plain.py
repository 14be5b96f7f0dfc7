"""What all our commands share. Results go to standard output, and notes to standard error."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson
from django.core.management.base import BaseCommand, CommandParser

from annotation.errors import InputError
from annotation.formats.table import Table
from annotation.formats.writers import WRITERS
from annotation.questions.inference import Guidance
from annotation.questions.type_guessing import LEVELS
from annotation.reports.text import printable


class PlainCommand(BaseCommand):
    requires_system_checks = []

    def add_base_argument(self, parser: CommandParser, *names: Any, **options: Any) -> None:
        parser.add_argument(*names, **options).help = SUPPRESS  # Django's own options only clutter the help

    def say(self, text: str) -> None:
        self.stdout.write(printable(text))
        self.stdout.flush()

    def say_json(self, value: Any) -> None:
        self.stdout.write(orjson.dumps(value, option=orjson.OPT_INDENT_2 if self.stdout.isatty() else 0).decode())

    def note(self, text: str) -> None:
        self.stderr.write(printable(text), style_func=str)

    def write(self, path: Path, chunks: Iterable[bytes]) -> None:
        _write_file(path, chunks)
        self.note(f"Wrote {path}.")


def add_reading_options(parser: ArgumentParser) -> None:
    example = "choose a column by hand, as in text=Tweet or annotators=Ann,Bo; may be repeated"
    parser.add_argument("--column", metavar="NAME=COLUMN", type=_column, action="append", default=[], help=example)
    parser.add_argument("--skip-bad-rows", action="store_true", help="use the good rows and list the rest")


def add_inference_options(parser: ArgumentParser) -> None:
    parser.add_argument("--level", choices=LEVELS, help="what numbers are")
    parser.add_argument(
        "--question", metavar="COLUMN", action="append", default=[], help="a column of answers; by default inferred"
    )
    parser.add_argument("--missing", metavar="VALUE", action="append", default=[], help="a value that means no answer")


def guidance_from(options: dict[str, Any]) -> Guidance:
    return Guidance(options["level"], options["question"], options["missing"])


def format_of(path: Path | None) -> str:
    suffix = path.suffix.lower().lstrip(".") if path else ""
    return suffix if suffix in WRITERS else "jsonl"


def table_from(options: dict[str, Any]) -> Table:
    return Table(options["file"], str(options["file"]), options["skip_bad_rows"], dict(options["column"]))


def _column(text: str) -> tuple[str, str]:
    name, equals, column = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as NAME=COLUMN, such as text=Tweet")
    return name, column


def _write_file(path: Path, chunks: Iterable[bytes]) -> None:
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
