"""A study's items as the examples of a release, with gold from the answers or from the hidden truth."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from annotation.competition.targets import CELEBRITY_TEXT, Example
from annotation.errors import InputError, quote
from annotation.formats.cells import is_blank
from annotation.models import Study
from annotation.questions.answers import is_asked
from annotation.work.results.gold import GoldFinder
from annotation.work.results.reading import StoredItem, stored_items
from annotation.work.shared_tasks.choices import Choices, shown_fields, truth_fields

TIES_NAMED = 10


@dataclass
class Gathering:
    study: Study
    choices: Choices
    left_out: Counter[str] = field(default_factory=Counter)
    """By reason: tied, unfinished, without_gold or bad_truth."""
    sources: Counter[str] = field(default_factory=Counter)
    tied: list[str] = field(default_factory=list)
    first_bad_truth: str | None = None

    def __post_init__(self) -> None:
        self.targets, self.source = self.choices.targets(self.study), self.choices.source_in(self.study)
        named = truth_fields(self.study) | dict(self.choices.truth)
        self.truth = {
            each.name: named[each.name] for each in self.targets if each.name in named and self.source != "answers"
        }
        self.fields = [
            *shown_fields(self.study),
            *{CELEBRITY_TEXT}.intersection(self.study.field_names).difference(self.study.definition.show),
        ]

    def examples(self) -> Iterator[tuple[StoredItem, Example]]:
        finder = None if self.source == "truth" else GoldFinder(self.study)
        for item in stored_items(self.study):
            if not item.withdrawn and (gold := self._gold(item, finder)) is not None:
                yield item, {"id": item.key} | {name: item.fields.get(name) for name in self.fields} | gold

    def _gold(self, item: StoredItem, finder: GoldFinder | None) -> dict[str, Any] | None:
        try:
            gold = self._truth(item)
        except InputError as error:
            self.first_bad_truth = self.first_bad_truth or f"{quote(item.key)}: {error}"
            return self._leave_out("bad_truth")
        from_truth = bool(gold) and (len(gold) == len(self.targets) or not finder)
        if finder and not from_truth:
            counted, is_decided = finder.counted(item), item.position in finder.decisions
            if counted and not (finder.is_complete(item, counted) or is_decided or self.choices.include_unfinished):
                return self._leave_out("unfinished")
            names = {target.name for target in self.targets} - gold.keys()
            found = [each for each in finder.gold(item, counted) if each.question.name in names]
            if any(each.tied for each in found):
                self.tied += [item.key][: TIES_NAMED - len(self.tied)]
                return self._leave_out("tied")
            gold |= {each.question.name: each.cells[0] for each in found}
        values = {target.name: gold.get(target.name) for target in self.targets}
        # The general format can leave one question of several unscored; the official ones cannot.
        if (all if self.choices.format == "general" else any)(value is None for value in values.values()):
            return self._leave_out("without_gold")
        self.sources["truth" if from_truth else "answers"] += 1
        return values

    def _truth(self, item: StoredItem) -> dict[str, Any]:
        definition, found = self.study.definition, {}
        for target in self.targets if self.truth else ():
            question, cell = definition.by_name[target.name], item.fields.get(self.truth.get(target.name, ""))
            if not is_blank(cell):
                found[target.name] = question.true_value(cell, item.fields)
            elif question.when.keys() & found.keys():
                parents = {
                    name: [value] if definition.by_name[name].predicted_as == "ranking" else value
                    for name, value in found.items()
                }
                if not is_asked(definition, question, parents, None):
                    found[target.name] = question.nothing()
        return found

    def _leave_out(self, reason: str) -> Any:
        self.left_out[reason] += 1

    def notes(self) -> list[str]:
        reasons = {
            "tied": _("Tied items left out: %(count)s."),
            "unfinished": _("Items left out because they wait for answers: %(count)s."),
            "without_gold": _("Items left out for want of gold: %(count)s."),
            "bad_truth": _("Items left out because their truth is not valid: %(count)s. The first is %(first)s"),
        }
        return [
            reasons[reason] % {"count": f"{count:,}", "first": self.first_bad_truth}
            for reason, count in self.left_out.items()
        ]
