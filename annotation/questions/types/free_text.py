from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from annotation.errors import InputError
from annotation.i18n import gettext as _
from annotation.questions.base import Findings, Question, Texts
from annotation.questions.types.categorical import nominal_measures

if TYPE_CHECKING:
    import pandas as pd

LONGEST = 100_000
COMMONEST_SHOWN = 10


class FreeText(Question):
    """Whatever the annotator types, kept exactly."""

    gold_suffixes = ("all",)

    def clean(self, value: Any, texts: Texts) -> str:
        if not isinstance(value, str) or not value.strip() or len(value) > LONGEST:
            raise InputError(_("Give a text of at most %(limit)s characters.") % {"limit": f"{LONGEST:,}"})
        return value

    def from_cell(self, cell: Any, texts: Texts) -> Any:
        return cell if isinstance(cell, list | dict) else str(cell)

    def gold(self, values: Sequence[str], texts: Texts) -> tuple[Any, ...]:
        [(commonest, most), *others] = Counter(values).most_common(2)
        return None if others and others[0][1] == most else commonest, sorted(values)

    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        return cells[0] or " / ".join(dict.fromkeys(cells[1]))

    def findings(self, answers: "pd.DataFrame") -> Findings:
        texts = answers["value"].tolist()
        # Chance agreement on free text is next to nothing, and a tally of every distinct text would be huge.
        place_in_unit = answers.groupby("unit")["value"].transform(lambda values: values.factorize()[0])
        return Findings(
            measures={"observed_agreement": nominal_measures(answers, place_in_unit)["observed_agreement"]},
            headline=("observed_agreement",),
            distribution_title=_("Commonest answers"),
            distribution=Counter(texts).most_common(COMMONEST_SHOWN),
            notes=[_("Two answers agree only if they are the same to the letter.")],
        )
