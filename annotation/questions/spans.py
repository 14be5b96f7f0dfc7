from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from annotation.errors import InputError, quote
from annotation.formats.cells import as_json
from annotation.i18n import gettext as _
from annotation.questions.base import Findings, Question, Texts
from annotation.stats import characters

if TYPE_CHECKING:
    import pandas as pd

MOST_SPANS = 10_000

Value = list[dict[str, int]]


class Spans(Question):
    """Stretches of a text. The value is a sorted list of `start` and `end` in code points, the end excluded."""

    field: str = ""
    """By default `text`, or `output` for a per-output question."""
    snap: Literal["word", "character"] = "word"
    method: Literal["union", "majority", "intersection"] = "union"

    changeable = Question.changeable | {"snap", "method"}
    gold_suffixes = ("text",)

    @property
    def target(self) -> str:
        return self.field or ("output" if self.per == "output" else "text")

    def needs_shown(self) -> Sequence[str]:
        return () if self.per == self.target == "output" else (self.target,)

    def nothing(self) -> Value:
        return []

    def clean(self, value: Any, texts: Texts) -> Value:
        if not isinstance(value, list) or len(value) > MOST_SPANS:
            raise InputError(
                _('Give a list of at most %(limit)d spans, such as [{"start": 0, "end": 4}].') % {"limit": MOST_SPANS}
            )
        return _as_value(sorted({_clean_span(span, texts[self.target]) for span in value}))

    def from_cell(self, cell: Any, texts: Texts) -> Any:
        spans = as_json(cell)
        if not isinstance(spans, list):
            return spans
        return [dict(zip(("start", "end"), span, strict=False)) if isinstance(span, list) else span for span in spans]

    def gold(self, values: Sequence[Value], texts: Texts) -> tuple[Any, ...]:
        depth = {"union": 0, "majority": len(values) // 2, "intersection": -1}[self.method]
        ranges = characters.to_ranges(characters.by_depth([_characters(value) for value in values])[depth])
        return _as_value(ranges), [texts[self.target][start:end] for start, end in ranges]

    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        return ", ".join(f"“{words}”" for words in cells[1] or ())

    def findings(self, answers: "pd.DataFrame") -> Findings:
        from annotation.stats.spans import MarkedText, span_agreement

        units: dict[int, MarkedText] = {}
        for unit, item, value, texts in zip(
            *(answers[name].tolist() for name in ("unit", "item", "value", "texts")), strict=True
        ):
            if unit not in units:
                units[unit] = MarkedText(item, len(texts[self.target]), [])
            units[unit].marks.append(_characters(value))
        sizes = Counter(min(len(value), 4) for value in answers["value"])
        names = [_("No span"), _("1 span"), _("2 spans"), _("3 spans"), _("4 or more")]
        return Findings(
            measures=span_agreement(list(units.values())),
            headline=("span_f1", "char_alpha", "char_agreement"),
            distribution_title=_("Spans per answer"),
            distribution=[(name, sizes[size]) for size, name in enumerate(names)],
        )


def _clean_span(span: Any, text: str) -> tuple[int, int]:
    start, end = (span.get("start"), span.get("end")) if isinstance(span, dict) else (None, None)
    if type(start) is not int or type(end) is not int or not 0 <= start < end:
        raise InputError(
            _("%(span)s is not a span. It needs whole numbers “start” and “end”, with 0 ≤ start < end.")
            % {"span": quote(span)}
        )
    if end > len(text):
        raise InputError(
            _("The span %(start)d–%(end)d runs past the end of the text, which has %(length)d code points.")
            % {"start": start, "end": end, "length": len(text)}
        )
    if span.get("text", text[start:end]) != text[start:end]:
        raise InputError(
            _("The span %(start)d–%(end)d covers %(found)s, not %(claimed)s. Offsets must count code points.")
            % {"start": start, "end": end, "found": quote(text[start:end]), "claimed": quote(span["text"])}
        )
    return start, end


def _characters(value: Value) -> int:
    return characters.from_ranges([(span["start"], span["end"]) for span in value])


def _as_value(ranges: Sequence[tuple[int, int]]) -> Value:
    return [{"start": start, "end": end} for start, end in ranges]
