"""The options of a load that builds a corpus. Commands, the API and the page share their names and their checks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, Self

from annotation.errors import InputError, quote
from annotation.formats.cells import is_blank
from annotation.i18n import gettext as _

MOST_KEYWORDS, LONGEST_KEYWORD = 1000, 200
MOST_EMOJI = 5000
OF_THE_STUDY = "study"
COUNT = re.compile(r"[0-9]{1,15}|[0-9]{1,3}(,[0-9]{3}){1,4}")
PERCENTAGE = re.compile(r"([0-9]{1,3}(?:[.,][0-9]{1,9})?)\s*%")


class RecipeError(InputError):
    """The file can be read, but the options cannot be met."""


@dataclass(frozen=True)
class Recipe:
    keywords: tuple[str, ...] = ()
    drop_duplicates: bool = False
    mask: bool = False
    emoji: str = ""
    """How many of the most frequent to keep, or `study` for those of the study's options."""
    keep_skin_tones: bool = False
    sample: str = ""
    """A count, or a percentage such as `5%`."""
    sample_by: str = ""
    balanced: bool = False
    seed: int = 0

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From options as people type them. Other entries are ignored."""
        typed = {name: "" if is_blank(given.get(name)) else str(given[name]).strip() for name in OPTIONS}
        listed = given.get("keywords") or ""
        words = re.split(r"[,\r\n]", listed if isinstance(listed, str) else ",".join(listed))
        if not COUNT.fullmatch(seed := typed["seed"] or "0"):
            raise RecipeError(_("The seed must be a whole number of up to 15 digits."))
        return cls(
            keywords=tuple(word.strip() for word in words if word.strip()),
            emoji=typed["emoji"].lower(),
            sample=typed["sample"],
            sample_by=typed["sample_by"],
            seed=_whole(seed),
            **{name: bool(given.get(name)) for name in ("drop_duplicates", "mask", "keep_skin_tones", "balanced")},
        )

    def __post_init__(self) -> None:
        if len(self.keywords) > MOST_KEYWORDS or any(len(word) > LONGEST_KEYWORD for word in self.keywords):
            message = _("Give at most %(count)s keywords of up to %(length)d characters, with commas between them.")
            raise RecipeError(message % {"count": f"{MOST_KEYWORDS:,}", "length": LONGEST_KEYWORD})
        if bad := [word for word in self.keywords if "*" in word.strip("*") or not word.strip("* ")]:
            raise RecipeError(_("In the keyword %(word)s, * can only start or end a word.") % {"word": quote(bad[0])})
        if self.emoji not in ("", OF_THE_STUDY) and not 0 < self.most_frequent <= MOST_EMOJI:
            message = _("For the emoji, give a number from 1 to %(limit)s, or “study”.")
            raise RecipeError(message % {"limit": f"{MOST_EMOJI:,}"})
        if self.sample and not (_whole(self.sample) or 0 < self._share <= 1):
            message = _("%(value)s is not a sample size. Give a count such as 1005, or a percentage such as 5%%.")
            raise RecipeError(message % {"value": quote(self.sample)})
        if (self.sample_by or self.balanced) and not self.sample:
            raise RecipeError(_("Give the size of the sample."))
        if self.balanced and not self.sample_by:
            raise RecipeError(_("A balanced sample needs a field to sample by, such as “truth”."))
        if self.keep_skin_tones and not self.emoji:
            raise RecipeError(_("To keep skin tones apart, also say which emoji to keep."))

    def __bool__(self) -> bool:
        return self.reads_texts or bool(self.sample)

    @property
    def reads_texts(self) -> bool:
        return bool(self.keywords or self.drop_duplicates or self.mask or self.emoji)

    @property
    def most_frequent(self) -> int:
        return _whole(self.emoji)

    def sample_size(self, available: int) -> int:
        """A percentage is rounded to the nearest item, and gives at least one."""
        return _whole(self.sample) or max(1, int(self._share * available + Fraction(1, 2)))

    @property
    def _share(self) -> Fraction:
        found = PERCENTAGE.fullmatch(self.sample)
        return Fraction(found[1].replace(",", ".") if found else 0) / 100


OPTIONS = tuple(option.name for option in fields(Recipe))


def _whole(text: str) -> int:
    """Zero where the text is not a count."""
    return int(text.replace(",", "")) if COUNT.fullmatch(text) else 0
