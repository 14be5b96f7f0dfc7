"""How large a study would rank the systems reliably."""

import math
from collections.abc import Iterator
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.figures import figure, interval
from annotation.reports.sections.base import Chart, Row, Section
from annotation.stats.systems.planning import TARGET, Components, frontier, g_coefficient

MOST_PLANS = 7


def planner_sections(found: dict[str, Any]) -> Iterator[Section]:
    if found["decision"]["g"]["value"] is not None:
        yield planner(found)


def planning_basis(found: dict[str, Any] | None) -> Components | None:
    """The estimated components; or, where the systems' own is 0, the optimistic ones."""
    if not found or "decision" not in found:
        return None
    estimated, observed = (found[name]["components"] for name in ("decision", "decision_observed"))
    return estimated and Components(**(estimated if estimated["system"] else observed))


def planner(found: dict[str, Any], target: float = TARGET) -> Section:
    decision, design, title = found["decision"], found["design"], _("Panel planner")
    values = {
        "g": figure(decision["g"]["value"]),
        "bounds": f" ({interval(decision['g']['ci95'])})" if decision["g"]["ci95"] else "",
        "observed": figure(found["decision_observed"]["g"]["value"]),
        "target": figure(target),
    }
    sentences = [
        _("G says how well another study of this size would reproduce the ranking. Here it is %(g)s%(bounds)s.")
    ]
    if found["decision_observed"]["g"]["value"] > decision["g"]["value"]:
        sentences[0] += " " + _("Taking the observed differences for real, it is %(observed)s.")
    if not (components := planning_basis(found)):
        return Section("planner", title, f"{sentences[0] % values} {decision['annotators_for_g80']['why_undefined']}")
    if not decision["components"]["system"]:
        sentences.append(
            _(
                "The estimated difference between systems is 0, so the plans take the observed one for real: they "
                "are a best case."
            )
        )
    if (ceiling := g_coefficient(components, design["annotators"], math.inf)) < target:
        values |= {"ceiling": figure(ceiling), "panel": figure(design["annotators"])}
        sentences.append(_("More items cannot help: with a panel of %(panel)s, G stays below %(ceiling)s."))
    plans = frontier(components, target)
    if smallest := min(plans, key=lambda plan: plan.ratings_per_system, default=None):
        values |= {"annotators": figure(smallest.annotators), "items": figure(smallest.items)}
        sentences.append(
            _("The smallest design that reaches %(target)s has %(annotators)s annotators and %(items)s items.")
        )
        # From the smallest panel that will do, to somewhat past the cheapest.
        span = [plan for plan in plans if plan.annotators <= max(1.5 * smallest.annotators, smallest.annotators + 3)]
        plans = sorted({smallest, *span[:: len(span) // MOST_PLANS + 1]}, key=lambda plan: plan.annotators)
    else:
        sentences.append(_("No design reaches %(target)s."))
    widest = max(10, design["annotators"], *(plan.annotators for plan in plans))
    panels = sorted({1 + (widest - 1) * step // 60 for step in range(61)})
    lines = [
        (
            _("%(count)s items") % {"count": figure(items)} if items < math.inf else _("unlimited"),
            [g_coefficient(components, panel, items) for panel in panels],
        )
        for items in dict.fromkeys([math.inf, design["items"], max(design["items"] // 5, 2)])
    ]
    return Section(
        "planner",
        title,
        " ".join(sentences) % values,
        Chart("plans", {"panels": panels, "lines": lines, "target": target}),
        (_("Annotators"), _("Items"), _("Ratings in all"), "G"),
        [
            Row(
                (
                    figure(plan.annotators),
                    figure(plan.items),
                    figure(plan.ratings_per_system * design["systems"]),
                    figure(plan.g),
                )
            )
            for plan in plans
        ],
        frozenset({0}),
        _(
            "In each plan, every annotator rates every output. Plans rest on this pilot’s estimates, so take them as "
            "rough."
        ),
    )
