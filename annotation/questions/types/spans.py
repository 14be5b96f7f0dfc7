from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from annotation.errors import InputError, quote
from annotation.formats.cells import as_json
from annotation.i18n import gettext as _
from annotation.questions.base import Findings, Texts
from annotation.questions.types import span_styles
from annotation.questions.types.options import Option, WithOptions
from annotation.stats import characters

if TYPE_CHECKING:
    import pandas as pd

    from annotation.stats.estimate import Estimate

MOST_SPANS = 10_000
LAST_OFFSET = 5_000_000
STYLES: dict[str, Callable[[Any, str], Any]] = {
    "words": span_styles.as_words,
    "positions": span_styles.as_positions,
    "bio": span_styles.as_bio,
}

Value = list[dict[str, Any]]
Marked = tuple[int, int, str]


class Spans(WithOptions):
    """Stretches of a text. The value is a sorted list of `start` and `end` in code points, the end excluded."""

    options: list[Option] = Field(default=[], max_length=1000)
    """If there are any, each span has one of them as its `label`."""
    field: str = ""
    """By default `text`, or `output` for a per-output question."""
    snap: Literal["word", "character"] = "word"
    method: Literal["union", "majority", "intersection"] = "union"

    changeable = WithOptions.changeable | {"snap", "method"}
    gold_suffixes = ("text",)
    can_tie = False
    marks_text = True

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
        text = texts.get(self.target)
        return _as_value(
            {(*_offsets(span, text), self._clean_key(span.get("label")) if self.options else "") for span in value}
        )

    def from_cell(self, cell: Any, texts: Texts) -> Any:
        is_words = isinstance(cell, str) and not cell.lstrip().startswith("[")
        spans: Any = span_styles.from_words(cell, texts.get(self.target) or "") if is_words else as_json(cell)
        if not isinstance(spans, list):
            return spans
        if spans and all(type(position) is int for position in spans):
            return span_styles.from_positions(spans)
        spans = [
            dict(zip(("start", "end", "label"), span, strict=False)) if isinstance(span, list) else span
            for span in spans
        ]
        if self.options:
            spans = [
                span | {"label": self._key_from_cell(span.get("label"))} if isinstance(span, dict) else span
                for span in spans
            ]
        return spans

    def gold(self, values: Sequence[Value], texts: Texts) -> tuple[Any, ...]:
        depth = {"union": 0, "majority": len(values) // 2, "intersection": -1}[self.method]
        merged = _as_value(
            {
                (start, end, label or "")
                for label in {span.get("label") for value in values for span in value}
                for start, end in characters.to_ranges(
                    characters.by_depth([_characters(value, label) for value in values])[depth]
                )
            }
        )
        text = texts.get(self.target)
        return merged, None if text is None else [text[span["start"] : span["end"]] for span in merged]

    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        return ", ".join(f"“{words}”" for words in cells[1] or ())

    def exported(self, value: Value, texts: Texts, spans: str) -> Any:
        return STYLES[spans](value, texts.get(self.target) or "") if spans in STYLES else value

    def findings(self, answers: "pd.DataFrame") -> Findings:
        measures = self._agreement(answers, _characters)
        if not self.options:
            sizes = Counter(min(len(value), 4) for value in answers["value"])
            names = [_("No span"), _("1 span"), _("2 spans"), _("3 spans"), _("4 or more")]
            distribution = [(name, sizes[size]) for size, name in enumerate(names)]
            return Findings(measures, ("span_f1", "char_alpha", "char_agreement"), _("Spans per answer"), distribution)
        return Findings(
            measures=measures | {"span_f1_labelled": self._labelled_f1(answers)},
            headline=("span_f1_labelled", "span_f1", "char_alpha"),
            distribution_title=_("Spans by label"),
            distribution=self._counted(Counter(span["label"] for value in answers["value"] for span in value)),
            notes=[_("Only “Span F1 (same label)” looks at the labels.")],
        )

    def _agreement(self, answers: "pd.DataFrame", as_set: Callable[[Value], int]) -> "dict[str, Estimate]":
        from annotation.stats.spans import MarkedText, span_agreement

        units: dict[int, MarkedText] = {}
        columns = (answers[name].tolist() for name in ("unit", "item", "value", "texts"))
        for unit, item, value, texts in zip(*columns, strict=True):
            if unit not in units:
                units[unit] = MarkedText(item, len(texts.get(self.target) or ""), [])
            units[unit].marks.append(as_set(value))
        return span_agreement(list(units.values()))

    def _labelled_f1(self, answers: "pd.DataFrame") -> "Estimate":
        """Each label gets a copy of the text to itself, one after another."""
        width = max((span["end"] for value in answers["value"] for span in value), default=0)
        starts = {key: number * width for number, key in enumerate(self._labels)}

        def as_set(value: Value) -> int:
            return characters.from_ranges(
                (starts[span["label"]] + span["start"], starts[span["label"]] + span["end"]) for span in value
            )

        return self._agreement(answers.assign(texts=[{}] * len(answers)), as_set)["span_f1"]


def _offsets(span: Any, text: str | None) -> tuple[int, int]:
    """Without the text, as when only a file of answers is analysed, its length cannot be checked."""
    start, end = (span.get("start"), span.get("end")) if isinstance(span, dict) else (None, None)
    if type(start) is not int or type(end) is not int or not 0 <= start < end <= LAST_OFFSET:
        raise InputError(
            _("%(span)s is not a span. It needs whole numbers “start” and “end”, with 0 ≤ start < end.")
            % {"span": quote(span)}
        )
    if text is None:
        return start, end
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


def _characters(value: Value, label: str | None = None) -> int:
    return characters.from_ranges(
        [(span["start"], span["end"]) for span in value if label is None or span["label"] == label]
    )


def _as_value(marked: set[Marked]) -> Value:
    return [
        {"start": start, "end": end, "label": label} if label else {"start": start, "end": end}
        for start, end, label in sorted(marked)
    ]
