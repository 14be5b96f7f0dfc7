"""What loading items and loading answers have in common."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from django.utils.translation import ngettext

from annotation.formats.table import Table

Progress = Callable[[float], None]
"""Hears the share of the work that is done."""
Each = TypeVar("Each")


@dataclass(frozen=True)
class LoadSummary:
    added: int
    known: int
    """Already stored, or repeated in the file."""
    message: str
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def batched(values: Iterable[Each], size: int) -> Iterator[list[Each]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def file_notes(table: Table, *, known: int) -> list[str]:
    notes = []
    if known:
        message = ngettext(
            "%(count)s was already there, and was not added again.",
            "%(count)s were already there, and were not added again.",
            known,
        )
        notes.append(message % {"count": f"{known:,}"})
    if table.bad_rows:
        message = ngettext("%(count)s bad row was left out.", "%(count)s bad rows were left out.", table.bad_rows)
        notes.append(message % {"count": f"{table.bad_rows:,}"})
    return notes
