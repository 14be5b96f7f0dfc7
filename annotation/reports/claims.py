"""The verdict on a comparison of systems, in plain words. Each claim names the section that backs it."""

from collections.abc import Iterator
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.figures import figure, p_value, percent, significant_digits
from annotation.stats.significance import SIGNIFICANCE
from annotation.stats.systems.planning import (
    FEWEST_ANNOTATORS,
    MOST_ANNOTATORS,
    TARGET,
    Components,
    items_needed,
)

MOST_NAMED = 8

Claims = Iterator[tuple[str, str, str]]
"""A short sentence, the evidence for it, and a section's name."""


def claims(found: dict[str, Any]) -> list[dict[str, str]]:
    makers = [_best, _parts, _first_shown]
    if found["from"] == "ratings":
        makers = [_best, _length, _panel, _naive_test, _stability, _position, _parts]
    return [dict(zip(("claim", "evidence", "section"), each, strict=True)) for make in makers for each in make(found)]


def length_units() -> dict[str, str]:
    return {"graphemes": _("grapheme"), "emoji": _("emoji"), "characters": _("character"), "words": _("word")}


def _quoted(*names: str) -> str:
    return ", ".join(f"“{name}”" for name in names[:MOST_NAMED]) + " …" * (len(names) > MOST_NAMED)


def _excludes(bounds: Any, value: float = 0) -> bool:
    return bool(bounds) and not bounds[0] <= value <= bounds[1]


def _best(found: dict[str, Any]) -> Claims:
    p, reason = found["verdict"]["p"], found["why_no_winner"]
    tested = _("With annotators and items as samples, %(p)s.") % {"p": p_value(p, named=True)}
    if found["winner"]:
        claim = _("%(system)s is reliably the best system.") % {"system": _quoted(found["winner"])}
        yield claim, _("It beats every other after Holm’s correction.") + " " + tested, "leaderboard"
    elif p is None:
        yield _("The systems cannot be compared."), reason, "leaderboard"
    elif found["design"]["annotators"] < FEWEST_ANNOTATORS or (p < SIGNIFICANCE and len(found["contenders"]) == 1):
        yield _("No winner can be named."), reason, "leaderboard"
    elif p >= SIGNIFICANCE:
        yield (
            _("No system is reliably better."),
            f"{reason} {tested} " + _("That does not show that they are equal."),
            "leaderboard",
        )
    else:
        level = _("%(top)s is first, but cannot be told from %(systems)s.") % {
            "top": _quoted(found["contenders"][0]),
            "systems": _quoted(*found["contenders"][1:]),
        }
        yield _("The systems differ, but none is reliably the best."), f"{level} {tested}", "leaderboard"


def _naive_test(found: dict[str, Any]) -> Claims:
    naive, sound = found["pairs_over_items"], sum(pair["significant"] for pair in found["pairs"])
    if found["pairs"] and (naive["significant_holm"] or 0) > sound:
        evidence = _(
            "Plain t-tests over items find a difference in %(naive)d of %(tested)d pairs. Treating annotators as a "
            "sample too, and correcting for the number of pairs, leaves %(sound)d."
        )
        yield (
            _("The usual test would overstate the differences."),
            evidence % {"naive": naive["significant"], "tested": naive["tested"], "sound": sound},
            "tests",
        )


def _length(found: dict[str, Any]) -> Claims:
    length = found["length"]
    slope, trend, evidence = length["slope_within_systems"], length["trend"], []
    if within := _excludes(slope["ci95"]):
        evidence.append(
            _("Longer outputs get higher ratings.") if slope["value"] > 0 else _("Longer outputs get lower ratings.")
        )
        sentence = _("Within a system, each further %(unit)s changes the rating by %(slope)s.")
        evidence.append(
            sentence % {"unit": length_units()[length["unit"]], "slope": significant_digits(slope["value"])}
        )
    if trend["p"] is not None and trend["p"] < SIGNIFICANCE:
        evidence.append(
            _("Mean length explains %(share)s of the differences between systems.") % {"share": percent(trend["r2"])}
        )
    if evidence:
        yield (
            _("Ratings follow output length.") if within else _("The ranking follows output length."),
            " ".join(evidence),
            "length",
        )


def _panel(found: dict[str, Any]) -> Claims:
    decision, hopeful = found["decision"], found["decision_observed"]
    if (g := decision["g"]["value"]) is None:
        return
    evidence = [_("G is %(g)s, against a target of 0.80.") % {"g": figure(g)}]
    if g >= TARGET:
        if found["verdict"]["p"] is not None and found["verdict"]["p"] < SIGNIFICANCE:
            yield _("The study is large enough to show the broad order of the systems."), evidence[0], "planner"
        return
    if (decision if g else hopeful)["more_items_cannot_help"]:
        evidence.append(_("No number of items would bring this panel there."))
    if 0 < (needed := decision["annotators_for_g80"]["value"] or 0) <= MOST_ANNOTATORS:
        claim = _("About %(count)s annotators would be needed on these items.")
        if needed <= found["design"]["annotators"]:
            claim = _("About %(count)s annotators would be enough, if each rated everything.")
        yield claim % {"count": figure(max(needed, FEWEST_ANNOTATORS))}, " ".join(evidence), "planner"
    elif (
        g
        and decision["components"]
        and (
            needed := items_needed(
                Components(**decision["components"]), max(found["design"]["annotators"], FEWEST_ANNOTATORS), TARGET
            )
        )
    ):
        evidence.append(_("More annotators on these items would not be enough."))
        yield _("About %(count)s items would be needed.") % {"count": figure(needed)}, " ".join(evidence), "planner"
    elif not g and 0 < (needed := hopeful["annotators_for_g80"]["value"] or 0) <= MOST_ANNOTATORS:
        evidence.insert(0, _("That takes the observed differences for real, which is optimistic."))
        yield (
            _("About %(count)s annotators would be needed, at best.") % {"count": figure(needed)},
            " ".join(evidence),
            "planner",
        )
    elif decision["components"]:
        yield (
            _("More annotators alone would not be enough."),
            " ".join(evidence),
            "planner",
        )


def _stability(found: dict[str, Any]) -> Claims:
    if changes := found["stability"]["top_changes"]:
        evidence = _("Leaving out one annotator changes it in %(changes)d of %(all)d cases.")
        yield (
            _("The top system depends on the panel."),
            evidence % {"changes": changes, "all": found["design"]["annotators"]},
            "stability",
        )


def _position(found: dict[str, Any]) -> Claims:
    if _excludes((slope := found["position"]["slope"])["ci95"]):
        evidence = _("Each place further down changes the rating by %(slope)s.") % {
            "slope": significant_digits(slope["value"])
        }
        yield _("Ratings depend on the place on the page."), evidence, "position"


def _first_shown(found: dict[str, Any]) -> Claims:
    if _excludes((first := found["shown_first"])["ci95"], 0.5):
        evidence = _("The output shown first wins %(share)s of the time, ties aside.") % {
            "share": percent(first["rate"])
        }
        yield _("Preferences depend on the side."), evidence, "leaderboard"


def _parts(found: dict[str, Any]) -> Claims:
    for number, part in enumerate(found["parts"], start=1):
        if len(winners := {row["winner"] for row in part["rows"]} - {None}) > 1:
            evidence = _("Each of %(systems)s wins somewhere.") % {"systems": _quoted(*sorted(winners))}
            yield (
                _("The best system depends on %(field)s.") % {"field": _quoted(part["title"])},
                evidence,
                f"systems-by-{number}",
            )
