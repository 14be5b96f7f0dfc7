"""Which metrics a task reports, and what they are called."""

from collections.abc import Mapping
from dataclasses import dataclass

from annotation.competition.scoring.results import Metric
from annotation.i18n import gettext as _

CUTOFFS = (2, 3, 5, 10, 15, 20)
LOWER_IS_BETTER = ("coverage_error", "mae", "rmse")


@dataclass(frozen=True)
class Rules:
    sources: Mapping[str, tuple[str, str]]
    """For each metric, its target and the scorer's name for it."""
    ranked_by: str
    mean_of: tuple[str, ...] = ()
    """The metrics that `ranked_by` is made of, unless it has a source itself."""
    harmonic: bool = False
    counts_unseen_labels: bool = False
    """Whether macro F1 counts a 0 for a label that is neither in gold nor predicted."""
    joins_spans: bool = False
    """For files of character positions, in which spans that touch are one."""

    @property
    def higher_is_better(self) -> bool:
        return describe(self.ranked_by).higher_is_better

    def columns(self) -> list[Metric]:
        return [describe(name) for name in dict.fromkeys([self.ranked_by, *self.sources])]


def describe(name: str) -> Metric:
    """In the current language. Where there are several targets, a name is `target.metric`."""
    target, _dot, metric = name.rpartition(".")
    labels = {
        "macro_f1": _("Macro F1"),
        "micro_f1": _("Micro F1"),
        "weighted_f1": _("Weighted F1"),
        "accuracy": _("Accuracy"),
        "coverage_error": _("Coverage error"),
        "char_f1": _("Character F1"),
        "iou_f1": _("IOU F1"),
        "mae": _("MAE"),
        "rmse": _("RMSE"),
        "pearson": _("Pearson’s r"),
        "spearman": _("Spearman’s ρ"),
        "mean_score": _("Mean score"),
        "c_rank": _("cRank"),
        "f1_age": _("Age F1"),
        "f1_gender": _("Gender F1"),
        "f1_occupation": _("Occupation F1"),
    } | {f"accuracy_at_{cutoff}": _("Accuracy@%(cutoff)d") % {"cutoff": cutoff} for cutoff in CUTOFFS}
    return Metric(name, f"{target}: {labels[metric]}" if target else labels[metric], metric not in LOWER_IS_BETTER)
