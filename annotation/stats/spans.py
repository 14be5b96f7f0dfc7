"""Agreement on highlighted characters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from annotation.i18n import gettext as _
from annotation.stats.alpha import alpha
from annotation.stats.bootstrap import bootstrap
from annotation.stats.characters import by_depth
from annotation.stats.estimate import Estimate, Floats, ratio
from annotation.stats.tally import Tally, nothing_shared

MEANS = ("span_f1", "span_iou", "char_agreement", "span_f1_nonempty", "span_iou_nonempty")


@dataclass(frozen=True, slots=True)
class MarkedText:
    item: int
    length: int
    """0 where the text itself is not at hand."""
    marks: list[int]
    """Each annotator's character set. Someone who marked nothing has 0; someone who was not asked is absent."""


def span_agreement(texts: Sequence[MarkedText]) -> dict[str, Estimate]:
    """Means over annotator pairs within a text, then over texts; and nominal alpha with characters as units."""
    shared = [text for text in texts if len(text.marks) >= 2]
    if not shared:
        return dict.fromkeys((*MEANS, "char_alpha"), Estimate.undefined(nothing_shared(), left_out=len(texts)))
    items = np.unique([text.item for text in shared], return_inverse=True)[1]
    scores = np.array([_pair_means(text) for text in shared])
    defined = ~np.isnan(scores)
    grouping = sparse.csr_array((np.ones(len(items)), (items, np.arange(len(items)))))

    def statistics(sums: Floats) -> dict[str, Floats]:
        return {name: ratio(sums[:, column], sums[:, column + len(MEANS)]) for column, name in enumerate(MEANS)}

    results = bootstrap(grouping @ sparse.csr_array(np.hstack([np.nan_to_num(scores), defined])), statistics)
    found = {
        name: Estimate(*results[name], used, len(texts) - used)
        if used
        else Estimate.undefined(_("Nobody marked anything."), left_out=len(texts))
        for name, used in zip(MEANS, defined.sum(axis=0).tolist(), strict=True)
    }
    if not (known := [text for text in texts if text.length]):
        no_text = Estimate.undefined(
            _("This needs the length of each text, and the texts are not given."), left_out=len(texts)
        )
        return found | {"char_agreement": no_text, "char_alpha": no_text}
    return found | {"char_alpha": alpha(_character_tally(known), "nominal")["nominal"]}


def _pair_means(text: MarkedText) -> tuple[float, ...]:
    """The text's value for each of MEANS."""
    f1 = iou = differing = 0.0
    pairs = empty = 0
    for first, second in combinations(text.marks, 2):
        pairs += 1
        if not (either := (first | second).bit_count()):
            empty += 1
            continue
        both = (first & second).bit_count()
        f1 += 2 * both / (either + both)
        iou += both / either
        differing += either - both
    marked = pairs - empty or np.nan
    return (
        (f1 + empty) / pairs,
        (iou + empty) / pairs,
        1 - differing / pairs / (text.length or np.nan),
        f1 / marked,
        iou / marked,
    )


def _character_tally(texts: Sequence[MarkedText]) -> Tally:
    """One row for all of an item's characters that the same number of annotators marked and left unmarked."""
    rows: Counter[tuple[int, int, int]] = Counter()
    for text in texts:
        at_least = [text.length, *(depth.bit_count() for depth in by_depth(text.marks)), 0]
        for marked in range(len(text.marks) + 1):
            if characters := at_least[marked] - at_least[marked + 1]:
                rows[text.item, len(text.marks) - marked, marked] += characters
    table = np.array(list(rows))
    return Tally(
        sparse.csr_array(table[:, 1:].astype(float)), np.array([0, 1]), table[:, 0], np.array(list(rows.values()))
    )
