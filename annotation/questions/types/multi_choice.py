from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from annotation.errors import InputError, quote_all
from annotation.i18n import gettext as _
from annotation.questions.base import Findings, Texts
from annotation.questions.types.categorical import nominal_measures
from annotation.questions.types.options import WithOptions

if TYPE_CHECKING:
    import pandas as pd


class MultiChoice(WithOptions):
    """Any number of options. The value is a sorted list of keys."""

    gold_suffixes = ("tie", "votes", "soft")

    def nothing(self) -> list[str]:
        return []

    def clean(self, value: Any, texts: Texts) -> list[str]:
        if not isinstance(value, list) or len({self._clean_key(key) for key in value}) < len(value):
            raise InputError(
                _("Give a list of different options out of %(valid)s.") % {"valid": quote_all(self._labels)}
            )
        return sorted(value)

    def from_cell(self, cell: Any, texts: Texts) -> Any:
        return self._keys_from_cell(cell)

    def gold(self, values: Sequence[list[str]], texts: Texts) -> tuple[Any, ...]:
        """The options that more than half chose. One that exactly half chose is a tie."""
        votes = dict(sorted(Counter(key for value in values for key in value).items()))
        tied = any(2 * count == len(values) for count in votes.values())
        chosen = None if tied else [key for key, count in votes.items() if 2 * count > len(values)]
        return chosen, tied, votes, {key: count / len(values) for key, count in votes.items()}

    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        return ", ".join(self._labels[key] for key, share in (cells[3] or {}).items() if share >= 0.5)

    def findings(self, answers: "pd.DataFrame") -> Findings:
        return Findings(
            measures=nominal_measures(answers, [repr(value) for value in answers["value"]]),
            headline=("fleiss_kappa", "alpha_nominal", "observed_agreement"),
            distribution_title=_("Times chosen"),
            distribution=self._counted(Counter(key for value in answers["value"] for key in value)),
            notes=[_("Two answers agree only if they choose exactly the same options.")],
        )
