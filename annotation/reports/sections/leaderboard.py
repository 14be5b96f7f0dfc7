"""A shared task's leaderboard, and one run's scores."""

from collections.abc import Iterator
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.figures import NONE, figure, interval
from annotation.reports.sections.base import Chart, Row, Section

DIGITS, MOST_CONFUSED, MOST_IN_CHART = 4, 25, 30


def title_of(row: dict[str, Any]) -> str:
    return row["name"] if row["kind"] == "baseline" else f"{row['team']}: {row['name']}"


def board_note(name: str, board: dict[str, Any]) -> str:
    notes = [_("Test items: %(count)s.") % {"count": figure(board["items"])}]
    if name == "people":
        notes = [
            _(
                "Everyone is scored on the %(count)s test items that every panel answered, over the labels that "
                "occur there."
            )
            % {"count": figure(board["items"])},
            _("A panel together goes by its majority, with part credit for a tie."),
            *[_("Gold came from annotators’ answers, which flatters the panels that gave them.")]
            * board["made_the_gold"],
        ]
    notes.append(
        _(
            "Intervals are bootstraps over items. * marks those that a paired bootstrap test cannot tell from the "
            "best, after Holm’s correction."
        )
    )
    return " ".join(
        notes
        + [_("Unofficial runs came after the window, and have no rank.")] * any(row["late"] for row in board["rows"])
    )


def board_section(name: str, board: dict[str, Any]) -> Section:
    ranked, *others = board["columns"]
    rows = [
        Row(
            (
                NONE if row["rank"] is None else str(row["rank"]),
                title_of(row) + (" " + _("(unofficial)")) * row["late"],
                figure(row["value"], DIGITS) + "*" * row["tied_with_best"],
                interval(row["ci95"], 3),
                *(figure(row["scores"]["metrics"][column["name"]], DIGITS) for column in others),
            )
        )
        for row in board["rows"]
    ]
    points = [(title_of(row), row["value"], row["ci95"]) for row in board["rows"] if row["value"] is not None]
    return Section(
        name,
        _("People against systems") if name == "people" else _("Leaderboard"),
        chart=Chart("estimates", {"points": points[:MOST_IN_CHART], "measure": ranked["label"], "is_wide": True})
        if points
        else None,
        columns=(_("Rank"), _("Run"), ranked["label"], _("95% interval"), *(column["label"] for column in others)),
        rows=rows,
        text_columns=frozenset({1}),
        note=board_note(name, board),
    )


def best_label_sections(board: dict[str, Any], labels: dict[str, dict[str, str]]) -> Iterator[Section]:
    for target, found in board["best_by_label"].items():
        if found:
            yield Section(
                f"best-{target}",
                _("The best F1 by label: %(name)s") % {"name": target},
                columns=(_("Label"), _("F1"), _("Run"), _("Test items")),
                rows=[
                    Row(
                        (
                            labels[target].get(each["label"], each["label"]),
                            figure(each["f1"], DIGITS),
                            title_of(each) if each["f1"] else NONE,
                            figure(each["support"]),
                        )
                    )
                    for each in found
                ],
                text_columns=frozenset({0, 2}),
            )


def run_sections(scores: dict[str, Any], labels: dict[str, dict[str, str]]) -> Iterator[Section]:
    for target, found in scores["targets"].items():
        shown = labels[target]
        if found["labels"]:
            yield Section(
                f"labels-{target}",
                _("Scores by label: %(name)s") % {"name": target},
                columns=(_("Label"), _("Precision"), _("Recall"), _("F1"), _("Test items")),
                rows=[
                    Row(
                        (
                            shown.get(each["label"], each["label"]),
                            *(figure(each[name], DIGITS) for name in ("precision", "recall", "f1", "support")),
                        )
                    )
                    for each in found["labels"]
                ],
            )
        if confusion := found["confusion"]:
            counts = confusion["counts"]
            used = sorted(sorted(range(len(counts)), key=lambda place: -sum(counts[place]))[:MOST_CONFUSED])
            names = [shown.get(confusion["labels"][place], confusion["labels"][place]) for place in used]
            shares = [[counts[row][column] / (sum(counts[row]) or 1) for column in used] for row in used]
            cells = [
                (counts[row][column], names[one], names[other])
                for one, row in enumerate(used)
                for other, column in enumerate(used)
                if row != column
            ]
            yield Section(
                f"confusion-{target}",
                _("What was predicted for each true label"),
                chart=Chart("confusion", {"rows": names, "shares": shares}),
                columns=(_("Gold"), _("Predicted"), _("Items")),
                rows=[
                    Row((gold, predicted, figure(round(count))))
                    for count, gold, predicted in sorted(cells, reverse=True)[:10]
                    if count
                ],
                text_columns=frozenset({0, 1}),
                note=_(
                    "In the chart, a row shows what share of a true label went to each label, in percent. The table "
                    "has the commonest mistakes."
                ),
            )
