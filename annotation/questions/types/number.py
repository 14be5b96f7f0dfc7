import statistics
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from annotation.errors import InputError, quote
from annotation.formats.cells import as_number
from annotation.i18n import gettext as _
from annotation.questions.base import Breakdown, Findings, Question, Texts

if TYPE_CHECKING:
    import pandas as pd

LARGEST = 10**15
BINS = 10


class Number(Question):
    """Any number between two limits."""

    min: float = Field(default=-LARGEST, ge=-LARGEST)
    max: float = Field(default=LARGEST, le=LARGEST)
    level: Literal["ordinal", "interval", "ratio"] = "interval"

    changeable = Question.changeable | {"level"}
    can_tie = False
    gold_suffixes = ("median",)

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.min >= self.max:
            raise ValueError(_("“min” must be below “max”."))
        if self.level == "ratio" and self.min < 0:
            raise ValueError(_("A ratio scale needs a “min” of zero or more."))
        return self

    @property
    def is_bounded(self) -> bool:
        return self.min > -LARGEST and self.max < LARGEST

    def clean(self, value: Any, texts: Texts) -> float:
        if type(value) not in (int, float) or not self.min <= value <= self.max:
            message = _("%(value)s is not a number from %(min)g to %(max)g.")
            raise InputError(message % {"value": quote(value), "min": self.min, "max": self.max})
        return int(value) if value == int(value) else value

    def from_cell(self, cell: Any, texts: Texts) -> Any:
        return as_number(cell)

    def gold(self, values: Sequence[float], texts: Texts) -> tuple[Any, ...]:
        return statistics.fmean(values), statistics.median(values)

    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        return f"{cells[0]:.3g}"

    def findings(self, answers: "pd.DataFrame") -> Findings:
        from annotation.stats.alpha import alpha
        from annotation.stats.icc import intraclass
        from annotation.stats.tally import Tally

        ratings = answers["value"].astype(float)
        tally = Tally.of(answers["unit"], ratings, answers["item"])
        alphas = alpha(tally, *dict.fromkeys((self.level, "ordinal", "interval", "nominal")))
        icc = intraclass(answers["unit"], answers["annotator"], ratings)
        shared = tally.answers[tally.answers >= 2].sum()
        model = 2 if icc.block_ratings > shared / 2 else 1
        notes = []
        if 0 < icc.block_ratings < shared:
            note = _(
                "Not everyone rated everything, so ICC(2) and ICC(3) use a complete block of %(annotators)d "
                "annotators that holds %(block)d of the %(shared)d shared ratings. ICC(1) and alpha use them all."
            )
            notes.append(note % {"annotators": icc.block_annotators, "block": icc.block_ratings, "shared": shared})
        breakdowns = {"annotators": _means(ratings, answers["annotator"], _("Ratings by annotator"), _("Annotator"))}
        if self.per == "output":
            caution = _("Plain means. They do not show that one system is reliably better than another.")
            breakdowns["systems"] = _means(ratings, answers["system"], _("Ratings by system"), _("System"), caution)
        return Findings(
            measures={f"alpha_{level}": estimate for level, estimate in alphas.items()} | icc.forms,
            headline=(f"alpha_{self.level}", f"icc_{model}_1", f"icc_{model}_k"),
            distribution_title=_("Ratings given"),
            distribution=self._histogram(ratings),
            breakdowns=breakdowns,
            notes=notes,
        )

    def _histogram(self, ratings: "pd.Series") -> list[tuple[str, int]]:
        import numpy as np

        counts, edges = np.histogram(ratings, BINS)
        return [
            (f"{low:.4g} … {high:.4g}", int(count)) for low, high, count in zip(edges, edges[1:], counts, strict=False)
        ]


def _means(ratings: "pd.Series", groups: "pd.Series", title: str, group: str, note: str = "") -> Breakdown:
    table = ratings.groupby(groups).agg(["count", "mean", "std"])
    rows = [(name, count, mean, sd if count > 1 else None) for name, count, mean, sd in table.itertuples()]
    return Breakdown(title, (group, _("Ratings"), _("Mean"), _("SD")), rows, note)
