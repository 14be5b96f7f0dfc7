"""What choices and rankings share: majority vote and chance-corrected agreement."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar

from annotation.i18n import gettext as _
from annotation.questions.base import Findings
from annotation.questions.types.options import WithOptions

if TYPE_CHECKING:
    import pandas as pd

    from annotation.stats.estimate import Estimate


def nominal_measures(answers: "pd.DataFrame", keys: Sequence[str]) -> "dict[str, Estimate]":
    from annotation.stats.alpha import alpha
    from annotation.stats.kappa import kappa_family
    from annotation.stats.tally import Tally

    tally = Tally.of(answers["unit"], keys, answers["item"])
    return kappa_family(tally) | {"alpha_nominal": alpha(tally, "nominal")["nominal"]}


class Categorical(WithOptions):
    gold_suffixes: ClassVar[tuple[str, ...]] = ("tie", "votes", "soft")

    def labels(self) -> dict[str, str]:
        return self._labels

    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        return " / ".join(self._labels[key] for key in _winners(cells[2]))

    def gold_keys(self, values: Sequence[Any]) -> set[str]:
        return set(_winners(self._majority(values)[2]))

    def findings(self, answers: "pd.DataFrame") -> Findings:
        keys = [self.key_of(value) for value in answers["value"]]
        counts = Counter(keys)
        return Findings(
            measures=nominal_measures(answers, keys),
            headline=("fleiss_kappa", "alpha_nominal", "observed_agreement"),
            distribution_title=self._distribution_title(),
            distribution=self._counted(counts),
        )

    def _distribution_title(self) -> str:
        return _("Answers by label")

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
