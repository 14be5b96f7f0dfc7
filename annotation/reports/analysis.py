"""The report and the gold for a file of answers, with no study and no database."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from annotation.formats.columns import columns_of, field_columns
from annotation.formats.table import Table
from annotation.i18n import gettext as _
from annotation.questions.collected import gather
from annotation.questions.definition import Definition
from annotation.questions.gold import gold_cells
from annotation.questions.inference import Guidance, infer_study
from annotation.reports.report import AnsweredItem, question_reports
from annotation.reports.text import report_text

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Analysis:
    """What `analyze` found. It prints as a table, and shows as a page in a notebook."""

    definition: Definition
    items: dict[str, AnsweredItem]
    report: dict[str, Any]
    """As `goldpanel analyze --json` prints it."""

    @cached_property
    def measures(self) -> "pd.DataFrame":
        """A row for each question and measure."""
        import pandas as pd

        rows = [
            (
                question,
                name,
                measure["value"],
                *(measure["ci95"] or (None, None)),
                measure["used"],
                measure["left_out"],
                measure["why_undefined"],
            )
            for question, found in self.report["questions"].items()
            for name, measure in found["measures"].items()
        ]
        columns = ["question", "measure", "value", "low", "high", "used", "left_out", "why_undefined"]
        return pd.DataFrame(rows, columns=columns).set_index(["question", "measure"])

    @cached_property
    def gold(self) -> "pd.DataFrame":
        """A row for each item, as in an export of gold."""
        import pandas as pd

        return pd.DataFrame(self.gold_rows(), dtype=object).infer_objects()

    def gold_rows(self) -> Iterator[dict[str, Any]]:
        own = [
            "id",
            "answers",
            "complete",
            *(name for names in self.definition.gold_columns.values() for name in names),
        ]
        renamed = field_columns(columns_of(item.fields for item in self.items.values()), taken=own)
        for key, item in self.items.items():
            answers = list(item.answers.values())
            yield (
                {"id": key}
                | {renamed[name]: value for name, value in item.fields.items()}
                | gold_cells(self.definition, answers, item.fields, item.outputs)
                | {"answers": len(answers), "complete": len(answers) >= int(self.definition.answers_per_item)}
            )

    def html(self) -> str:
        """One self-contained page, with charts."""
        from annotation.reports.charts import draw_charts
        from annotation.reports.html import standalone_page

        return standalone_page(self.report, draw_charts(self.report))

    def __repr__(self) -> str:
        return report_text(self.report)

    def _repr_html_(self) -> str:
        from html import escape

        # In a frame, so that the page's styles and the notebook's leave each other alone.
        return f'<iframe srcdoc="{escape(self.html())}" sandbox width="100%" height="720" style="border: 0"></iframe>'


def analyze_table(table: Table, guidance: Guidance | None = None, items: Table | None = None) -> Analysis:
    inferred = infer_study(table, guidance or Guidance(), items)
    gathered = gather(inferred.definition, table, inferred.rows, lambda keys: inferred.items)
    answered = {}
    people: dict[str, bool] = {}
    not_counted = 0
    for key, item in inferred.items.items():
        everyone = gathered.by_item.get(key, {})
        counted = {name: each for name, each in everyone.items() if each.counted}
        not_counted += len(everyone) - len(counted)
        people |= {name: each.simulated for name, each in counted.items()}
        if counted or not everyone:
            answered[key] = AnsweredItem(
                item.fields, item.outputs, {name: each.answers for name, each in counted.items()}
            )
    assumed = [*table.notes, *table.problems]
    if not_counted:
        assumed.append(
            _("Answers marked as surplus or withdrawn, and not counted: %(count)d.") % {"count": not_counted}
        )
    report = {
        "title": inferred.definition.title,
        "items": len(answered),
        "answers": sum(len(item.answers) for item in answered.values()),
        "annotators": len(people),
        "simulated_annotators": sum(people.values()),
        "assumed": assumed,
        "questions": question_reports(inferred.definition, answered.values()),
    }
    return Analysis(inferred.definition, answered, report)
