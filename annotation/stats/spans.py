"""Agreement on highlighted characters."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from annotation.i18n import gettext as _
from annotation.stats.alpha import alpha
from annotation.stats.bootstrap import bootstrap, mean_of_units, means_of_units, sum_by
from annotation.stats.comparison import GROUPS_IN_A_PART, Comparison, Pairs
from annotation.stats.distances import CELLS_AT_ONCE, alphas_from, lost_answers
from annotation.stats.estimate import Estimate, Floats, Ints, nothing_shared, ratio
from annotation.stats.panel import Panel, numbered, runs, slices, sums
from annotation.stats.tally import Tally


class Marks(NamedTuple):
    """An entry per span, in order of answer. Someone who marked nothing has an answer without spans."""

    answer: Ints
    start: Ints
    end: Ints
    label: Ints


@dataclass(frozen=True)
class Overlaps:
    size: Floats
    """For each answer, its characters. Like it, the next three are per answer: sums over the others of its unit."""
    f1: Floats
    iou: Floats
    both: Floats
    f1_by_pair: sparse.csr_array
    """Annotators × annotators, summed over the units on which they overlap."""
    stretches: Ints
    """Rows of a unit, a label, a number of characters and how many annotators marked them."""

    @classmethod
    def of(cls, panel: Panel, marks: Marks) -> "Overlaps":
        """Cuts each text wherever a span starts or ends, so that overlaps are products of sparse rows."""
        size, f1, iou, both = np.zeros((4, len(panel.unit)))
        by_pair = sparse.csr_array((panel.annotators, panel.annotators))
        stretches = [np.zeros((0, 4), np.int64)]
        width, labels, unit = marks.end.max(initial=0) + 1, marks.label.max(initial=0) + 1, panel.unit[marks.answer]
        spans = np.bincount(unit, minlength=len(panel.sizes))
        for units in slices(spans * (panel.sizes + 3), CELLS_AT_ONCE):
            part = slice(*np.searchsorted(unit, [units.start, units.stop]))
            if part.start == part.stop:
                continue
            layer = (unit[part] * labels + marks.label[part]) * width
            cuts, at = np.unique([layer + marks.start[part], layer + marks.end[part]], return_inverse=True)
            first, last = at.reshape(2, -1)
            answers, row = np.unique(marks.answer[part], return_inverse=True)
            cells = np.repeat(row, last - first), runs(first, last - first)
            marked = sparse.csr_array((np.ones(len(cells[0])), cells), (len(answers), len(cuts) - 1))
            marked.data[:] = 1  # an annotator's own spans may overlap
            lengths, depth = np.diff(cuts), np.bincount(marked.indices, minlength=len(cuts) - 1)
            stretches.append(np.column_stack([*np.divmod(cuts[:-1] // width, labels), lengths, depth])[depth > 0])
            size[answers] = marked @ lengths
            met = (marked.multiply(lengths) @ marked.T).tocoo()
            one, other, common = (each[met.row != met.col] for each in (answers[met.row], answers[met.col], met.data))
            together = size[one] + size[other]
            for total, value in ((f1, 2 * common / together), (iou, common / (together - common)), (both, common)):
                total += sums(one, value, len(total))
            people = panel.annotator[one], panel.annotator[other]
            by_pair += sparse.csr_array((2 * common / together, people), by_pair.shape)
        return cls(size, f1, iou, both, by_pair, np.concatenate(stretches))


@dataclass(frozen=True)
class MarkedTexts(Comparison):
    marks: Marks
    lengths: Floats
    """Of each unit's text; 0 where it is not at hand."""
    is_labelled: bool = False

    pair_measure = "span_f1"

    @property
    def measures(self) -> tuple[str, str | None]:
        return "span_f1_labelled" if self.is_labelled else "span_f1", "char_alpha"

    @cached_property
    def _by_label(self) -> Overlaps:
        return Overlaps.of(self.panel, self.marks)

    @cached_property
    def _plain(self) -> Overlaps:
        if not self.is_labelled:
            return self._by_label
        return Overlaps.of(self.panel, self.marks._replace(label=np.zeros_like(self.marks.label)))

    @property
    def characters(self) -> Floats:
        """How many each answer marks."""
        return self._plain.size

    @cached_property
    def _other_empties(self) -> Floats:
        """For each answer, the pairs of two empty answers that it is in."""
        empty = self._plain.size == 0
        return empty * (sums(self.panel.unit, empty)[self.panel.unit] - 1)

    @cached_property
    def _differing(self) -> Floats:
        """For each answer, the characters that it and another treat differently, summed over the others."""
        size, unit = self._plain.size, self.panel.unit
        return (self.panel.sizes[unit] - 2) * size + sums(unit, size)[unit] - 2 * self._plain.both

    @cached_property
    def closeness(self) -> Floats:
        return (self._by_label.f1 + self._other_empties) / self.panel.others

    def closeness_meaning(self) -> str:
        return _("The mean span F1 with the other annotators of the same item.")

    def agreement(self) -> dict[str, Estimate]:
        """Means over annotator pairs within a text, then over texts; and nominal alpha with characters as units."""
        panel, plain, empties = self.panel, self._plain, self._other_empties
        pairs = panel.sizes * (panel.sizes - 1.0)
        marked_pairs = pairs - sums(panel.unit, empties)
        scores = {
            "span_f1": ratio(sums(panel.unit, plain.f1 + empties), pairs),
            "span_iou": ratio(sums(panel.unit, plain.iou + empties), pairs),
            "char_agreement": 1 - ratio(sums(panel.unit, self._differing), pairs * self.lengths),
            "span_f1_nonempty": ratio(sums(panel.unit, plain.f1), marked_pairs),
            "span_iou_nonempty": ratio(sums(panel.unit, plain.iou), marked_pairs),
        } | ({"span_f1_labelled": panel.unit_means(self.closeness)} if self.is_labelled else {})
        found = means_of_units(panel, scores, _("Nobody marked anything.") if pairs.any() else nothing_shared())
        if self.lengths.any() or not pairs.any():
            return found | {"char_alpha": alpha(self._character_tally(), "nominal")["nominal"]}
        reason = _("This needs the length of each text, and the texts are not given.")
        return found | dict.fromkeys(("char_agreement", "char_alpha"), Estimate.undefined(reason, left_out=len(pairs)))

    def by_label(self, labels: int) -> list[Estimate]:
        """Of the characters that one annotator gave a label, the share that another gave it too: F1, pooled."""
        stretches = self._by_label.stretches
        unit, label, length, depth = stretches[self.panel.sizes[stretches[:, 0]] > 1].T
        units, row = np.unique(unit, return_inverse=True)
        blocks = [
            sparse.csr_array((weight * 1.0, (row, label)), (len(units), labels))
            for weight in (length * depth * (depth - 1) / (self.panel.sizes[unit] - 1), length * depth)
        ]
        results = bootstrap(
            sum_by(self.panel.item[self.panel.starts[units]], sparse.hstack(blocks)),
            lambda totals: dict(enumerate(ratio(totals[:, :labels], totals[:, labels:]).T)),
        )
        reason, total = _("Nobody used this label on a shared item."), len(self.panel.sizes)
        return [
            Estimate(*results[label], used, total - used) if used else Estimate.undefined(reason, left_out=total)
            for label, used in enumerate(np.bincount(blocks[1].indices, minlength=labels).tolist())
        ]

    def gold_sizes(self) -> dict[str, Ints]:
        """Each unit's characters in gold. The three sets are nested, so they are equal where their sizes are."""
        unit, _label, length, depth = self._by_label.stretches.T
        size = self.panel.sizes[unit]
        kept = {"union": depth > 0, "majority": 2 * depth > size, "intersection": depth == size}
        return {name: sums(unit, length * keep, len(self.panel.sizes)).astype(np.int64) for name, keep in kept.items()}

    def within(self, rows: Ints) -> Estimate:
        return mean_of_units(self.panel.only(rows), self.closeness[rows], GROUPS_IN_A_PART)

    def without_each(self) -> tuple[float, Floats]:
        length = self.lengths[self.panel.unit]
        rows = (self.panel.others > 0) & (length > 0)
        panel, length, size = self.panel.only(rows), length[rows], self._plain.size[rows]
        leaver, lost = lost_answers(panel)
        n, marked = (each.sum() - sums(leaver, each[lost], panel.annotators) for each in (length, size))
        whole = length.sum(), 2 * size.sum() * (length.sum() - size.sum())
        return alphas_from(panel, self._differing[rows], whole, (n, 2 * marked * (n - marked)))

    def pairs(self, chosen: Ints) -> Pairs:
        present, empty = self._present(chosen), self._plain.size == 0
        cells = self.panel.annotator[empty], self.panel.unit[empty]
        blank = sparse.csr_array((np.ones(empty.sum()), cells), (self.panel.annotators, present.shape[1]))[chosen]
        shared = (present @ present.T).toarray()
        return Pairs(ratio((self._by_label.f1_by_pair[chosen][:, chosen] + blank @ blank.T).toarray(), shared), shared)

    def _character_tally(self) -> Tally:
        """One row for all of a unit's characters that the same number of annotators marked."""
        unit, _label, length, depth = self._plain.stretches.T
        units, most = np.arange(len(self.lengths)), self.panel.sizes.max(initial=0) + 1
        length = np.concatenate([length, self.lengths - sums(unit, length, len(units))])
        unit, depth = np.concatenate([unit, units]), np.concatenate([depth, np.zeros_like(units)])
        keep = (self.lengths[unit] > 0) & (length > 0)
        rows, row = np.unique(unit[keep] * most + depth[keep], return_inverse=True)
        unit, depth = np.divmod(rows, most)
        counts = sparse.csr_array(np.column_stack([self.panel.sizes[unit] - depth, depth]).astype(float))
        item = numbered(self.panel.item[self.panel.starts[unit]])
        return Tally(counts, np.array([0, 1]), item, sums(row, length[keep]).astype(np.int64))
