"""Adding items from a file."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotation.errors import InputError, quote
from annotation.formats.items import NewItem, read_items
from annotation.formats.table import Table
from annotation.models import Item, Study, sql
from annotation.models.fields import from_json, to_json
from annotation.work.batches import release_due
from annotation.work.loading.summary import (
    ITEMS_PER_TRANSACTION,
    LoadSummary,
    Progress,
    counted,
    file_notes,
    sized_batches,
)
from annotation.work.loading.turn import step, taking_turn


def load_items(study: Study, table: Table, progress: Progress = lambda share: None) -> LoadSummary:
    """New items are written beyond the study's published count; one update then publishes them all."""
    with taking_turn(study) as turn:
        load = _Load(turn, table)
        load.sweep()
        try:
            for batch in sized_batches(items_in(turn, table), lambda numbered: numbered[1].size):
                load.write(batch)
                progress(table.share_read)
            load.publish()
        except BaseException:
            load.sweep()
            raise
    return load.summary()


def items_in(study: Study, table: Table) -> Iterator[tuple[int, NewItem]]:
    definition = study.definition
    return read_items(
        table, shown=[name for name in definition.show if name != "id"], with_outputs=definition.has_outputs
    )


def find_stored(study: Study, keys: list[str]) -> list[tuple[int, int, NewItem]]:
    """The primary key, position and content of the items with these ids, published or not."""
    rows = sql.query(
        'SELECT id, position, "key", fields, outputs FROM item '
        f'WHERE study_id = %s AND "key" IN ({sql.placeholders(keys)})',
        study.pk,
        *keys,
    )
    return [
        (pk, position, NewItem(key, from_json(fields), from_json(outputs)))
        for pk, position, key, fields, outputs in rows
    ]


@dataclass
class _Load:
    study: Study
    table: Table
    added: int = 0
    known: int = 0
    differing: int = 0
    largest: int = 0
    held_back: int = 0
    field_names: dict[str, None] = field(default_factory=dict)

    def sweep(self) -> None:
        """Deletes unpublished items: this load's own, or those of one that was killed."""
        while True:
            with step(self.study) as study:
                if not sql.query(
                    "DELETE FROM item WHERE id IN (SELECT id FROM item WHERE study_id = %s AND position > %s LIMIT "
                    "%s) RETURNING id",
                    *(study.pk, study.item_count, ITEMS_PER_TRANSACTION),
                ):
                    return

    def write(self, batch: list[tuple[int, NewItem]]) -> None:
        stored = find_stored(self.study, [item.id for _line, item in batch])
        seen = {item.id: item for _pk, _position, item in stored}
        new = []
        for line, item in batch:
            if (earlier := seen.setdefault(item.id, item)) is item:
                new.append((item.id, to_json(item.fields), to_json(item.outputs)))
                self.largest = max(self.largest, item.size)
                self.field_names.update(dict.fromkeys(item.fields))
            else:
                self._compare(line, item, earlier)
        with step(self.study) as study:
            first, seats = study.item_count + self.added + 1, study.seats_per_item
            rows = [(study.pk, position, seats, *row) for position, row in enumerate(new, start=first)]
            sql.insert_many(Item, ("study_id", "position", "seats", "key", "fields", "outputs"), rows)
        self.added += len(new)

    def publish(self) -> None:
        with step(self.study) as study:
            names = list(dict.fromkeys(study.field_names) | self.field_names)
            sql.update(
                study,
                item_count=study.item_count + self.added,
                field_names=names,
                largest_item=max(study.largest_item, self.largest),
            )
            release_due(study)
            self.held_back = study.item_count - study.released
            study.mark_changed()

    def summary(self) -> LoadSummary:
        notes = file_notes(self.table, known=self.known)
        differing = ngettext(
            "%(count)s of the repeated items has other hidden fields; the earlier values stand.",
            "%(count)s of the repeated items have other hidden fields; the earlier values stand.",
            self.differing,
        )
        notes += counted(differing, self.differing)
        if hidden := [name for name in self.field_names if name not in self.study.definition.show]:
            notes.append(_("Hidden from annotators: %(names)s.") % {"names": ", ".join(hidden)})
        if held := self.held_back:
            notes.append(_("Items that wait for their batch to be released: %(count)s.") % {"count": f"{held:,}"})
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
