"""The rules of a shared task: its window, its limit of runs, and who sees the scores."""

import time
from collections.abc import Sequence
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.errors import InputError, quote
from annotation.models import Event, Member, Release, Study
from annotation.models.shared_task import join_secret
from annotation.models.study import locked_study
from annotation.site.address import base_url
from annotation.work import audit
from annotation.work.shared_tasks.frozen import targets_of
from annotation.work.shared_tasks.panels import matching_questions

MOST_RUNS = 100


def change_rules(release: Release, *, panel_studies: Sequence[Study] | None = None, **changes: Any) -> Release:
    """Runs keep the standing that they had when they came in."""
    for study in panel_studies or ():
        if not any(matching_questions(study, targets_of(release, task)) for task in release.tasks):
            message = _("The study %(name)s does not ask this release’s questions, with the same labels.")
            raise InputError(message % {"name": quote(study.title)})
    with locked_study(release.study_id):
        release.refresh_from_db()
        for name, value in changes.items():
            setattr(release, name, value)
        if release.published and not release.has_closed:
            if "closes_at" in changes and not changes.get("published"):
                raise InputError(_("The scores are published, so the window cannot be open. Hide them first."))
            # Whoever has seen the scores can tune a run to them.
            release.closes_at = time.time()
            release.opens_at = release.opens_at and min(release.opens_at, release.closes_at)
        if release.opens_at and release.closes_at and release.closes_at < release.opens_at:
            raise InputError(_("The window would close before it opens."))
        if not 1 <= release.max_runs <= MOST_RUNS:
            raise InputError(_("A team can be allowed from 1 to %(limit)d runs.") % {"limit": MOST_RUNS})
        release.save()
        if panel_studies is not None:
            release.panel_studies.set([study for study in panel_studies if study.pk != release.study_id])
            release.mark_changed()
    release.refresh_from_db()
    return release


def replace_link(release: Release) -> Release:
    return change_rules(release, join_secret=join_secret())


def join_link(release: Release) -> str:
    return base_url() + reverse("join-task", args=[release.join_secret])


def page_link(release: Release) -> str:
    return base_url() + reverse("task", args=[release.uid])


def delete_release(release: Release, *, by: Member) -> None:
    with locked_study(release.study_id):
        if release.team_set.exists():
            raise InputError(_("Teams have joined this release. Remove them first."))
        audit.record(release.study, by, Event.Action.DELETED, f"release {release.name}")
        release.delete()
