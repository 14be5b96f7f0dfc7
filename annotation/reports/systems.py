"""The comparison of systems, with names in place of numbers."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import product
from typing import Any

import numpy as np

from annotation.i18n import gettext as _
from annotation.questions.base import MOST_SYSTEMS, Contest, Question
from annotation.questions.given import Given
from annotation.reports.claims import claims
from annotation.reports.parts import Division
from annotation.stats.estimate import Estimate
from annotation.stats.systems.audit import Audit

MOST_FIELDS, MOST_VALUES = 2, 12
MOST_LEFT_OUT, FEWEST_FOR_A_SLOPE = 200, 20


def systems_report(
    question: Question, given: Given, contest: Contest, divisions: Mapping[str, Division]
) -> dict[str, Any]:
    found = _named(contest)
    fields = [
        (name, each)
        for name, each in divisions.items()
        if name.startswith("field:") and len(each.labels) <= MOST_VALUES
    ]
    fields.sort(key=lambda field: "lang" not in field[0].casefold())
    found["parts"] = [
        {
            "title": division.title,
            "rows": [*filter(None, (_part(question, given, division, n) for n in range(len(division.labels))))],
        }
        for _name, division in fields[:MOST_FIELDS]
    ]
    return found | {"claims": claims(found)}


def system_measures(question: Question, found: dict[str, Any] | None, answers: int) -> dict[str, Estimate]:
    """The comparison's main figures, in the form of every other measure."""
    reason = _("A comparison needs answers about two to %(limit)d systems.") % {"limit": MOST_SYSTEMS}

    def of_test(test: str, part: str) -> Estimate:
        if not found or found[test][part] is None:
            return Estimate.undefined(found[test]["why_undefined"] if found else reason, left_out=answers)
        return Estimate(found[test][part], None, answers, 0)

    measures = {"system_p": of_test("verdict", "p")}
    if not question.compares_outputs:
        measures |= {
            f"system_{part}_{sample}": of_test(f"test_over_{sample}", part)
            for sample in ("items", "annotators")
            for part in "fp"
        }
        for name, ending in product(("g", "annotators_for_g80"), ("", "_observed")):
            measures[name + ending] = Estimate(**found["decision" + ending][name]) if found else measures["system_p"]
    return measures


def _part(question: Question, given: Given, division: Division, number: int) -> dict[str, Any] | None:
    """The whole comparison again, on the items with one value of a field."""
    own = given.only(np.flatnonzero(division.part[given.panel.item] == number))
    if not (contest := question.contest(own)):
        return None
    found = _named(contest)
    kept = {name: found[name] for name in ("design", "leaderboard", "verdict", "winner", "contenders")}
    return kept | {"label": division.labels[number], "items": division.lists[number]}


def _named(contest: Contest) -> dict[str, Any]:
    result, systems = contest.result, contest.systems
    comparison = result.comparison
    found = {
        "leaderboard": [asdict(each) | {"system": systems[each.system]} for each in result.leaderboard],
        "verdict": asdict(comparison.verdict),
        "winner": None if comparison.winner is None else systems[comparison.winner],
        "why_no_winner": comparison.why_no_winner,
        "contenders": [systems[each] for each in comparison.contenders],
        "pairs": [
            asdict(each) | {"higher": systems[each.higher], "lower": systems[each.lower]} for each in comparison.pairs
        ],
    }
    if isinstance(result, Audit):
        found |= _audit(result, contest)
        return found | {"better": "higher"} if contest.sign > 0 else _on_own_scale(found) | {"better": "lower"}
    design = {"comparisons": result.comparisons, "items": result.items, "annotators": result.annotators}
    return found | {
        "from": "preferences",
        "design": design | {"systems": len(systems), "smoothed": result.smoothed},
        "shown_first": asdict(result.shown_first),
    }


def _on_own_scale(found: dict[str, Any]) -> dict[str, Any]:
    """Negates again whatever is in rating points. A pair's difference stays the lead of the better system."""
    length, position = found["length"], found["position"]
    slopes = [length["slope"], length["slope_within_systems"], position["slope"], *length["annotator_slopes"]]
    for each in (*found["leaderboard"], *position["positions"], *slopes, length["trend"]):
        for name in each.keys() & {"mean", "estimate", "value", "slope", "intercept", "spearman"}:
            each[name] = each[name] and -each[name]
        for name in each.keys() & {"ci95", "relative_ci95"}:
            each[name] = each[name] and (-each[name][1], -each[name][0])
    return found


def _audit(audit: Audit, contest: Contest) -> dict[str, Any]:
    systems, annotators, length, stability = contest.systems, contest.annotators, audit.length, audit.stability
    copied = (
        *("design", "test_over_items", "test_over_annotators", "pairs_over_items", "pairs_over_annotators"),
        *("decision", "decision_observed", "position"),
    )
    changing_first = sorted(stability.left_out, key=lambda each: not each.top_changes)[:MOST_LEFT_OUT]
    busiest = sorted({number for each in stability.concordance for number in (each.first, each.second)})
    slopes = sorted(enumerate(length.annotator_slopes), key=lambda each: -each[1].used)[:MOST_LEFT_OUT]
    return {name: asdict(getattr(audit, name)) for name in copied} | {
        "from": "ratings",
        "components": [*map(asdict, audit.components)],
        "why_no_components": audit.why_no_components,
        "anova": [*map(asdict, audit.anova)],
        "why_no_anova": audit.why_no_anova,
        "stability": {
            "top_changes": stability.top_changes,
            "why_undefined": stability.why_undefined,
            "left_out": [
                {
                    "annotator": annotators[each.annotator],
                    "ranking": [systems[system] for system in each.ranking],
                    "top_changes": each.top_changes,
                }
                for each in changing_first
            ],
            "mean_tau": stability.mean_tau,
            "annotators": [annotators[number] for number in busiest],
            "cells": [
                [busiest.index(each.first), busiest.index(each.second), each.tau, each.systems]
                for each in stability.concordance
            ],
        },
        "length": {
            "unit": contest.length_unit,
            "why_undefined": length.why_undefined,
            "means": dict(zip(systems, length.mean_lengths, strict=True)),
            **{name: asdict(getattr(length, name)) for name in ("trend", "slope", "slope_within_systems")},
            "annotator_slopes": [
                {"annotator": annotators[number], **asdict(slope)}
                for number, slope in slopes
                if slope.used >= FEWEST_FOR_A_SLOPE
            ],
            "matched": [
                {"system": systems[system], **asdict(length.win_rates[system])}
                for system in dict.fromkeys([*length.matched_ranking, *range(len(length.win_rates))])
            ],
        },
    }
