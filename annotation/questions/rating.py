import statistics
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from annotation.errors import InputError, quote
from annotation.formats.cells import as_number
from annotation.i18n import gettext as _
from annotation.questions.base import Breakdown, Findings, Question, Texts
from annotation.questions.categorical import DIGITS

if TYPE_CHECKING:
    import pandas as pd

MOST_POINTS = 101
MOST_BUTTONS = 11


class Rating(Question):
    """A whole number on a scale."""

    min: int = 1
    max: int = 5
    anchors: dict[int, str] = Field(default={}, max_length=MOST_POINTS)
    """Words for points of the scale."""
    level: Literal["ordinal", "interval", "ratio"] = "ordinal"

    changeable = Question.changeable | {"anchors", "level"}
    gold_suffixes = ("median",)

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if not 1 <= self.max - self.min < MOST_POINTS:
            raise ValueError(_("A scale has from 2 to %(limit)d points.") % {"limit": MOST_POINTS})
        if not set(self.anchors) <= set(self.points):
            raise ValueError(_("An anchor lies outside the scale."))
        if self.level == "ratio" and self.min < 0:
            raise ValueError(_("A ratio scale cannot go below zero."))
        return self

    @cached_property
    def points(self) -> range:
        return range(self.min, self.max + 1)

    @property
    def buttons(self) -> list[tuple[int, str, str]]:
        """Each point with its anchor and hotkey; none where the scale is so long that the number is typed."""
        if len(self.points) > MOST_BUTTONS:
            return []
        if self.min < 0 or self.max > 10:
            hotkeys = dict(zip(self.points, DIGITS, strict=False))
        else:
            hotkeys = {point: str(point) for point in range(10)} | {10: "0" if self.min else "t"}
        return [(point, self.anchors.get(point, ""), hotkeys.get(point, "")) for point in self.points]

    def clean(self, value: Any, texts: Texts) -> int:
        if type(value) not in (int, float) or value not in self.points:
            raise InputError(
                _("%(value)s is not on the scale. Give a whole number from %(min)d to %(max)d.")
                % {"value": quote(value), "min": self.min, "max": self.max}
            )
        return int(value)

    def from_cell(self, cell: Any, texts: Texts) -> Any:
        return as_number(cell)

    def labels(self) -> dict[str, str]:
        return {str(point): f"{point} {self.anchors.get(point, '')}".strip() for point in self.points}

    def gold(self, values: Sequence[int], texts: Texts) -> tuple[Any, ...]:
        return sum(values) / len(values), statistics.median(values)

    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        return f"{cells[0]:.3g}"

    def gold_keys(self, values: Sequence[int]) -> set[str]:
        return {str(statistics.median_low(values)), str(statistics.median_high(values))}

    def findings(self, answers: "pd.DataFrame") -> Findings:
        from annotation.stats.alpha import alpha
        from annotation.stats.icc import intraclass
        from annotation.stats.tally import Tally

        ratings = answers["value"].astype("int64")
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
        if self.buttons:
            return [(label, int((ratings == int(key)).sum())) for key, label in self.labels().items()]
        width = -(-len(self.points) // MOST_BUTTONS)
        bins = [self.points[start : start + width] for start in range(0, len(self.points), width)]
        return [
            ("–".join(map(str, sorted({run[0], run[-1]}))), int(ratings.between(run[0], run[-1]).sum())) for run in bins
        ]


def _means(ratings: "pd.Series", groups: "pd.Series", title: str, group: str, note: str = "") -> Breakdown:
    table = ratings.groupby(groups).agg(["count", "mean", "std"])
    rows = [(name, count, mean, sd if count > 1 else None) for name, count, mean, sd in table.itertuples()]
    return Breakdown(title, (group, _("Ratings"), _("Mean"), _("SD")), rows, note)
