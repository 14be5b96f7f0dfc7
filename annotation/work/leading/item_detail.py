"""All that is known of one item: everyone's answers side by side, what they marked, its gold and its flags."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

from annotation.formats.feeds import in_brief
from annotation.models import Assignment, Decision, Flag, Item, Study
from annotation.models.fields import to_json
from annotation.questions.answers import Answers, item_texts, texts_of, units, value_of
from annotation.questions.base import Texts
from annotation.reports.measures import method_name
from annotation.work.leading.items import gold_of

HEAT_LEVELS = 4


class Stretch(NamedTuple):
    text: str
    level: int
    """0 where nobody marked it, and HEAT_LEVELS where every annotator did."""
    names: list[str]


@dataclass(frozen=True)
class ItemDetail:
    study: Study
    item: Item

    @cached_property
    def assignments(self) -> list[Assignment]:
        return list(self.item.assignment_set.select_related("member").exclude(status=Assignment.EXPIRED).order_by("pk"))

    @cached_property
    def counted(self) -> list[Assignment]:
        return [each for each in self.assignments if each.status == Assignment.SUBMITTED]

    @property
    def skipped(self) -> list[Assignment]:
        return [each for each in self.assignments if each.status == Assignment.SKIPPED]

    @cached_property
    def decision(self) -> Decision | None:
        return Decision.objects.filter(item=self.item).select_related("member").first()

    @cached_property
    def flags(self) -> list[Flag]:
        return list(self.item.flag_set.select_related("member").order_by("flagged_at"))

    @property
    def has_open_flags(self) -> bool:
        return any(not flag.resolved for flag in self.flags)

    @cached_property
    def groups(self) -> list[dict[str, Any]]:
        """Those who gave the same answers, the largest group first. Answers that do not count come last."""
        alike = defaultdict(list)
        for each in self.assignments:
            if each.answers is not None:
                alike[each.status, to_json([value for *_unit, value in self._values(each.answers)])].append(each)
        ordered = sorted(alike.values(), key=lambda group: (group[0].status != Assignment.SUBMITTED, -len(group)))
        return [
            {"assignments": group, "status": group[0].status, "lines": self._lines(group[0].answers)}
            for group in ordered
        ]

    @cached_property
    def gold(self) -> list[dict[str, Any]]:
        return [
            {
                "caption": self._caption(each.question.name, each.output),
                "words": each.question.gold_in_words(each.cells) if each.method else None,
                "tied": each.tied,
                "method": each.method and method_name(each.method),
                "confidence": each.confidence,
            }
            for each in gold_of(self.study, [self.item])[self.item.pk]
        ]

    @property
    def methods(self) -> list[str]:
        return [*dict.fromkeys(each["method"] for each in self.gold if each["method"])]

    @property
    def is_tied(self) -> bool:
        return any(each["tied"] for each in self.gold)

    @property
    def starting_answers(self) -> Answers:
        """What an edit begins from."""
        return (self.decision and self.decision.answers) or next(
            (each["assignments"][0].answers for each in self.groups), {}
        )

    @cached_property
    def texts(self) -> list[tuple[str, list[Stretch] | None]]:
        """Each shown field and each output, cut wherever somebody's mark starts or ends. None for feeds."""
        marks = defaultdict(list)
        for each in self.counted:
            for question, output, value in self._values(each.answers):
                for field, start, end in question.marks(value) if value else ():
                    marks[field, output if field == "output" else None].append((start, end, each.member.name))
        fields = [
            (name, self.item.fields.get(name, ""), marks[name, None])
            for name in self.study.definition.show
            if name != "id"
        ]
        outputs = [(system, text, marks["output", system]) for system, text in (self.item.outputs or {}).items()]
        return [
            (name, [*self._stretches(text, own)] if isinstance(text, str) else None)
            for name, text, own in (*fields, *outputs)
        ]

    @property
    def is_marked(self) -> bool:
        return any(stretch.level for _name, stretches in self.texts for stretch in stretches or ())

    @property
    def hidden_fields(self) -> list[tuple[str, Any]]:
        definition = self.study.definition
        return [
            (name, in_brief(value) if name in definition.feeds else value)
            for name, value in self.item.fields.items()
            if name not in definition.show
        ]

    @cached_property
    def _asked_to_mark(self) -> int:
        return sum(
            any(question.marks_text and value is not None for question, _output, value in self._values(each.answers))
            for each in self.counted
        )

    def _stretches(self, text: str, marks: Sequence[tuple[int, int, str]]) -> Iterator[Stretch]:
        changes = defaultdict(list)
        for start, end, name in marks:
            changes[start].append((name, 1))
            changes[end].append((name, -1))
        open_marks = defaultdict[str, int](int)
        for start, end in pairwise(sorted({0, len(text), *changes})):
            for name, step in changes[start]:
                open_marks[name] += step
            names = [name for name, count in open_marks.items() if count]
            share = len(names) / (self._asked_to_mark or 1)
            yield Stretch(text[start:end], HEAT_LEVELS if share == 1 else ceil(share * (HEAT_LEVELS - 1)), names)

    def _values(self, answers: Answers) -> Iterator[tuple[Any, str | None, Any]]:
        for question in self.study.definition.questions:
            for output, _texts in units(question, self.item.fields, self.item.outputs):
                yield question, output, value_of(answers, question, output)

    def _lines(self, answers: Answers) -> list[dict[str, Any]]:
        return [
            {
                "caption": self._caption(question.name, output),
                "words": None if value is None else question.in_words(value, self._texts(question, output)),
            }
            for question, output, value in self._values(answers)
        ]

    def _texts(self, question: Any, output: str | None) -> Texts:
        fields, outputs = self.item.fields, self.item.outputs
        return item_texts(question, fields, outputs) if output is None else texts_of(fields, outputs, output)

    def _caption(self, question: str, output: str | None) -> str:
        return " · ".join(filter(None, [question if len(self.study.definition.questions) > 1 else None, output]))
