"""The gold that runs are scored against."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any, Self

from annotation.competition.targets import Example, Target
from annotation.errors import InputError, quote
from annotation.i18n import gettext as _

Panel = Mapping[str, Mapping[str, Mapping[str, Any]]]
"""By id, then by annotator, then by target."""
Panels = Mapping[str, Panel]


class Key:
    """Ids, gold and the lengths of texts. An item whose gold for a target is None does not count for that target.

    A `secret` key asks runs for every value even so, or a refusal would tell which items have gold.
    """

    def __init__(self, examples: Iterable[Example], targets: Sequence[Target], *, secret: bool = True) -> None:
        self.targets, self.secret = tuple(targets), secret
        self.ids: dict[str, None] = {}
        self.gold: dict[str, dict[str, Any]] = {target.name: {} for target in targets}
        self.lengths: dict[str, dict[str, int]] = {target.name: {} for target in targets if target.kind == "spans"}
        self.applying = {target.name: frozenset(target.labels) for target in targets}
        """The labels that macro averages are over."""
        for example in examples:
            self.ids[item := str(example["id"])] = None
            for target in targets:
                if (gold := example.get(target.name)) is not None:
                    self.gold[target.name][item] = round(gold) if target.kind == "year" else gold
                if target.kind == "spans" and isinstance(text := example.get(target.field), str):
                    self.lengths[target.name][item] = len(text)
        if not any(self.gold.values()):
            raise InputError(_("No item has gold to score against."))
        for target in targets:
            if target.labels and (strays := self._labels_in_gold(target) - self.applying[target.name]):
                message = _("Gold for %(target)s has the label %(label)s, which is not one of its labels.")
                raise InputError(message % {"target": quote(target.name), "label": quote(min(strays))})

    def asks_for(self, item: str, target: Target) -> bool:
        return self.secret or item in self.gold[target.name]

    def shared_with(self, panels: Panels) -> Self:
        shared = self._only(
            item for item in self.ids if all(self._is_answered(item, panel) for panel in panels.values())
        )
        if not any(shared.gold.values()):
            raise InputError(_("No item with gold has answers from every panel."))
        shared.applying = {target.name: shared._labels_in_gold(target) for target in self.targets}
        return shared

    def over_labels(self, target: Target, labels: frozenset[str]) -> Self:
        """Without the gold of any other label."""
        narrowed = copy(self)
        kept = {item: gold for item, gold in self.gold[target.name].items() if gold in labels}
        if not kept:
            raise InputError(_("No item has gold to score against."))
        narrowed.gold, narrowed.applying = self.gold | {target.name: kept}, self.applying | {target.name: labels}
        return narrowed

    def _only(self, ids: Iterable[str]) -> Self:
        part = copy(self)
        part.ids = dict.fromkeys(ids)
        part.gold = {name: {item: gold[item] for item in part.ids if item in gold} for name, gold in self.gold.items()}
        return part

    def _is_answered(self, item: str, panel: Panel) -> bool:
        return bool(panel.get(item)) and all(
            answers_of(panel, item, target) for target in self.targets if item in self.gold[target.name]
        )

    def _labels_in_gold(self, target: Target) -> frozenset[str]:
        golds = self.gold[target.name].values() if target.labels else ()
        return frozenset((label for gold in golds for label in gold) if target.kind == "multi-choice" else golds)


def answers_of(panel: Panel, item: str, target: Target) -> list[Any]:
    """Someone who was not asked for spans marked none, and a choice is a ranking of one."""
    values = [answers.get(target.name) for answers in panel[item].values()]
    if target.kind == "spans":
        return [value or [] for value in values]
    return [
        [value] if target.kind == "ranking" and isinstance(value, str) else value
        for value in values
        if value is not None
    ]
