"""How much of the ratings is the systems, and how much the panel."""

from collections.abc import Iterator
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.figures import figure, interval, percent
from annotation.reports.sections.base import Chart, Row, Section

MOST_ANNOTATORS, MOST_IN_CHART = 30, 8


def panel_sections(question: dict[str, Any]) -> Iterator[Section]:
    found = question["systems"]
    yield _use_of_scale(question)
    yield _components(found)
    if found["anova"]:
        rows = [
            Row(
                (
                    _terms()[row["term"]],
                    figure(row["df"]),
                    figure(row["sum_of_squares"]),
                    figure(row["mean_square"], 3),
                    percent(row["share"], 1),
                )
            )
            for row in found["anova"]
        ]
        columns = _("Source"), "df", _("Sum of squares"), _("Mean square"), _("Share")
        yield Section("anova", _("Analysis of variance"), columns=columns, rows=rows)
    if found["stability"]["left_out"]:
        yield _left_out(found)
        yield _concordance(found["stability"])


def _terms() -> dict[str, str]:
    return {
        "item": _("Item"),
        "system": _("System"),
        "annotator": _("Annotator"),
        "item_system": _("Item × system"),
        "item_annotator": _("Item × annotator"),
        "system_annotator": _("System × annotator"),
        "residual": _("Residual"),
    }


def _use_of_scale(question: dict[str, Any]) -> Section:
    everyone = [row for row in question["annotators"]["rows"] if row["mean"] is not None]
    rows = sorted(sorted(everyone, key=lambda row: -row["answers"])[:MOST_ANNOTATORS], key=lambda row: -row["mean"])
    stated = [
        f"{each['short_label']} {figure(each['value'])}" + (f" ({interval(each['ci95'])})" if each["ci95"] else "")
        for name in question["headline"]
        if (each := question["measures"][name])["value"] is not None
    ]
    points = [
        (row["annotator"], row["mean"], row["sd"] and (row["mean"] - row["sd"], row["mean"] + row["sd"]))
        for row in rows
    ]
    labels = [row["label"] for row in question["labels"]["rows"]]

    def shares(row: dict[str, Any]) -> list[str]:
        own = {each["label"]: each["share"] for each in row["habits"]}
        return [percent(own.get(label, 0)) for label in labels]

    return Section(
        "scale",
        _("Agreement, and each annotator’s use of the scale"),
        "; ".join(stated) + "." * bool(stated),
        Chart("estimates", {"points": points, "measure": _("Mean ± SD")}),
        (_("Annotator"), _("Mean"), _("SD"), *(row["key"] for row in question["labels"]["rows"])),
        [Row((row["annotator"], figure(row["mean"]), figure(row["sd"]), *shares(row))) for row in rows],
        note=_("These are the %(count)d busiest annotators.") % {"count": len(rows)}
        if len(everyone) > len(rows)
        else "",
    )


def _components(found: dict[str, Any]) -> Section:
    terms, components = _terms(), found["components"]
    if not components:
        return Section("components", _("Where the variance comes from"), found["why_no_components"])
    notes = [_("* The estimate was negative, and is set to 0.")] * any(each["was_negative"] for each in components)
    notes += [
        _("This design counts “%(term)s” in “%(other)s”.")
        % {"term": terms[each["term"]], "other": terms[each["counted_in"]]}
        for each in components
        if each["counted_in"]
    ]
    shares = {each["term"]: each["share"] for each in components}
    finding = _("The systems account for %(system)s of the variance in a single rating.") % {
        "system": percent(shares["system"], 1)
    }
    return Section(
        "components",
        _("Where the variance comes from"),
        " ".join([finding, *filter(None, [found["why_no_anova"]])]),
        Chart("shares", {"shares": [(terms[term], share) for term, share in shares.items() if share is not None]}),
        (_("Source"), _("Variance"), _("Share")),
        [
            Row(
                (
                    terms[each["term"]],
                    figure(each["variance"], 3) + "*" * each["was_negative"],
                    percent(each["share"], 1),
                )
            )
            for each in components
        ],
        note=" ".join(notes),
    )


def _left_out(found: dict[str, Any]) -> Section:
    stability, whole = found["stability"], [row["system"] for row in found["leaderboard"]]
    rankings = [(_("Nobody"), whole), *((each["annotator"], each["ranking"]) for each in stability["left_out"])]
    finding = (
        _("The top system changes in %(changes)d of %(all)d cases.")
        if stability["top_changes"]
        else _("The top system stays the same, whoever is left out.")
    )
    return Section(
        "stability",
        _("The ranking with each annotator left out"),
        finding % {"changes": stability["top_changes"], "all": found["design"]["annotators"]},
        Chart("ranks", {"rankings": rankings[: MOST_IN_CHART + 1], "measure": _("Left out")}),
        (_("Left out"), _("Ranking")),
        [Row((name, " › ".join(ranking))) for name, ranking in rankings],
        frozenset({0, 1}),
        "" if found["design"]["complete"] else _("The effects of items and annotators stay those of the whole panel."),
    )


def _concordance(stability: dict[str, Any]) -> Section:
    names, cells = stability["annotators"], [cell for cell in stability["cells"] if cell[2] is not None]
    finding = _(
        "Kendall’s tau between two annotators’ rankings is %(tau)s on average: 1 is the same order, and 0 no relation."
    )
    return Section(
        "concordance",
        _("Whether annotators rank the systems alike"),
        finding % {"tau": figure(stability["mean_tau"])} if cells else _("No two annotators rank the same systems."),
        Chart("pairs", {"rows": names, "cells": cells, "measure": _("Kendall’s tau")}) if cells else None,
        (_("Annotator"), _("With"), _("Kendall’s tau"), _("Systems")),
        [
            Row((names[one], names[other], figure(tau), figure(count)))
            for one, other, tau, count in sorted(cells, key=lambda cell: cell[2])[:MOST_ANNOTATORS]
        ],
        frozenset({0, 1}),
    )
