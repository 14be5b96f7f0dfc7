"""Adding answers that were collected elsewhere: all or nothing."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotation.errors import InputError, quote
from annotation.formats.answers import read_answers
from annotation.formats.table import Table
from annotation.models import Assignment, Item, Member, Study, sql
from annotation.models.fields import from_json, to_json
from annotation.models.study import locked_study
from annotation.questions.collected import Collected, merge
from annotation.work import seats
from annotation.work.loads import LoadSummary, Progress, batched, file_notes

ROWS_PER_QUERY = 2000


class _Target(NamedTuple):
    id: int
    fields: dict[str, Any]
    outputs: dict[str, str] | None


def load_answers(
    study: Study, table: Table, progress: Progress = lambda share: None, *, simulated: bool = False
) -> LoadSummary:
    """The file is read and checked before the study is locked. Every answer counts, even beyond the wanted number."""
    load = _Load(study, table, simulated)
    load.read(progress)
    with locked_study(study.pk) as locked:
        if locked.definition.questions != study.definition.questions:
            raise InputError(_("The study’s questions changed meanwhile. Nothing was stored; load the file again."))
        load.store(locked)
    return load.summary()


@dataclass
class _Load:
    study: Study
    table: Table
    simulated: bool
    targets: dict[str, _Target] = field(default_factory=dict)
    by_item: dict[int, dict[str, Collected]] = field(default_factory=dict)
    added: int = 0
    known: int = 0
    blank: int = 0
    new_members: int = 0

    def read(self, progress: Progress) -> None:
        definition = self.study.definition
        for batch in batched(read_answers(self.table, questions=list(definition.by_name)), ROWS_PER_QUERY):
            self._find_items([*{row.item for _line, row in batch} - self.targets.keys()])
            for line, row in batch:
                try:
                    if (target := self.targets.get(row.item)) is None:
                        raise InputError(
                            _("There is no item %(id)s in this study. Load the items first.") % {"id": quote(row.item)}
                        )
                    people = self.by_item.setdefault(target.id, {})
                    collected = people.get(row.annotator) or Collected(line, target.fields, target.outputs)
                    if collected.add(definition, row):
                        people[row.annotator] = collected
                    else:
                        self.blank += 1
                except InputError as error:
                    self.table.refuse(line, error)
            progress(0.8 * batch[-1][0] / self.table.lines)
        for people in self.by_item.values():
            for name, collected in list(people.items()):
                try:
                    collected.finish(definition)
                except InputError as error:
                    del people[name]
                    self.table.refuse(collected.line, error)

    def store(self, study: Study) -> None:
        members = self._members(study)
        answered: Counter[int] = Counter()
        for item_ids in batched(self.by_item, ROWS_PER_QUERY):
            marks = sql.placeholders(item_ids)
            existing = {
                (each.item_id, each.member_id): each
                for each in sql.select(Assignment, f"item_id IN ({marks})", *item_ids)
            }
            rows, counted = [], Counter[int]()
            for item_id in item_ids:
                for name, collected in self.by_item[item_id].items():
                    member = members[name]
                    if assignment := existing.get((item_id, member.pk)):
                        self._add_to(study, member, assignment, collected)
                        continue
                    status = Assignment.SUBMITTED if collected.counted else Assignment.SURPLUS
                    rows.append((study.pk, item_id, member.pk, status, to_json(collected.answers)))
                    counted[item_id] += collected.counted
                    answered[member.pk] += 1
            sql.insert_many(Assignment, ("study_id", "item_id", "member_id", "status", "answers"), rows)
            seats.add_answers(study, +counted)
        sql.execute_many(
            "UPDATE member SET answered = answered + %s WHERE id = %s", [(n, pk) for pk, n in answered.items()]
        )
        self.added += answered.total()
        study.mark_changed()

    def summary(self) -> LoadSummary:
        notes = file_notes(self.table, known=self.known)
        if self.blank:
            message = ngettext("%(count)s row holds no answer.", "%(count)s rows hold no answer.", self.blank)
            notes.append(message % {"count": f"{self.blank:,}"})
        if self.new_members:
            message = ngettext("%(count)s annotator is new.", "%(count)s annotators are new.", self.new_members)
            notes.append(message % {"count": f"{self.new_members:,}"})
        message = ngettext("Added %(count)s answer.", "Added %(count)s answers.", self.added) % {
            "count": f"{self.added:,}"
        }
        return LoadSummary(self.added, self.known, message, notes, self.table.problems)

    def _find_items(self, keys: list[str]) -> None:
        statement = (
            'SELECT "key", id, position, fields, outputs FROM item WHERE study_id = %s AND "key" IN '
            f"({sql.placeholders(keys)})"
        )
        for key, item_id, position, fields, outputs in sql.query(statement, self.study.pk, *keys) if keys else ():
            if position <= self.study.item_count:
                self.targets[key] = _Target(item_id, from_json(fields), from_json(outputs))

    def _members(self, study: Study) -> dict[str, Member]:
        simulated = {
            name: self.simulated or each.simulated for people in self.by_item.values() for name, each in people.items()
        }
        sources = dict(study.member_set.values_list("name", "source"))
        for name in sources.keys() & simulated.keys():
            if simulated[name] and sources[name] != Member.Source.SIMULATED:
                raise InputError(
                    _("%(name)s is a person in this study, and cannot be given simulated answers.")
                    % {"name": quote(name)}
                )
        new = [
            Member(study=study, name=name, source=Member.Source.SIMULATED if is_simulated else Member.Source.IMPORTED)
            for name, is_simulated in simulated.items()
            if name not in sources
        ]
        self.new_members = len(Member.objects.bulk_create(new))
        return {member.name: member for member in study.member_set.all()}

    def _add_to(self, study: Study, member: Member, assignment: Assignment, collected: Collected) -> None:
        try:
            answers = merge(study.definition, assignment.answers or {}, collected.answers)
        except InputError as error:
            self.table.refuse(collected.line, error)
            return
        if answers == assignment.answers:
            self.known += 1
        else:
            seats.record_answers(study, member, assignment, sql.get(Item, assignment.item_id), answers)
            self.added += 1
