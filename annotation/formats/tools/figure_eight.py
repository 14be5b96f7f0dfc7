from annotation.formats.reading.grid import Row
from annotation.formats.tools.base import Conversion, Record
from annotation.i18n import gettext as _


class FigureEight(Conversion):
    """The full report, a judgement a row. It does not say which columns are answers, so that is inferred later."""

    tool = "Figure Eight"
    names_its_questions = False

    @staticmethod
    def matches(first: Row, *, as_items: bool) -> bool:
        return "_worker_id" in first

    def record(self, row: Row) -> Record:
        # Its own columns, which start with an underscore, include the worker's address and town. None is kept.
        columns = {
            name: cell
            for name, cell in row.items()
            if not name.startswith("_") and not name.endswith(("_gold", "_gold_reason"))
        }
        record = Record(row.get("_unit_id"), columns)
        if str(row.get("_golden")).lower() == "true":
            self.left_out[_("judgements of test questions")] += 1
        elif str(row.get("_tainted")).lower() == "true":
            self.left_out[_("tainted judgements")] += 1
        else:
            record.judgements.append((row["_worker_id"], {}))
        return record
