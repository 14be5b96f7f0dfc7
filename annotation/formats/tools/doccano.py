from typing import Any

from annotation.formats.columns import ANNOTATOR_NAMES, fold
from annotation.formats.reading.grid import Row
from annotation.formats.reading.source import MEMBER
from annotation.formats.tools.base import Conversion, Record, from_utf16
from annotation.i18n import gettext as _

ANSWER_KEYS = ("label", "labels", "entities", "cats", "annotations")
OWN_KEYS = {"id", "data", "relations", "Comments", "annotation_approver", "meta", MEMBER, *ANSWER_KEYS}


class Doccano(Conversion):
    """A ZIP with a file for each annotator, one such file, or the older file that names a user in each annotation."""

    tool = "doccano"

    @staticmethod
    def matches(first: Row, *, as_items: bool) -> bool:
        if MEMBER in first:
            return True
        # Read for its items, a single file needs no conversion, and an ordinary one may well have a list of labels.
        names_someone = not set(map(fold, first)).isdisjoint(map(fold, ANNOTATOR_NAMES))
        has_lists = any(isinstance(first.get(key), list) for key in ANSWER_KEYS)
        return (
            not as_items and has_lists and "id" in first and ("text" in first or "data" in first) and not names_someone
        )

    def record(self, row: Row) -> Record:
        text = row.get("text", row.get("data"))
        fields = (
            {"text": text}
            | (row.get("meta") or {})
            | {name: value for name, value in row.items() if name not in OWN_KEYS}
        )
        by_annotator: dict[Any, list[Any]] = {}
        for key in ANSWER_KEYS:
            for mark in row[key] if isinstance(row.get(key), list) else filter(None, [row.get(key)]):
                who = mark.get("user") if isinstance(mark, dict) else None
                by_annotator.setdefault(row.get(MEMBER, self.file_stem) if who is None else who, []).append(mark)
        if row.get("relations"):
            self.left_out[_("relations")] += len(row["relations"])
        if not by_annotator:
            self.left_out[_("empty answers, which doccano also writes for items that were never seen")] += 1
        return Record(row["id"], fields, [(who, self._values(marks, text)) for who, marks in by_annotator.items()])

    def _values(self, marks: list[Any], text: Any) -> Row:
        values: Row = {}
        keys = []
        for mark in marks:
            if isinstance(mark, list):
                mark = dict(zip(("start_offset", "end_offset", "label"), mark, strict=True))
            if not isinstance(mark, dict):
                keys.append(mark)
            elif "start_offset" in mark:
                self.questions.setdefault("spans", {"type": "spans"})
                start, end = from_utf16(text, mark["start_offset"]), from_utf16(text, mark["end_offset"])
                values.setdefault("spans", []).append({"start": start, "end": end, "label": str(mark["label"])})
            elif "text" in mark:
                self.questions.setdefault("response", {"type": "text"})
                values["response"] = "\n".join(filter(None, [values.get("response"), mark["text"]]))
            else:
                keys.append(mark["label"])
        return values | {"label": self.choice("label", keys)} if keys else values

    def is_blank_an_answer(self, question: str) -> bool:
        return question == "spans"  # only a judgement with something else in it gets this far
