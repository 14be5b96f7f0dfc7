"""The report as plain text, for a terminal."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from annotation.i18n import gettext as _

CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def figure(value: Any, digits: int = 2) -> str:
    if isinstance(value, float):
        return f"{value:z.{digits}f}".replace("-", "−")
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def printable(text: str) -> str:
    """Without the control characters by which a user's text could command a terminal."""
    return CONTROL_CHARACTERS.sub("\ufffd", text)


def as_table(rows: Sequence[Sequence[Any]], indent: str = "") -> str:
    cells = [[figure(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def progress_lines(progress: dict[str, Any]) -> Iterator[str]:
    counts = {name: figure(value) for name, value in progress.items()}
    yield _("Items complete: %(complete)s of %(items)s. Answers: %(answers)s. Annotators: %(annotators)s.") % counts
    if progress["stuck"] or progress["withdrawn"]:
        yield _("Items stuck through skips: %(stuck)s. Withdrawn: %(withdrawn)s.") % counts
    if progress["warning"]:
        yield progress["warning"]


def report_text(report: dict[str, Any]) -> str:
    if "progress" in report:
        lines = [report["title"], *progress_lines(report["progress"])]
    else:
        counts = _("Items: %(items)s. Answers: %(answers)s. Annotators: %(annotators)s.")
        lines = [
            report["title"],
            counts % {name: figure(report[name]) for name in ("items", "answers", "annotators")},
            *report["assumed"],
        ]
    if report["simulated_annotators"]:
        lines.append(_("Simulated annotators among them: %(simulated_annotators)d.") % report)
    for name, question in report["questions"].items():
        lines += ["", ": ".join(dict.fromkeys([name, question["prompt"]])), *_question_lines(question)]
    return printable("\n".join(lines))


def _question_lines(question: dict[str, Any]) -> Iterator[str]:
    rows: list[Sequence[str]] = [(_("Measure"), _("Value"), _("95% interval"), _("Used"), _("Left out"))]
    for measure in question["measures"].values():
        interval = " … ".join(figure(bound, 3) for bound in measure["ci95"] or [None])
        value = _("undefined") if measure["value"] is None else figure(measure["value"], 3)
        rows.append(
            (measure["label"], value, interval, f"{measure['used']:,} {measure['unit']}", f"{measure['left_out']:,}")
        )
    yield as_table(rows, indent="  ")
    foremost = question["measures"][question["headline"][0]]
    counts = ", ".join(f"{entry['label']}: {entry['count']:,}" for entry in question["distribution"]["counts"])
    ties = [_("Ties, which have no gold: %(ties)d.") % question] if question["ties"] else []
    yield ""
    for paragraph in (
        f"{foremost['label']}: {foremost['meaning']}",
        *question["notes"],
        f"{question['distribution']['title']}. {counts}",
        *ties,
    ):
        yield textwrap.fill(paragraph, width=100, initial_indent="  ", subsequent_indent="  ")
    for breakdown in question["breakdowns"].values():
        if breakdown["rows"]:
            yield f"\n  {breakdown['title']}. {breakdown['note']}".rstrip()
            yield as_table([breakdown["columns"], *breakdown["rows"]], indent="  ")
