"""Puts the three sample studies into an empty home."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from annotation.demo.simulate import SIMULATIONS
from annotation.formats.table import Table
from annotation.formats.writers import WRITERS
from annotation.models import Link, Study, User, sql
from annotation.questions.study_file import read_preset
from annotation.work import links, members
from annotation.work.load_answers import load_answers
from annotation.work.load_items import load_items
from annotation.work.reporting import save_report
from annotation.work.studies import create_study


def prepare_demo(note: Callable[[str], None]) -> tuple[str, dict[str, str]]:
    """A fresh link for the organizer, and one into each study for an annotator."""
    organizer = User.objects.filter(is_superuser=True).first()
    if organizer is None:
        note("Making three sample studies with simulated annotators…")
        with sql.writing():
            organizer = User.objects.create_superuser("organizer", first_name="Organizer")
            for preset in reversed(SIMULATIONS):
                _make_study(preset)
    studies = Study.objects.filter(slug__in=SIMULATIONS).order_by("-pk")
    invitations = {study.slug: members.invite(study, "Visitor")[1] for study in studies}
    return links.issue(Link.Purpose.DEVICE, user=organizer), invitations


def _make_study(preset: str) -> None:
    study = create_study(preset, read_preset(preset))
    items, answers = SIMULATIONS[preset](random.Random(preset))
    with tempfile.TemporaryDirectory() as folder:
        load_items(study, _as_table(items, Path(folder, "items.jsonl")))
        study.refresh_from_db()
        load_answers(study, _as_table(answers, Path(folder, "answers.jsonl")), simulated=True)
    members.invite(study, "Visitor")
    study.refresh_from_db()
    save_report(study)


def _as_table(rows: list[dict[str, Any]], path: Path) -> Table:
    path.write_bytes(b"".join(WRITERS["jsonl"].write((), rows)))
    return Table(path, path.name)
