"""Reading a release: its examples, its test gold and its files."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import IO

import orjson
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.competition.release.card import dataset_card
from annotation.competition.release.corpus_table import CorpusTable
from annotation.competition.release.features import parquet_copy, parquet_name
from annotation.competition.scoring.tasks import TASKS, Key
from annotation.competition.targets import Example, Target
from annotation.errors import InputError, quote, quote_all
from annotation.formats.writers import through_file
from annotation.models import Member, Release, ReleasePart, Study
from annotation.work import audit


def releases_of(study: Study) -> QuerySet[Release]:
    return study.release_set.exclude(name=None).order_by("pk")


def find_release(study: Study, name: str) -> Release:
    if found := next((each for each in releases_of(study) if each.name == name), None):
        return found
    message = _("There is no release %(name)s. The releases are: %(valid)s.")
    raise InputError(message % {"name": quote(name), "valid": quote_all(each.name for each in releases_of(study))})


def task_of(release: Release, task: str | None) -> str:
    """It may be left out where the release has only one."""
    if task in release.tasks:
        return task or ""
    if not task and len(release.tasks) == 1:
        return release.tasks[0]
    raise InputError(_("Name the task: one of %(valid)s.") % {"valid": quote_all(release.tasks)})


def targets_of(release: Release, task: str = "general") -> list[Target]:
    return TASKS[task].targets_for(
        [Target(**each | {"labels": tuple(each["labels"])}) for each in release.frozen["targets"]]
    )


def table_of(release: Release) -> CorpusTable:
    return CorpusTable(**release.frozen["table"])


def examples(release: Release, split: str) -> Iterator[Example]:
    for pk in release.releasepart_set.filter(split=split).order_by("pk").values_list("pk", flat=True):
        yield from map(orjson.loads, zlib.decompress(ReleasePart.objects.get(pk=pk).lines).splitlines())


def key_of(release: Release, task: str) -> Key:
    return _key(release.uid, task)


@lru_cache(maxsize=4)  # a release never changes
def _key(uid: str, task: str) -> Key:
    release = Release.objects.get(uid=uid)
    return Key(examples(release, "test"), targets_of(release, task))


def release_zip(release: Release, *, withheld: bool, with_test: bool = True) -> Iterator[bytes]:
    """The general files with their card, and the official task's in a folder of its own."""
    frozen, table, targets = release.frozen, table_of(release), targets_of(release)
    splits = [split for split in table.sizes if with_test or split != "test"]

    def files(task: str, split: str) -> dict[str, Iterator[bytes]]:
        hides = withheld and split == "test"
        return TASKS[task].files(split, partial(examples, release, split), targets_of(release, task), withheld=hides)

    def contents() -> Iterator[tuple[str, Iterable[bytes]]]:
        card = dataset_card(
            **{name: frozen[name] for name in ("title", "fields", "agreement", "methods", "simulated")},
            **{name: getattr(release, name) for name in ("name", "description", "licence", "checksum")},
            targets=targets,
            table=table,
            files={split: f"{split}.jsonl" for split in splits},
            withheld=withheld,
        )
        yield "README.md", [card.encode()]
        for split in splits:
            yield from files("general", split).items()
            [(path, lines)] = files("general", split).items()
            yield parquet_name(path), parquet_copy(lines, targets=targets, fields=frozen["fields"], table=table)
            for task in (each for each in release.tasks if each != "general"):
                yield from ((f"{task}/{path}", chunks) for path, chunks in files(task, split).items())

    def write(file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for path, chunks in contents():
                with archive.open(path, "w", force_zip64=True) as member:
                    member.writelines(chunks)

    return through_file(write)


def teams_zip(release: Release) -> Iterator[bytes]:
    return release_zip(release, withheld=True, with_test=release.has_opened)


def organizers_zip(release: Release, *, with_labels: bool, by: Member | None) -> Iterator[bytes]:
    audit.record_export(release.study, by, f"release {release.name}" + " (test labels)" * with_labels)
    return release_zip(release, withheld=not with_labels)
