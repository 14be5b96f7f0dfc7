"""What choices and rankings share: majority vote and chance-corrected agreement."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from annotation.i18n import gettext as _
from annotation.questions.base import Findings, Outcome, Texts
from annotation.questions.types.options import WithOptions

if TYPE_CHECKING:
    from annotation.questions.given import Given
    from annotation.stats.comparison import Comparison
    from annotation.stats.estimate import Estimate

DOMINANT_SHARE = 0.8


def nominal_measures(given: "Given", codes: Any) -> "dict[str, Estimate]":
    from annotation.stats.alpha import alpha
    from annotation.stats.kappa import kappa_family

    tally = given.tally(codes)
    return kappa_family(tally) | {"alpha_nominal": alpha(tally, "nominal")["nominal"]}


class Categorical(WithOptions):
    method: Literal["majority", "dawid-skene", "mace"] | None = None
    """By default the majority, and Dawid-Skene where the overlap is adaptive."""

    changeable = WithOptions.changeable | {"method"}
    gold_suffixes: ClassVar[tuple[str, ...]] = ("tie", "votes", "soft")
    models = ("dawid-skene", "mace")
    methods = ("majority", *models)

    def labels(self) -> dict[str, str]:
        return self._labels

    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        return " / ".join(self._pictured[key] for key in (_winners(cells[2]) if cells[0] is None else cells[:1]))

    def gold_keys(self, values: Sequence[Any]) -> set[str]:
        return set(_winners(self._majority(values)[2]))

    def confidence(self, cells: tuple[Any, ...]) -> float:
        return max(cells[3].values())

    def predicted_labels(self) -> Sequence[str]:
        return [*self._labels]

    @property
    def is_one_pick(self) -> bool:
        return self.per == "item" and getattr(self, "top", 1) == 1

    def true_value(self, cell: Any, texts: Texts) -> str:
        return self._clean_key(self.truth_key(cell) or cell)

    def truth_key(self, cell: Any) -> str | None:
        key = self._key_from_cell(cell[0] if isinstance(cell, list) and cell else cell)
        return key if isinstance(key, str) and key in self._labels else None

    def comparison(self, given: "Given") -> "Comparison":
        from annotation.stats.comparison import Labels

        return Labels.of(given.panel, self.key_places(given))

    def findings(self, given: "Given", comparison: Any) -> Findings:
        from annotation.stats.kappa import confusion, kappa_by_label

        chosen = self._chosen(given)
        headline, notes = ["fleiss_kappa", "alpha_nominal", "observed_agreement"], []
        if 1 > (share := chosen.sum(axis=0).max() / max(chosen.sum(), 1)) >= DOMINANT_SHARE:
            headline.insert(1, "gwet_ac1")
            note = _("One label makes up %(share)s of the answers. That pulls kappa down, so read AC1 beside it.")
            notes.append(note % {"share": f"{share:.0%}"})
        return Findings(
            measures=nominal_measures(given, comparison.code),
            headline=headline,
            notes=notes,
            by_label=("fleiss_kappa", kappa_by_label(given.panel, chosen)),
            confusion=confusion(given.panel, chosen),
        )

    def distribution(self, given: "Given") -> tuple[str, Sequence[tuple[str, int]]]:
        return _("Answers by label"), self._counted(given)

    def outcomes(self, given: "Given", comparison: Any) -> dict[str, Outcome]:
        import numpy as np

        places = {key: place for place, key in enumerate(self._labels)}
        pattern, counted = given.by_pattern(comparison.code, self._majority)
        majority = Outcome(
            np.array([places.get(cells[0], -1) for cells in counted], np.int64)[pattern],
            np.array([self.confidence(cells) for cells in counted])[pattern],
        )
        return {"majority": majority} | {model: self.fit(given, model) for model in self.models}

    def fit(self, given: "Given", model: str) -> Outcome:
        import numpy as np

        from annotation.stats.aggregation.dawid_skene import dawid_skene
        from annotation.stats.aggregation.mace import mace
        from annotation.stats.panel import compacted

        competence = np.full(given.panel.annotators, np.nan)
        if not len(given.code):
            return Outcome(given.code, np.zeros(0), competence)
        (people, annotator), (places, label) = compacted(given.panel.annotator), compacted(self.key_places(given))
        fitted = {"dawid-skene": dawid_skene, "mace": mace}[model](given.panel.unit, annotator, label)
        competence[people] = fitted.competence
        competence[np.isnan(given.panel.annotator_means(given.panel.others))] = np.nan  # it would be the prior alone
        return Outcome(np.append(places, -1)[fitted.label], fitted.confidence, competence)

    def _majority(self, values: Sequence[Any]) -> tuple[Any, ...]:
        return _count_votes(tuple(sorted(map(self.key_of, values))))


@lru_cache(maxsize=10_000)  # most items repeat a few patterns
def _count_votes(keys: tuple[str, ...]) -> tuple[Any, ...]:
    """The most chosen option (None for a tie), whether it is a tie, the votes, and their shares."""
    votes = dict(Counter(keys))
    winners = _winners(votes)
    return (
        winners[0] if len(winners) == 1 else None,
        len(winners) > 1,
        votes,
        {key: count / len(keys) for key, count in votes.items()},
    )


def _winners(votes: dict[str, int]) -> list[str]:
    most = max(votes.values())
    return [key for key, count in votes.items() if count == most]
