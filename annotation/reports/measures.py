"""What each measure is called, and a sentence on what its value means."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from annotation.i18n import gettext as _

if TYPE_CHECKING:
    from annotation.stats.estimate import Estimate

FEW_UNITS = 30


class Scale(NamedTuple):
    """Bands of a published scale, with the limits between them."""

    limits: Sequence[float]
    bands: Sequence[str]
    sentence: str
    limit_belongs_below: bool = False

    def band(self, value: float) -> str:
        value = round(value, 2)  # as it is printed, so that the word never contradicts the figure
        return self.bands[
            sum(value > limit if self.limit_belongs_below and limit else value >= limit for limit in self.limits)
        ]


class Measure(NamedTuple):
    label: str
    sentence: str
    scale: Callable[[], Scale] | None = None
    short_label: str = ""


def _landis_koch() -> Scale:
    bands = (_("poor"), _("slight"), _("fair"), _("moderate"), _("substantial"), _("almost perfect"))
    return Scale((0, 0.2, 0.4, 0.6, 0.8), bands, _("Landis and Koch call this %(band)s."), limit_belongs_below=True)


def _krippendorff() -> Scale:
    return Scale(
        (0.667, 0.8),
        (_("unreliable"), _("tentative"), _("reliable")),
        _("By Krippendorff’s limits of 0.667 and 0.8, such data is %(band)s."),
    )


def _koo_li() -> Scale:
    return Scale(
        (0.5, 0.75, 0.9), (_("poor"), _("moderate"), _("good"), _("excellent")), _("Koo and Li call this %(band)s.")
    )


def _measures() -> dict[str, Measure]:
    return {
        "observed_agreement": Measure(
            _("Observed agreement"), _("Two annotators give the same answer %(percent)s of the time, chance included.")
        ),
        "fleiss_kappa": Measure(
            _("Fleiss’ kappa"), _("Agreement beyond chance, where 0 is chance and 1 is perfect."), _landis_koch
        ),
        "gwet_ac1": Measure(
            _("Gwet’s AC1"), _("Like kappa, but not pulled down when one label is far more common than the others.")
        ),
        "alpha_nominal": Measure(
            _("Krippendorff’s alpha (nominal)"),
            _("Agreement beyond chance, with all disagreements equally bad."),
            _krippendorff,
            _("Alpha (nominal)"),
        ),
        "alpha_ordinal": Measure(
            _("Krippendorff’s alpha (ordinal)"),
            _("Agreement beyond chance, with near misses in rank counting less."),
            _krippendorff,
            _("Alpha (ordinal)"),
        ),
        "alpha_interval": Measure(
            _("Krippendorff’s alpha (interval)"),
            _("Agreement beyond chance, with the scale’s steps taken as equal."),
            _krippendorff,
            _("Alpha (interval)"),
        ),
        "alpha_ratio": Measure(
            _("Krippendorff’s alpha (ratio)"),
            _("Agreement beyond chance, with differences relative to size."),
            _krippendorff,
            _("Alpha (ratio)"),
        ),
        "alpha_rank": Measure(
            _("Krippendorff’s alpha (rank-aware)"),
            _("Agreement beyond chance on the whole ranking, with a swap of neighbours counting least."),
            _krippendorff,
            _("Alpha (rank-aware)"),
        ),
        "alpha_masi": Measure(
            _("Krippendorff’s alpha (MASI)"),
            _("Agreement beyond chance, with partial credit for sets that overlap."),
            _krippendorff,
            _("Alpha (MASI)"),
        ),
        "top_k_overlap": Measure(
            _("Top-k overlap"), _("Two annotators share %(percent)s of their picks, in any order, chance included.")
        ),
        "span_f1": Measure(
            _("Span F1"),
            _(
                "Two annotators’ marked characters overlap by %(percent)s on average. Two empty answers count as a "
                "full match."
            ),
        ),
        "span_f1_labelled": Measure(
            _("Span F1 (same label)"),
            _("The overlap is %(percent)s when a character must also carry the same label."),
            None,
            _("F1, same label"),
        ),
        "span_iou": Measure(
            _("Span IoU"),
            _(
                "Of the characters that either of two annotators marked, both marked %(percent)s. Two empty answers "
                "count as a full match."
            ),
        ),
        "span_f1_nonempty": Measure(
            _("Span F1 (empty pairs skipped)"),
            _("The overlap is %(percent)s where at least one of the two marked something."),
            None,
            _("F1, non-empty"),
        ),
        "span_iou_nonempty": Measure(
            _("Span IoU (empty pairs skipped)"),
            _("Both marked %(percent)s of the marked characters, where at least one of the two marked something."),
            None,
            _("IoU, non-empty"),
        ),
        "char_agreement": Measure(
            _("Character agreement"),
            _(
                "Two annotators treat %(percent)s of a text’s characters alike. Text that neither marked counts too, "
                "so this runs high."
            ),
        ),
        "char_alpha": Measure(
            _("Character alpha"), _("Agreement beyond chance on whether each character is marked."), _krippendorff
        ),
        "icc_1_1": Measure(
            "ICC(1,1)", _("How reliable one rating is, when each item may have different annotators."), _koo_li
        ),
        "icc_1_k": Measure(
            "ICC(1,k)",
            _("How reliable an item’s mean rating is, when each item may have different annotators."),
            _koo_li,
        ),
        "icc_2_1": Measure(
            "ICC(2,1)", _("How reliable one annotator’s rating is, counting strictness as disagreement."), _koo_li
        ),
        "icc_2_k": Measure(
            "ICC(2,k)", _("How well another panel of this size would reproduce the mean ratings."), _koo_li
        ),
        "icc_3_1": Measure(
            "ICC(3,1)", _("How consistent one of these annotators is with the others, forgiving strictness."), _koo_li
        ),
        "icc_3_k": Measure(
            "ICC(3,k)", _("How consistent this very panel’s mean ratings are, forgiving strictness."), _koo_li
        ),
    }


def _system_measures() -> dict[str, Measure]:
    optimistic = _("It takes the observed differences between systems for real, which is optimistic.")
    return {
        "system_p": Measure(
            _("p, with items and annotators as samples"), _("The verdict on whether the systems differ.")
        ),
        "system_f_items": Measure(_("F, over items"), _("Systems against item × system.")),
        "system_p_items": Measure(_("p, over items"), _("It finds false winners when annotators’ tastes differ.")),
        "system_f_annotators": Measure(_("F, over annotators"), _("Systems against system × annotator.")),
        "system_p_annotators": Measure(_("p, over annotators"), _("It finds false winners when systems vary by item.")),
        "g": Measure("G", _("How well another study of this size would reproduce the ranking.")),
        "g_observed": Measure(_("G (optimistic)"), optimistic),
        "annotators_for_g80": Measure(_("Annotators for a G of 0.8"), _("Each rating all of these items.")),
        "annotators_for_g80_observed": Measure(_("Annotators for a G of 0.8 (optimistic)"), optimistic),
    }


def measure_label(name: str) -> str:
    """Also for the measures that only stand in tables."""
    in_tables = {
        "cohen_kappa": _("Cohen’s kappa"),
        "cohen_kappa_weighted": _("Cohen’s kappa (quadratic weights)"),
        "cohen_kappa_pooled": _("Cohen’s kappa (pooled over options)"),
        "span_f1_pooled": _("Character F1 (pooled)"),
    }
    return in_tables.get(name) or _measures()[name].label


def method_name(method: str) -> str:
    return {
        "majority": _("Majority vote"),
        "dawid-skene": "Dawid-Skene",
        "mace": "MACE",
        "union": _("Union"),
        "intersection": _("Intersection"),
        "mean": _("Mean"),
        "decision": _("Decided in review"),
    }[method]


def describe(name: str, estimate: "Estimate", unit: str) -> dict[str, str | None]:
    of_systems = _system_measures().get(name)
    measure = of_systems or _measures()[name]
    described: dict[str, str | None] = {
        "label": measure.label,
        "short_label": measure.short_label or measure.label,
        "about": "systems" if of_systems else "agreement",
        "unit": _("answers") if of_systems else _("characters") if name == "char_alpha" else unit,
        "band": None,
        "tone": None,
        "meaning": estimate.why_undefined,
    }
    if estimate.value is None:
        return described
    sentences = [measure.sentence % {"percent": f"{round(estimate.value, 2):.0%}"}]
    if measure.scale:
        scale = measure.scale()
        described["band"] = scale.band(estimate.value)
        height = scale.bands.index(scale.band(estimate.value)) / (len(scale.bands) - 1)
        described["tone"] = "good" if height > 0.62 else "bad" if height < 0.3 else None
        sentences.append(scale.sentence % described)
        if estimate.ci95 and (low := scale.band(estimate.ci95[0])) != (high := scale.band(estimate.ci95[1])):
            sentences.append(_("The interval allows anything from %(low)s to %(high)s.") % {"low": low, "high": high})
    if estimate.used < FEW_UNITS:
        sentences.append(_("With so little data, take this as a rough guide only."))
    return described | {"meaning": " ".join(sentences)}
