"""Whether ratings follow an output's length, or its place on the page."""

from collections.abc import Iterator
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.claims import length_units
from annotation.reports.figures import NONE, figure, interval, p_value, percent, significant_digits
from annotation.reports.sections.base import Chart, Row, Section
from annotation.stats.significance import SIGNIFICANCE

MOST_ANNOTATORS = 20


def length_sections(found: dict[str, Any]) -> Iterator[Section]:
    length, title = found["length"], _("Ratings against length")
    if length["why_undefined"]:
        yield Section("length", title, length["why_undefined"])
        return
    unit, trend = {"unit": length_units()[length["unit"]]}, length["trend"]
    points = [(row["system"], length["means"][row["system"]], row["estimate"]) for row in found["leaderboard"]]
    finding = _("Mean length explains %(share)s of the variance between the systems’ means (%(p)s).")
    if (trend["p"] or 0) >= SIGNIFICANCE:
        finding += " " + _("With so few systems, that may be chance.")
    heading = _("Mean length (%(unit)s count)") % unit
    line = None if trend["r2"] is None else (trend["intercept"], trend["slope"])
    yield Section(
        "length",
        title,
        trend["why_undefined"] or finding % {"share": percent(trend["r2"]), "p": p_value(trend["p"], named=True)},
        Chart(
            "scatter",
            {
                "points": [point for point in points if point[1] is not None],
                "line": line,
                "titles": (heading, _("Mean rating")),
            },
        ),
        (_("System"), heading, _("Mean rating")),
        [Row((system, figure(size), figure(mean))) for system, size, mean in points],
    )
    slopes = [(_("Everyone"), length["slope"]), (_("Within systems"), length["slope_within_systems"])]
    slopes += [(each["annotator"], each) for each in length["annotator_slopes"][:MOST_ANNOTATORS]]
    known = [(name, each["value"], each["ci95"]) for name, each in slopes if each["value"] is not None]
    yield Section(
        "slopes",
        _("What one more %(unit)s does to a rating") % unit,
        _slope_in_words(length["slope_within_systems"], _("Within a system")),
        Chart("estimates", {"points": known, "measure": _("Points per %(unit)s") % unit, "mark": 0}) if known else None,
        (_("Slope of"), _("Slope"), _("95% interval"), _("Ratings")),
        [
            Row(
                (
                    name,
                    significant_digits(each["value"]),
                    interval(each["ci95"], spell=significant_digits),
                    figure(each["used"]),
                )
            )
            for name, each in slopes
        ],
        note=_(
            "The first two allow for items and annotators, and the second for systems too. A longer output may also "
            "be a better one."
        ),
    )
    yield _matched(found)


def position_sections(found: dict[str, Any]) -> Iterator[Section]:
    rows = found["position"]["positions"]
    points = [(str(row["position"]), row["mean"], None) for row in rows]
    yield Section(
        "position",
        _("Ratings by place on the page"),
        _slope_in_words(found["position"]["slope"], _("Per place further down")),
        Chart("estimates", {"points": points, "measure": _("Mean rating"), "least_span": 1}) if len(rows) > 1 else None,
        (_("Place"), _("Mean rating"), _("Ratings")),
        [Row((str(row["position"]), figure(row["mean"]), figure(row["ratings"]))) for row in rows],
    )


def _slope_in_words(slope: dict[str, Any], lead: str) -> str:
    values = {
        "lead": lead,
        "slope": significant_digits(slope["value"]),
        "bounds": interval(slope["ci95"], spell=significant_digits),
    }
    return slope["why_undefined"] or _("%(lead)s: %(slope)s points (95%% interval %(bounds)s).") % values


def _matched(found: dict[str, Any]) -> Section:
    rows, places = (
        found["length"]["matched"],
        {row["system"]: place for place, row in enumerate(found["leaderboard"], 1)},
    )
    title = _("The leaderboard among outputs of equal length")
    if not (points := [(row["system"], row["rate"], row["ci95"]) for row in rows if row["rate"] is not None]):
        return Section(
            "matched",
            title,
            _(
                "Nobody rated two outputs of the same item and length differently. A coarser unit, such as words, "
                "may find some."
            ),
        )
    finding = _("At equal length, no system clearly wins more often than it loses.")
    if ahead := [row for row in rows if row["ci95"] and row["ci95"][0] > 0.5]:
        finding = _(
            "At equal length, “%(system)s” is the first that clearly wins more often than it loses. Its place by "
            "mean rating is %(place)d."
        )
    first = {"system": (ahead or rows)[0]["system"], "place": places[(ahead or rows)[0]["system"]]}
    return Section(
        "matched",
        title,
        finding % first,
        Chart("estimates", {"points": points, "measure": _("Win rate"), "mark": 0.5, "is_share": True}),
        (_("System"), _("Win rate"), _("95% interval"), _("Won / tied / lost"), _("Place by mean")),
        [
            Row(
                (
                    row["system"],
                    percent(row["rate"]),
                    interval(row["ci95"], spell=percent),
                    " / ".join(figure(row[name]) for name in ("wins", "ties", "losses")),
                    str(places.get(row["system"], NONE)),
                )
            )
            for row in rows
        ],
        note=_(
            "Over pairs of equally long outputs that one annotator rated on one item. Ties are left out. Intervals "
            "treat items and annotators as samples."
        ),
    )
