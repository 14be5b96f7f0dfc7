"""What choices and rankings share: options, majority vote and chance-corrected agreement."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from annotation.errors import InputError, quote, quote_all
from annotation.formats.cells import as_number
from annotation.i18n import gettext as _
from annotation.questions.base import Findings, Question, Settings

if TYPE_CHECKING:
    import pandas as pd

PAGE_KEYS = "bnx? "
"""Back, next, skip, guidelines and mark."""
DIGITS = "1234567890"
KEYBOARD_BLOCKS = "12345qwertasdfg67890yuiophjkl"
"""Rows of five, as the options are laid out."""


class Option(Settings):
    key: str = Field(min_length=1, max_length=200)
    label: str = ""
    emoji: str = ""
    hotkey: str = Field(default="", max_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_key_alone(cls, given: Any) -> Any:
        return {"key": given} if isinstance(given, str) else given

    @property
    def shown(self) -> str:
        return self.label or self.key


class Categorical(Question):
    options: list[Option] = Field(min_length=2, max_length=1000)

    changeable = Question.changeable | {"options"}

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        hotkeys = [option.hotkey.lower() for option in self.options if option.hotkey]
        if len(self._labels) < len(self.options) or len(set(hotkeys)) < len(hotkeys):
            raise ValueError(_("Two options have the same key or the same hotkey."))
        if set(hotkeys) & set(PAGE_KEYS):
            raise ValueError(_("The page itself uses the hotkeys b, n, x, ? and space."))
        return self

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {option.key: option.shown for option in self.options}

    @cached_property
    def _by_spelling(self) -> dict[Any, str | None]:
        """Other ways in which a file may name an option; None where one fits two options."""
        found: dict[Any, str | None] = {}
        for option in self.options:
            for spelling in {option.key.casefold(), option.label.casefold(), option.emoji, as_number(option.key)}:
                found[spelling] = None if spelling in found else option.key
        return found

    @cached_property
    def buttons(self) -> list[tuple[Option, str]]:
        """Each option with its hotkey, for as long as there are keys."""
        chosen = {option.hotkey.lower() for option in self.options}
        spare = (key for key in (DIGITS if len(self.options) <= 10 else KEYBOARD_BLOCKS) if key not in chosen)
        return [(option, option.hotkey.lower() or next(spare, "")) for option in self.options]

    @property
    def is_grid(self) -> bool:
        return all(option.emoji for option in self.options)

    def labels(self) -> dict[str, str]:
        return self._labels

    def meaning(self) -> Any:
        return super().meaning(), sorted(self._labels)

    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        return " / ".join(self._labels[key] for key in self._winners(cells[2]))

    def gold_keys(self, values: Sequence[Any]) -> set[str]:
        return set(self._winners(self._votes(values)))

    def findings(self, answers: "pd.DataFrame") -> Findings:
        from annotation.stats.alpha import alpha
        from annotation.stats.kappa import kappa_family
        from annotation.stats.tally import Tally

        keys = [self.key_of(value) for value in answers["value"]]
        tally = Tally.of(answers["unit"], keys, answers["item"])
        counts = Counter(keys)
        return Findings(
            measures=kappa_family(tally) | {"alpha_nominal": alpha(tally, "nominal")["nominal"]},
            headline=("fleiss_kappa", "alpha_nominal", "observed_agreement"),
            distribution_title=self._distribution_title(),
            distribution=[(f"{option.shown} {option.emoji}".strip(), counts[option.key]) for option in self.options],
        )

    def _distribution_title(self) -> str:
        return _("Answers by label")

    def _clean_key(self, key: Any) -> str:
        if not isinstance(key, str) or key not in self._labels:
            raise InputError(
                _("%(value)s is not an option. The options are %(valid)s.")
                % {"value": quote(key), "valid": quote_all(self._labels)}
            )
        return key

    def _key_from_cell(self, cell: Any) -> Any:
        if isinstance(cell, list | dict):
            return cell
        spelling = str(cell).strip()
        if spelling in self._labels:
            return spelling
        return self._by_spelling.get(spelling.casefold()) or self._by_spelling.get(as_number(spelling)) or cell

    def _votes(self, values: Sequence[Any]) -> dict[str, int]:
        votes: dict[str, int] = {}
        for key in sorted(map(self.key_of, values)):
            votes[key] = votes.get(key, 0) + 1
        return votes

    @staticmethod
    def _winners(votes: dict[str, int]) -> list[str]:
        most = max(votes.values())
        return [key for key, count in votes.items() if count == most]

    def _majority(self, values: Sequence[Any]) -> tuple[str | None, bool, dict[str, int]]:
        """The most chosen option (None for a tie), whether it is a tie, and the votes."""
        votes = self._votes(values)
        winners = self._winners(votes)
        return winners[0] if len(winners) == 1 else None, len(winners) > 1, votes
