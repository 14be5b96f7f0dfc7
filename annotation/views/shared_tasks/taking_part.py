"""The pages of teams and of the public. They need no account, and nothing on them leads to test gold."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from annotation.competition.scoring.tasks import TASKS
from annotation.errors import InputError
from annotation.models import Release, Team
from annotation.site.address import base_url
from annotation.site.middleware import accepts_upload
from annotation.site.responses import attachment
from annotation.views.access import View, showing_errors
from annotation.views.shared_tasks.boards import board_context, board_download, run_context, task_context, task_in
from annotation.work.shared_tasks import frozen, runs, teams


def task_page(view: View) -> View:
    """The view gets the release, and the visitor's team or None, in place of the release's id."""

    @login_not_required
    @wraps(view)
    def found(request: HttpRequest, uid: str, **arguments: Any) -> HttpResponseBase:
        release = get_object_or_404(Release.objects.exclude(name=None), uid=uid)
        team = release.team_set.filter(digest=request.session.get(f"team:{uid}", "")).first()
        try:
            return view(request, release, team, **arguments)
        except ObjectDoesNotExist:
            raise Http404 from None

    return found


def _sees_scores(release: Release, team: Team | None) -> bool:
    return release.published and (release.public or team is not None)


def _sign_in(request: HttpRequest, team: Team) -> HttpResponse:
    request.session.cycle_key()
    request.session[f"team:{team.release.uid}"] = team.digest
    return redirect("task", team.release.uid)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    release = get_object_or_404(Release.objects.exclude(name=None), join_secret=secret)
    if release.team_set.filter(digest=request.session.get(f"team:{release.uid}", "")).exists():
        return redirect("task", release.uid)
    if request.method == "POST":
        with showing_errors(request):
            team, request.session[f"new-key:{release.uid}"] = teams.add_team(release, request.POST.get("name", ""))
            return _sign_in(request, team)
    return render(request, "tasks/join.html", {"release": release, "name": request.POST.get("name", "")})


@accepts_upload(runs.LARGEST_RUN)
@task_page
def task(request: HttpRequest, release: Release, team: Team | None) -> HttpResponse:
    name, refusal = task_in(request, release), None
    if request.method == "POST":
        try:
            return _act(request, release, team, name)
        except InputError as error:
            refusal = str(error)
    context = task_context(request, release) | {
        "team": team,
        "refusal": refusal,
        "sees_scores": _sees_scores(release, team),
    }
    if context["sees_scores"]:
        context |= board_context(request, release, with_answers=False)
    if team:
        own = [*runs.runs_of(team).filter(task=name)]
        context |= {
            "runs": own,
            "runs_left": max(release.max_runs - sum(run.late == release.has_closed for run in own), 0),
            "run_help": TASKS[name].run_help(frozen.targets_of(release, name)),
            "sizes": frozen.table_of(release).sizes,
            "new_key": request.session.pop(f"new-key:{release.uid}", None),
            "base_url": base_url(),
        }
    return render(request, "tasks/task.html", context, status=400 if refusal else 200)


def _act(request: HttpRequest, release: Release, team: Team | None, task: str) -> HttpResponse:
    if "key" in request.POST:
        if (found := teams.team_with_key(request.POST["key"])) is None or found.release_id != release.pk:
            raise InputError(_("That is not the key of a team in this task. The organizers can give you a new one."))
        return _sign_in(request, found)
    if team is None:
        raise InputError(_("Give your team’s key first."))
    if "leave" in request.POST:
        del request.session[f"team:{release.uid}"]
    elif "withdraw" in request.POST:
        for run in runs.runs_of(team):
            if str(run.pk) == request.POST["withdraw"]:
                runs.withdraw(run)
    elif file := request.FILES.get("file"):
        receipts = runs.submit_upload(team, task, file.name or "run", file.chunks())
        messages.success(request, " ".join(map(str, receipts)))
    else:
        raise InputError(_("Choose a file."))
    return redirect(request.get_full_path())


@task_page
def data(request: HttpRequest, release: Release, team: Team | None) -> HttpResponseBase:
    if team is None:
        raise Http404
    return attachment(f"{release.study.slug}-{release.name}.zip", "application/zip", frozen.teams_zip(release))


@task_page
def board_file(request: HttpRequest, release: Release, team: Team | None, board: str, suffix: str) -> HttpResponseBase:
    if not _sees_scores(release, team):
        raise Http404
    return board_download(request, release, board, suffix)


@task_page
def run(request: HttpRequest, release: Release, team: Team | None, run_id: int) -> HttpResponse:
    if not (team and release.published and team.run_set.filter(pk=run_id).exists()):
        raise Http404
    context = run_context(request, release, run_id)
    return context if isinstance(context, HttpResponse) else render(request, "tasks/run.html", context)
