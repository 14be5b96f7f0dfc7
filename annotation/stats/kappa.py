"""Observed agreement, Fleiss' kappa and Gwet's AC1."""

import numpy as np

from annotation.stats.bootstrap import bootstrap
from annotation.stats.estimate import Estimate, Floats, ratio
from annotation.stats.tally import Tally, nothing_shared

NAMES = ("observed_agreement", "fleiss_kappa", "gwet_ac1")


def kappa_family(tally: Tally) -> dict[str, Estimate]:
    """Gwet's generalisation to unequal numbers of answers, which is Fleiss (1971) when they are equal.

    Observed agreement pa is the mean share of agreeing pairs over units with two or more answers. A category's
    share π is the mean of its share in each unit. Each coefficient is (pa − pe) / (1 − pe), with pe = Σπ² for
    kappa and pe = Σπ(1 − π) / (q − 1) for AC1, q being the number of categories that occur.
    """
    if not tally.used:
        return dict.fromkeys(NAMES, Estimate.undefined(nothing_shared(), left_out=tally.left_out))
    answers = tally.answers
    agreeing = (tally.counts.power(2).sum(axis=1) - answers) / np.maximum(answers * (answers - 1), 1)
    terms = tally.sum_by_item(np.column_stack([agreeing, answers >= 2]), tally.counts / answers[:, None])
    categories = len(tally.values)

    def statistics(sums: Floats) -> dict[str, Floats]:
        observed = ratio(sums[:, 0], sums[:, 1])
        shares = sums[:, 2:] / sums[:, 2:].sum(axis=1, keepdims=True)
        by_chance = (shares**2).sum(axis=1)
        by_guessing = ratio(1 - by_chance, np.array(categories - 1.0))
        return {
            "observed_agreement": observed,
            "fleiss_kappa": ratio(observed - by_chance, 1 - by_chance),
            "gwet_ac1": ratio(observed - by_guessing, 1 - by_guessing),
        }

    results = bootstrap(terms, statistics)
    if np.count_nonzero(tally.counts[answers >= 2].sum(axis=0)) < 2:
        # Lone answers with other labels would make the coefficients 1, though no pair ever had a choice to agree on.
        results |= dict.fromkeys(("fleiss_kappa", "gwet_ac1"), (np.nan, None))
    return {name: tally.estimate(result) for name, result in results.items()}
