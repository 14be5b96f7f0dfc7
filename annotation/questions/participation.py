"""What a study asks of its people before and while they work, and how it looks after them."""

import hashlib
from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from annotation.i18n import gettext as _
from annotation.questions.base import Keys, Settings


class AboutYou(Settings):
    prompt: str = Field(min_length=1, max_length=500)
    options: Keys = []
    """With none, the answer is typed."""


class Participation(Settings):
    content_warning: str = ""
    consent: str = ""
    """Markdown."""
    questionnaire: list[AboutYou] = Field(default=[], max_length=20)
    test_pass: float = Field(default=0.8, gt=0, le=1)
    check_every: int = Field(default=10, ge=1, le=10_000)
    check_pass: float = Field(default=0.7, ge=0, le=1)
    quota: int = Field(default=0, ge=0, le=10**9)
    daily_cap: int = Field(default=0, ge=0, le=10**9)
    break_minutes: float = Field(default=0, ge=0, le=24 * 60)
    blur: bool = False

    @model_validator(mode="after")
    def _check_prompts(self) -> Self:
        if len({each.prompt for each in self.questionnaire}) < len(self.questionnaire):
            raise ValueError(_("The questionnaire asks the same question twice."))
        return self

    @cached_property
    def consent_version(self) -> str:
        return hashlib.sha256(self.consent.strip().encode()).hexdigest()[:12]
