"""The decision study: how well this study ranks systems, and what panel would rank them well."""

import math
from dataclasses import dataclass

from scipy.special import fdtri

from annotation.i18n import gettext as _
from annotation.stats.estimate import Estimate
from annotation.stats.significance import SIGNIFICANCE
from annotation.stats.systems.error import Interval
from annotation.stats.systems.planning import (
    TARGET,
    Components,
    annotators_needed,
    g_coefficient,
    items_needed,
)
from annotation.stats.systems.ratings import Ratings


@dataclass(frozen=True)
class Outlook:
    """The decision study for one estimate of the system component."""

    g: Estimate
    """Of the study as it was run, holes included. The other figures are for designs without holes."""
    annotators_for_g80: Estimate
    """Each rating all of the present items."""
    ceiling: Estimate
    """G with the present number of annotators and unlimited items."""
    more_items_cannot_help: bool | None = None
    """No number of items brings this panel to 0.8."""
    components: Components | None = None
    """The input of `planning`."""

    @classmethod
    def undefined(cls, reason: str, ratings: int) -> "Outlook":
        none = Estimate.undefined(reason, left_out=ratings)
        return cls(none, none, none)


def outlook(
    ratings: Ratings, system: float, error: float, components: Components | None, ci95: Interval | None
) -> Outlook:
    """G = s / (s + error). `components` is None where the design cannot tell them apart."""
    items, _systems, annotators = ratings.shape
    used = len(ratings.value)
    g = Estimate(system / (system + error) if system else 0.0, ci95, used, 0)
    if components is None:
        reason = _("Planning needs some outputs rated twice, and some annotators who rated a system on two items.")
        none = Estimate.undefined(reason, used=used)
        return Outlook(g, none, none)
    if needed := annotators_needed(components, items, TARGET):
        panel = Estimate(needed, None, used, 0)
    elif system:
        panel = Estimate.undefined(_("No number of annotators reaches the target on so few items."), used=used)
    else:
        panel = Estimate.undefined(_("The systems show no difference that a larger panel could confirm."), used=used)
    ceiling = Estimate(g_coefficient(components, annotators, math.inf), None, used, 0)
    return Outlook(g, panel, ceiling, items_needed(components, annotators, TARGET) is None, components)


def g_interval(observed: float, error: float, df_systems: int, df_error: float) -> Interval | None:
    """G = 1 − E[error] / E[observed variance of the estimates], so the F distribution bounds it (Feldt, 1965)."""
    if observed <= 0 or error <= 0:
        return None
    low, high = (
        max(0.0, 1 - float(fdtri(df_systems, df_error, tail)) * error / observed)
        for tail in (1 - SIGNIFICANCE / 2, SIGNIFICANCE / 2)
    )
    # A bound of 0 at both ends would claim certainty from a sample that merely came out low.
    return (low, high) if high else None
