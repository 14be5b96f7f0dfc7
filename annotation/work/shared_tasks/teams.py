"""Teams. Each has one key, which signs its members in to its page and is its API token."""

import secrets

from django.utils.translation import gettext as _

from annotation.errors import InputError, quote, quote_all
from annotation.formats.cells import as_name, same_name
from annotation.models import Event, Member, Release, Team
from annotation.models.people import digest
from annotation.models.study import locked_study
from annotation.work import audit

MOST_TEAMS, LONGEST_NAME = 1000, 60


def add_team(release: Release, name: str) -> tuple[Team, str]:
    """The team and its key, which cannot be shown again."""
    name, key = as_name(name, _("name")), _new_key()
    if len(name) > LONGEST_NAME:
        raise InputError(_("A team’s name can have up to %(limit)d characters.") % {"limit": LONGEST_NAME})
    if same_name(name) == same_name(_("Baseline")):
        raise InputError(_("That name is kept for the organizers’ baselines."))
    with locked_study(release.study_id):
        taken = _by_name(release)
        if same_name(name) in taken:
            raise InputError(
                _("There is already a team %(name)s. If it is yours, use its key.") % {"name": quote(name)}
            )
        if len(taken) >= MOST_TEAMS:
            raise InputError(_("This task has reached its limit of %(limit)s teams.") % {"limit": f"{MOST_TEAMS:,}"})
        return release.team_set.create(name=name, digest=digest(key)), key


def replace_key(team: Team) -> str:
    """Signs out whoever used the earlier one."""
    Team.objects.filter(pk=team.pk).update(digest=digest(key := _new_key()))
    return key


def remove_team(team: Team, *, by: Member) -> None:
    """With its runs."""
    with locked_study(team.release.study_id):
        team.release.mark_changed()
        audit.record(team.release.study, by, Event.Action.DELETED, f"team {team.name}, of {team.release.name}")
        team.delete()


def team_with_key(key: str) -> Team | None:
    return Team.objects.select_related("release__study").filter(digest=digest(key.strip())).first()


def find_team(release: Release, name: str) -> Team:
    if team := _by_name(release).get(same_name(name)):
        return team
    message = _("There is no team %(name)s, so register it first. The teams are: %(valid)s.")
    raise InputError(message % {"name": quote(name), "valid": quote_all(team.name for team in release.team_set.all())})


def _by_name(release: Release) -> dict[str, Team]:
    return {same_name(team.name): team for team in release.team_set.all()}


def _new_key() -> str:
    return "team-" + secrets.token_urlsafe(24)
