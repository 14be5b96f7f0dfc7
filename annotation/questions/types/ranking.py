from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from annotation.errors import InputError, quote_all
from annotation.i18n import gettext as _
from annotation.questions.base import Texts
from annotation.questions.types.categorical import Categorical


class Ranking(Categorical):
    """The best `top` options in order. The value is a list of keys; gold and agreement go by the first."""

    top: int = Field(default=3, ge=1)

    gold_suffixes = (*Categorical.gold_suffixes, "borda", "points")

    @model_validator(mode="after")
    def _check_top(self) -> Self:
        if self.top > len(self.options):
            raise ValueError(_("“top” is larger than the number of options."))
        return self

    def clean(self, value: Any, texts: Texts) -> list[str]:
        keys = [self._clean_key(key) for key in value] if isinstance(value, list) else []
        if not len(keys) == len(set(keys)) == self.top:
            raise InputError(
                _("Give a list of exactly %(top)d different options out of %(valid)s.")
                % {"top": self.top, "valid": quote_all(self.labels())}
            )
        return keys

    def from_cell(self, cell: Any, texts: Texts) -> Any:
        return self._keys_from_cell(cell)

    def key_of(self, value: list[str]) -> str:
        return value[0]

    def gold(self, values: Sequence[list[str]], texts: Texts) -> tuple[Any, ...]:
        points: Counter[str] = Counter()
        for ranking in values:
            for place, key in enumerate(ranking):
                points[key] += self.top - place
        order = sorted(points, key=lambda key: (-points[key], key))
        # The points go with the Borda order, so that a tie in it stays visible.
        return *self._majority(values), order, {key: points[key] for key in order}

    def _distribution_title(self) -> str:
        return _("First choices")
