"""Adding items from a file: all or nothing, in short transactions that leave room for annotators."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotation.errors import InputError, quote
from annotation.formats.items import NewItem, read_items
from annotation.formats.table import Table
from annotation.models import Item, Study, sql
from annotation.models.fields import from_json, to_json
from annotation.models.study import locked_study, random_id
from annotation.work.loads import LoadSummary, Progress, batched, file_notes

ITEMS_PER_TRANSACTION = 2000
ABANDONED_AFTER_SECONDS = 20


def load_items(study: Study, table: Table, progress: Progress = lambda share: None) -> LoadSummary:
    """New items are written beyond the study's published count; one update then publishes them all."""
    load = _Load(study, table)
    load.take_turn()
    try:
        load.sweep()
        definition = load.study.definition
        shown = [name for name in definition.show if name != "id"]
        for batch in batched(
            read_items(table, shown=shown, with_outputs=definition.has_outputs), ITEMS_PER_TRANSACTION
        ):
            load.write(batch)
            progress(batch[-1][0] / table.lines)
        load.publish()
    except BaseException:
        load.sweep()
        raise
    finally:
        Study.objects.filter(pk=study.pk, loader=load.id).update(loader="")
    return load.summary()


@dataclass
class _Load:
    study: Study
    table: Table
    id: str = field(default_factory=random_id)
    added: int = 0
    known: int = 0
    differing: int = 0
    field_names: dict[str, None] = field(default_factory=dict)

    def take_turn(self) -> None:
        while True:
            with locked_study(self.study.pk) as study:
                if not study.loader or time.time() - study.loader_seen_at > ABANDONED_AFTER_SECONDS:
                    sql.update(study, loader=self.id, loader_seen_at=time.time())
                    self.study = study
                    return
            time.sleep(0.2)

    def sweep(self) -> None:
        """Deletes unpublished items: this load's own, or those of one that was killed."""
        while True:
            with self._step() as study:
                if not sql.query(
                    "DELETE FROM item WHERE id IN (SELECT id FROM item WHERE study_id = %s AND position > %s LIMIT "
                    "%s) RETURNING id",
                    *(study.pk, study.item_count, ITEMS_PER_TRANSACTION),
                ):
                    return

    def write(self, batch: list[tuple[int, NewItem]]) -> None:
        keys = [item.id for _line, item in batch]
        stored = sql.query(
            f'SELECT "key", fields, outputs FROM item WHERE study_id = %s AND "key" IN ({sql.placeholders(keys)})',
            self.study.pk,
            *keys,
        )
        seen = {key: NewItem(key, from_json(fields), from_json(outputs)) for key, fields, outputs in stored}
        new = []
        for line, item in batch:
            if (earlier := seen.setdefault(item.id, item)) is item:
                new.append((item.id, to_json(item.fields), to_json(item.outputs)))
                self.field_names.update(dict.fromkeys(item.fields))
            else:
                self._compare(line, item, earlier)
        with self._step() as study:
            first, seats = study.item_count + self.added + 1, study.seats_per_item
            rows = [(study.pk, position, seats, *row) for position, row in enumerate(new, start=first)]
            sql.insert_many(Item, ("study_id", "position", "seats", "key", "fields", "outputs"), rows)
        self.added += len(new)

    def publish(self) -> None:
        with self._step() as study:
            names = list(dict.fromkeys(study.field_names) | self.field_names)
            sql.update(study, item_count=study.item_count + self.added, field_names=names)
            study.mark_changed()

    def summary(self) -> LoadSummary:
        notes = file_notes(self.table, known=self.known)
        if self.differing:
            message = ngettext(
                "%(count)s of the repeated items has other hidden fields; the earlier values stand.",
                "%(count)s of the repeated items have other hidden fields; the earlier values stand.",
                self.differing,
            )
            notes.append(message % {"count": f"{self.differing:,}"})
        if hidden := [name for name in self.field_names if name not in self.study.definition.show]:
            notes.append(_("Hidden from annotators: %(names)s.") % {"names": ", ".join(hidden)})
        message = ngettext("Added %(count)s item.", "Added %(count)s items.", self.added) % {"count": f"{self.added:,}"}
        return LoadSummary(self.added, self.known, message, notes, self.table.problems)

    def _compare(self, line: int, item: NewItem, earlier: NewItem) -> None:
        changed = [name for name in self.study.definition.show if item.fields.get(name) != earlier.fields.get(name)]
        if changed or item.outputs != earlier.outputs:
            message = _("The id %(id)s already belongs to an item with different %(what)s.")
            self.table.refuse(
                line, InputError(message % {"id": quote(item.id), "what": changed[0] if changed else "outputs"})
            )
        else:
            self.known += 1
            self.differing += item.fields != earlier.fields

    @contextmanager
    def _step(self) -> Iterator[Study]:
        with locked_study(self.study.pk) as study:
            if study.loader != self.id:
                raise InputError(
                    _("Another load took over while this one was stalled. Nothing was stored; load the file again.")
                )
            sql.update(study, loader_seen_at=time.time())
            yield study
