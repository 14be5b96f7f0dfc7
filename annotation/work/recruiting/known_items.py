"""Loading a study's practice, test and check items."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _

from annotation.errors import InputError, quote
from annotation.formats.columns import fold
from annotation.formats.items import as_text, read_items
from annotation.formats.table import Table
from annotation.models import KnownItem, Study, sql
from annotation.models.study import locked_study
from annotation.questions.known import read_known

MOST_KNOWN = 1000
LARGEST_KNOWN_FILE = 10_000_000
COLUMNS = ("purpose", "key", "fields", "outputs", "known", "explanation")


def load_known(study: Study, purpose: str, table: Table) -> int:
    """All or nothing. They take the place of the earlier ones of that purpose."""
    definition, found, size = study.definition, dict[str, dict[str, Any]](), 0
    shown = [name for name in definition.show if name != "id"]
    with table:
        for line, item in read_items(table, shown=shown, with_outputs=definition.has_outputs, feeds=definition.feeds):
            try:
                if len(found) == MOST_KNOWN or (size := size + item.size) > LARGEST_KNOWN_FILE:
                    raise InputError(_("The limit is %(limit)s such items, and 10 MB.") % {"limit": f"{MOST_KNOWN:,}"})
                if item.id in found:
                    raise InputError(_("The item %(id)s is repeated.") % {"id": quote(item.id)})
                if definition.compares_outputs and len(item.outputs or ()) != 2:
                    raise InputError(_("This study compares outputs, so the item needs exactly two."))
                explanation = next((cell for name, cell in item.fields.items() if fold(name) == "explanation"), "")
                known = read_known(definition, item.fields, item.outputs)
                values = purpose, item.id, {name: item.fields[name] for name in shown}, item.outputs, known
                found[item.id] = dict(zip(COLUMNS, (*values, as_text(explanation, "explanation")), strict=True))
            except InputError as error:
                raise error.at(table.file, line) from None
    with locked_study(study.pk) as current:
        if current.definition_json != study.definition_json:
            raise InputError(_("The study has changed. Reload the page."))
        replace_known(current, [purpose], found.values())
    return len(found)


def replace_known(study: Study, purposes: Iterable[str], items: Iterable[dict[str, Any]] = ()) -> None:
    """An item that is unchanged keeps its record, so nobody gets it twice."""
    with locked_study(study.pk) as study:
        current = study.knownitem_set.filter(purpose__in=purposes, retired=False)
        earlier = {each["key"]: each for each in current.values("pk", *COLUMNS)}
        kept, new = [], []
        for each in items:
            old = earlier.get(each["key"], {})
            if all(old.get(name) == each[name] for name in COLUMNS):
                kept.append(old["pk"])
            else:
                new.append(KnownItem(study=study, **each))
        current.exclude(pk__in=kept).update(retired=True)
        KnownItem.objects.bulk_create(new)
        counts = Counter(study.knownitem_set.filter(retired=False).values_list("purpose", flat=True))
        sql.update(study, known_counts=dict(counts))


def known_of(study: Study) -> list[dict[str, Any]]:
    return [*study.knownitem_set.filter(retired=False).order_by("pk").values(*COLUMNS)]
