"""The links that a crowd or volunteers come by, and their settings."""

import re
from collections.abc import Mapping
from typing import Any, Literal, Self
from urllib.parse import quote as quote_in_url

from django import conf
from django.urls import reverse
from django.utils.translation import gettext as _
from pydantic import Field, ValidationError, model_validator

from annotation.errors import InputError
from annotation.models import Entrance, Member, Study
from annotation.models.shared_task import join_secret
from annotation.models.study import locked_study, random_id
from annotation.questions.base import Settings
from annotation.questions.study_file import with_changes
from annotation.site.address import base_url
from annotation.work.studies import update_study

ROUTES = [Member.Route.CROWD.value, Member.Route.VOLUNTEER.value]
OUTCOMES = ("completed", "no_consent", "screened_out", "failed_checks")
PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete?cc={code}"
PARAMETER, CODE = r"^[\w.-]{1,50}$", r"^[\w-]{1,50}$"


class CrowdSettings(Settings):
    platform: Literal["prolific", "other"] = "prolific"
    completed: str = Field(pattern=CODE)
    no_consent: str = Field(pattern=CODE)
    screened_out: str = Field(pattern=CODE)
    failed_checks: str = Field(pattern=CODE)
    prolific_study: str = Field(default="", pattern=r"^\w{0,100}$")
    verify: bool = False
    participant_parameter: str = Field(default="worker", pattern=PARAMETER)
    session_parameter: str = Field(default="session", pattern=PARAMETER)
    completion_address: str = Field(default="", max_length=2000)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({getattr(self, outcome) for outcome in OUTCOMES}) < len(OUTCOMES):
            raise ValueError(_("Each outcome needs a code of its own."))
        if not re.fullmatch(r"(https?://\S+)?", self.completion_address):
            raise ValueError(_("The address to go to at the end must start with https://."))
        return self

    @property
    def parameters(self) -> tuple[str, str]:
        """Those in the link that hold the participant's id and the session's."""
        is_prolific = self.platform == "prolific"
        return ("PROLIFIC_PID", "SESSION_ID") if is_prolific else (self.participant_parameter, self.session_parameter)

    def ending(self, standing: str) -> tuple[str, str]:
        """The code for an outcome, and the address that hands it in, if there is one."""
        code = getattr(self, standing if standing in OUTCOMES else "no_consent")
        address = PROLIFIC_COMPLETION if self.platform == "prolific" else self.completion_address
        return code, address.replace("{code}", quote_in_url(code))


class VolunteerSettings(Settings):
    reveal: bool = False
    scoreboard: bool = True


def entrance_of(study: Study, route: str) -> Entrance:
    """Closed, until an owner opens it."""
    if found := study.entrance_set.filter(route=route).first():
        return found
    codes = {outcome: random_id()[:8].upper() for outcome in OUTCOMES}
    with locked_study(study.pk):
        defaults = {"settings": codes if route == Member.Route.CROWD else {}}
        return study.entrance_set.get_or_create(route=route, defaults=defaults)[0]


def settings_of(entrance: Entrance) -> Any:
    return (CrowdSettings if entrance.route == Member.Route.CROWD else VolunteerSettings)(**entrance.settings)


def change_entrance(
    study: Study,
    route: str,
    *,
    is_open: bool | None = None,
    replace_link: bool = False,
    quota: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Entrance:
    with locked_study(study.pk) as study:
        if quota is not None:
            rules = study.definition.participation.model_dump() | {"quota": quota}
            study = update_study(study, with_changes(study.definition, participation=rules))
        entrance = entrance_of(study, route)
        entrance.settings |= settings or {}
        entrance.is_open = entrance.is_open if is_open is None else is_open
        entrance.secret = join_secret() if replace_link else entrance.secret
        try:
            entrance.settings = settings_of(entrance).model_dump()
        except ValidationError as error:
            [problem, *_more] = error.errors()
            message = problem["msg"].removeprefix("Value error, ")
            raise InputError(": ".join([*map(str, problem["loc"]), message])) from None
        if entrance.settings.get("verify") and not (
            conf.settings.PROLIFIC_TOKEN and entrance.settings["prolific_study"]
        ):
            raise InputError(
                _(
                    "To confirm participants, give the Prolific study’s id, and set GOLDPANEL_PROLIFIC_TOKEN on the "
                    "server."
                )
            )
        if entrance.is_open and route == Member.Route.CROWD and not study.definition.participation.quota:
            raise InputError(_("A paid crowd needs a quota: the number of items that each person is paid for."))
        entrance.save()
    return entrance


def link_of(entrance: Entrance) -> str:
    link = base_url() + reverse("enter", args=[entrance.secret])
    if entrance.route != Member.Route.CROWD:
        return link
    if (crowd := settings_of(entrance)).platform == "prolific":
        return link + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"))
    return link + "?{}=ID&{}=SESSION".format(*crowd.parameters)
