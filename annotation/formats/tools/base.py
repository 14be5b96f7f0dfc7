"""Another tool's export, turned into plain rows: one for each item and annotator."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

from annotation.errors import InputError, quote
from annotation.formats.reading.grid import Row, Rows
from annotation.i18n import gettext as _

UNKNOWN_ANNOTATOR = "unknown"


@dataclass
class Record:
    item: Any
    fields: Row
    judgements: list[tuple[Any, Row]] = field(default_factory=list)
    """Each annotator with their values by question."""


class Conversion(ABC):
    tool: ClassVar[str]
    names_its_questions = True

    def __init__(self, file_stem: str) -> None:
        self.file_stem = file_stem
        self.questions: dict[str, dict[str, Any]] = {}
        """What the export tells of each question, as study-file settings."""
        self.left_out: Counter[str] = Counter()

    @staticmethod
    @abstractmethod
    def matches(first: Row, *, as_items: bool) -> bool: ...

    @abstractmethod
    def record(self, row: Row) -> Record: ...

    def notes(self) -> list[str]:
        notes = [_("Read as an export from %(tool)s.") % {"tool": self.tool}]
        if self.left_out:
            what = "; ".join(f"{what} ({count:,})" for what, count in self.left_out.items())
            notes.append(_("Not imported: %(what)s.") % {"what": what})
        return notes

    def rows(self, raw: Callable[[], Rows], *, as_items: bool) -> Rows:
        """A first pass learns the questions, and which of a person's repeated judgements is the last."""
        last = {
            (str(record.item), str(annotator), *self.repeats_by(values)): (index, place)
            for index, (_number, record) in enumerate(self._records(raw))
            if isinstance(record, Record) and record.item is not None
            for place, (annotator, values) in enumerate(record.judgements)
        }
        blank: Row = {name: [] if self.is_blank_an_answer(name) else None for name in self.questions}
        reserved = {"id", "item", "annotator", "status", *(("system", *blank) if self.names_its_questions else ())}
        seen = set()
        for index, (number, record) in enumerate(self._records(raw)):
            if isinstance(record, InputError):
                yield number, record
                continue
            row = {} if record.item is None else {"item": record.item}
            row |= {f"item_{name}" if name in reserved else name: value for name, value in record.fields.items()}
            if as_items:
                if record.item is None or str(record.item) not in seen:
                    seen.add(str(record.item))
                    yield number, row
                continue
            if not record.judgements:
                yield number, row | {"annotator": None} | dict.fromkeys(blank)
            for place, (annotator, values) in enumerate(record.judgements):
                if last.get((str(record.item), str(annotator), *self.repeats_by(values)), (index, place)) == (
                    index,
                    place,
                ):
                    yield number, row | {"annotator": annotator} | blank | values
                else:
                    self.left_out[_("judgements that the same annotator later replaced")] += 1

    def repeats_by(self, values: Row) -> tuple[str, ...]:
        """What, beside the item and the annotator, tells one judgement from another."""
        return ()

    def is_blank_an_answer(self, question: str) -> bool:
        """Whether a judgement that does not mention the question has seen it, and marked nothing."""
        return False

    def choice(self, name: str, keys: list[Any]) -> Any:
        """One key stands alone; where any judgement has several, the question takes several."""
        settings = self.questions.setdefault(name, {"type": "choice"})
        if len(keys) > 1:
            settings["type"] = "multi-choice"
        return [str(key) for key in keys] if settings["type"] == "multi-choice" else str(keys[0]) if keys else None

    def _records(self, raw: Callable[[], Rows]) -> Iterator[tuple[int, Record | InputError]]:
        self.left_out.clear()
        for number, row in raw():
            try:
                yield number, row if isinstance(row, InputError) else self.record(row)
            except InputError as error:
                yield number, error
            except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
                message = _("This is not laid out as %(tool)s writes it (%(cause)s).")
                yield number, InputError(message % {"tool": self.tool, "cause": f"{type(error).__name__}: {error}"})


def from_utf16(text: str, offset: int) -> int:
    """The code points before a UTF-16 offset. One past the end stays past the end, to be refused later."""
    units = text.encode("utf-16-le")
    try:
        return (
            len(units[: 2 * offset].decode("utf-16-le")) + max(offset - len(units) // 2, 0) if offset >= 0 else offset
        )
    except UnicodeDecodeError:
        raise InputError(_("The offset %(offset)s falls inside a character.") % {"offset": quote(offset)}) from None
