"""Observed agreement, Fleiss' kappa and Gwet's AC1, overall and label by label."""

import numpy as np
from scipy import sparse

from annotation.i18n import gettext as _
from annotation.stats.bootstrap import MOST_PATTERNS, bootstrap, sum_by
from annotation.stats.estimate import Estimate, Floats, nothing_shared, ratio
from annotation.stats.panel import Panel
from annotation.stats.tally import Tally

NAMES = ("observed_agreement", "fleiss_kappa", "gwet_ac1")


def kappa_family(tally: Tally, groups: int = MOST_PATTERNS) -> dict[str, Estimate]:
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

    results = bootstrap(terms, statistics, groups)
    if np.count_nonzero(tally.counts[answers >= 2].sum(axis=0)) < 2:
        # Lone answers with other labels would make the coefficients 1, though no pair ever had a choice to agree on.
        results |= dict.fromkeys(("fleiss_kappa", "gwet_ac1"), (np.nan, None))
    return {name: tally.estimate(result) for name, result in results.items()}


def kappa_by_label(panel: Panel, counts: sparse.csr_array) -> list[Estimate]:
    """Kappa for each label against its absence, which is Fleiss' category-wise kappa. `counts` is units × labels."""
    width, shared = counts.shape[1], panel.sizes > 1
    used, left_out = int(shared.sum()), int((~shared).sum())
    if not used:
        return [Estimate.undefined(nothing_shared(), left_out=left_out)] * width
    shares = sparse.csr_array(counts / panel.sizes[:, None])
    split = (counts - counts * shares) / np.maximum(panel.sizes - 1, 1)[:, None]
    terms = sparse.hstack([sparse.csr_array(np.column_stack([shared, np.ones(len(shared))])), shares, split])

    def statistics(sums: Floats) -> dict[int, Floats]:
        share = sums[:, 2 : 2 + width] / sums[:, 1:2]
        return dict(enumerate((1 - ratio(sums[:, 2 + width :], sums[:, :1] * share * (1 - share))).T))

    results = bootstrap(sum_by(panel.item[panel.starts], terms), statistics)
    reason = _("On the shared items, nobody chose this label, or everybody did.")
    return [
        Estimate(*results[label], used, left_out)
        if 0 < chosen < panel.sizes[shared].sum()
        else Estimate.undefined(reason, used=used, left_out=left_out)
        for label, chosen in enumerate(counts[shared].sum(axis=0))
    ]


def confusion(panel: Panel, counts: sparse.csr_array) -> Floats:
    """Labels × labels: when one annotator gives the row's label, how often another gives the column's.

    These are Krippendorff's coincidences, as shares of each row; NaN for a label on no shared unit.
    """
    weighted = sparse.csr_array(counts * ((panel.sizes > 1) / np.maximum(panel.sizes - 1, 1))[:, None])
    met = (weighted.T @ counts).toarray() - np.diag(weighted.sum(axis=0))
    return ratio(np.round(met, 9), counts[panel.sizes > 1].sum(axis=0)[:, None])
