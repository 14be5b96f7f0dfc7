from annotation.formats.reading.grid import Row
from annotation.formats.tools.base import UNKNOWN_ANNOTATOR, Conversion, Record
from annotation.i18n import gettext as _

OWN_KEYS = {"answer", "accept", "label", "meta", "options", "relations", "spans", "tokens", "config"}


class Prodigy(Conversion):
    """JSON Lines with one judgement a line."""

    tool = "Prodigy"

    @staticmethod
    def matches(first: Row, *, as_items: bool) -> bool:
        return "_input_hash" in first and "answer" in first

    def record(self, row: Row) -> Record:
        fields = {name: value for name, value in row.items() if name not in OWN_KEYS and not name.startswith("_")}
        record = Record(row["_input_hash"], (row.get("meta") or {}) | fields)
        view = row.get("_view_id") or ""
        marks_spans = (
            view.endswith("_manual")
            or view == "relations"
            or (view in ("", "blocks") and "tokens" in row and "options" not in row)
        )
        is_verdict = not marks_spans and "options" not in row
        if row.get("spans") and not marks_spans:
            # The spans were put before the annotator to be judged, so they are part of what the item is.
            record.item = row["_task_hash"]
            record.fields["highlighted"] = [self._span(span) for span in row["spans"]]
        if row.get("relations"):
            self.left_out[_("relations")] += len(row["relations"])

        values: Row = {}
        if row["answer"] == "ignore" or (row["answer"] == "reject" and not is_verdict):
            self.left_out[_("ignored or rejected tasks")] += 1
        elif is_verdict:
            name = str(row.get("label") or "verdict")
            values[name] = self.choice(name, [row["answer"]])
        elif marks_spans:
            self.questions.setdefault("spans", {"type": "spans"})
            values["spans"] = [self._span(span) for span in row.get("spans") or ()]
        if "options" in row and row["answer"] == "accept":
            values["choice"] = self.choice("choice", row.get("accept") or [])
        if values:
            record.judgements.append((row.get("_annotator_id") or row.get("_session_id") or UNKNOWN_ANNOTATOR, values))
        return record

    def repeats_by(self, values: Row) -> tuple[str, ...]:
        return tuple(values)  # each label is a task, and a line, of its own

    @staticmethod
    def _span(span: Row) -> Row:
        return {"start": span["start"], "end": span["end"], "label": span.get("label")}
