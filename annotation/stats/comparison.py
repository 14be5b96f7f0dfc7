"""Where agreement is low: by answer, by annotator, by pair of annotators and by part of the data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse

from annotation.i18n import gettext as _
from annotation.stats.bootstrap import mean_of_units
from annotation.stats.distances import Distance, Masi, Squared, alpha_by_distance, alpha_without_each
from annotation.stats.estimate import Estimate, Floats, Ints, ratio
from annotation.stats.kappa import kappa_family
from annotation.stats.panel import Panel
from annotation.stats.tally import Tally

GROUPS_IN_A_PART = 250
"""There are many parts, so their items are resampled in fewer groups than those of the whole."""
MOST_SETS = 10_000


class Pairs(NamedTuple):
    """Annotators × annotators."""

    value: Floats
    shared: Floats


@dataclass(frozen=True)
class Comparison(ABC):
    panel: Panel

    pair_measure: ClassVar[str]

    @property
    @abstractmethod
    def measures(self) -> tuple[str, str | None]:
        """The names of what `within` and `without_each` give."""

    @property
    @abstractmethod
    def closeness(self) -> Floats:
        """How close each answer is to the others of its unit, from 0 to 1; NaN if it stands alone."""

    @abstractmethod
    def closeness_meaning(self) -> str: ...

    @abstractmethod
    def within(self, rows: Ints) -> Estimate:
        """Agreement among these answers, which make up whole units."""

    @abstractmethod
    def without_each(self) -> tuple[float, Floats]:
        """Alpha, and what it would be without each annotator."""

    @abstractmethod
    def pairs(self, chosen: Ints) -> Pairs:
        """Agreement between each two of these annotators, on the units that they share."""

    def _present(self, chosen: Ints) -> sparse.csr_array:
        """Chosen annotators × units."""
        panel = self.panel
        ones = np.ones(len(panel.unit))
        return sparse.csr_array((ones, (panel.annotator, panel.unit)), (panel.annotators, len(panel.sizes)))[chosen]


@dataclass(frozen=True)
class _Vectors(Comparison):
    code: Ints
    vectors: sparse.csr_array
    """A row for each code."""

    @property
    def distance(self) -> Distance:
        return Squared(self.vectors)

    @cached_property
    def _mean_distance(self) -> Floats:
        return self.distance.summed(self.panel.unit, self.code) / self.panel.others

    def without_each(self) -> tuple[float, Floats]:
        return alpha_without_each(self.panel, self.code, self.distance)

    def within(self, rows: Ints) -> Estimate:
        return alpha_by_distance(self.panel.only(rows), self.code[rows], self.distance, groups=GROUPS_IN_A_PART)

    def pairs(self, chosen: Ints) -> Pairs:
        """Cohen's kappa with squared distances: 1 − Σ|x − y|² / (Σ|x|² + Σ|y|² − 2 Σx·Σy / n)."""
        size, width, units = len(chosen), self.vectors.shape[1], len(self.panel.sizes)
        place = np.full(self.panel.annotators, -1)
        place[chosen] = np.arange(size)
        rows = place[self.panel.annotator] >= 0
        entries = self.vectors[self.code[rows]].tocoo()
        who, unit = place[self.panel.annotator[rows]][entries.row], self.panel.unit[rows][entries.row]
        present = self._present(chosen).T.tocsr()
        shared = (present.T @ present).toarray()
        cells, cell = np.unique(unit * width + entries.col, return_inverse=True)
        spread = sparse.csr_array((entries.data, (who, cell)), (size, len(cells)))
        squares = (sparse.csr_array((entries.data**2, (who, unit)), (size, units)) @ present).toarray()
        own, row = np.unique(who * width + entries.col, return_inverse=True)
        totals = (sparse.csr_array((entries.data, (row, unit)), (len(own), units)) @ present).tocoo()
        (first, dimension), second = np.divmod(own[totals.row], width), totals.col
        forth = sparse.csr_array((totals.data, (first * size + second, dimension)), (size**2, width))
        back = sparse.csr_array((totals.data, (second * size + first, dimension)), (size**2, width))
        lengths = squares + squares.T
        by_chance = lengths - 2 * ratio((forth * back).sum(axis=1).reshape(size, size), shared)
        observed = lengths - 2 * (spread @ spread.T).toarray()
        return Pairs(1 - ratio(observed, by_chance * (by_chance > lengths * 1e-12)), shared)


class Labels(_Vectors):
    pair_measure = "cohen_kappa"

    @classmethod
    def of(cls, panel: Panel, code: Ints) -> "Labels":
        return cls(panel, code, sparse.eye_array(code.max(initial=0) + 1, format="csr"))

    @property
    def measures(self) -> tuple[str, str | None]:
        return "fleiss_kappa", "alpha_nominal"

    @cached_property
    def closeness(self) -> Floats:
        return 1 - self._mean_distance / 2

    def closeness_meaning(self) -> str:
        return _("How often another annotator of the same item gave the same answer.")

    def within(self, rows: Ints) -> Estimate:
        tally = Tally.of(self.panel.unit[rows], self.code[rows], self.panel.item[rows])
        return kappa_family(tally, GROUPS_IN_A_PART)["fleiss_kappa"]


class FreeTexts(Labels):
    """Chance agreement on free text is next to nothing, and a tally of every distinct text would be huge."""

    @property
    def measures(self) -> tuple[str, str | None]:
        return "observed_agreement", "alpha_nominal"

    def within(self, rows: Ints) -> Estimate:
        return mean_of_units(self.panel.only(rows), self.closeness[rows], GROUPS_IN_A_PART)


class Numbers(_Vectors):
    pair_measure = "cohen_kappa_weighted"

    @classmethod
    def of(cls, panel: Panel, code: Ints, values: Floats, scale: float | None) -> "Numbers":
        """`scale` is the widest possible gap; without one, it is the widest seen."""
        centred = values - np.sort(values)[len(values) // 2] if len(values) else values
        return cls(panel, code, sparse.csr_array(centred[:, None] / (scale or np.ptp(np.append(centred, 0)) or 1)))

    @property
    def measures(self) -> tuple[str, str | None]:
        return "alpha_interval", "alpha_interval"

    @cached_property
    def closeness(self) -> Floats:
        return 1 - np.sqrt(self._mean_distance)

    def closeness_meaning(self) -> str:
        return _("100% less the gap to the other ratings of the same item (root mean square), as a share of the scale.")


class Sets(_Vectors):
    pair_measure = "cohen_kappa_pooled"

    @property
    def distance(self) -> Distance:
        return Masi(self.vectors)

    @property
    def measures(self) -> tuple[str, str | None]:
        return "alpha_masi", None if self._too_many else "alpha_masi"

    @property
    def _too_many(self) -> bool:
        return self.vectors.shape[0] > MOST_SETS

    @cached_property
    def closeness(self) -> Floats:
        return 1 - self._mean_distance

    def closeness_meaning(self) -> str:
        return _("The mean MASI similarity to the other answers to the same item.")

    def within(self, rows: Ints) -> Estimate:
        return self._refusal() if self._too_many else super().within(rows)

    def overall(self) -> Estimate:
        return self._refusal() if self._too_many else alpha_by_distance(self.panel, self.code, self.distance)

    def _refusal(self) -> Estimate:
        reason = _("The answers hold more than %(limit)s different sets of options. See each option’s own kappa.")
        return Estimate.undefined(reason % {"limit": f"{MOST_SETS:,}"}, left_out=len(self.panel.sizes))
