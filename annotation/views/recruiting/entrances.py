"""The links for a paid crowd and for volunteers."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.errors import InputError
from annotation.models import Member
from annotation.site.address import is_local
from annotation.views.access import render_in_study, showing_errors, study_page
from annotation.work.recruiting import entrances, panels


class CrowdForm(forms.Form):
    platform = forms.ChoiceField(
        label=gettext_lazy("Platform"), choices=[("prolific", "Prolific"), ("other", gettext_lazy("Another platform"))]
    )
    quota = forms.IntegerField(
        label=gettext_lazy("Items per person"), min_value=1, help_text=gettext_lazy("Checks come on top of these.")
    )
    completed = forms.CharField(label=gettext_lazy("Code for completing"))
    no_consent = forms.CharField(label=gettext_lazy("Code for no consent"))
    screened_out = forms.CharField(label=gettext_lazy("Code for a failed test"))
    failed_checks = forms.CharField(label=gettext_lazy("Code for failed checks"))
    prolific_study = forms.CharField(
        label=gettext_lazy("Prolific’s study id"),
        required=False,
        help_text=gettext_lazy("Optional. Links from any other study are refused."),
    )
    verify = forms.BooleanField(label=gettext_lazy("Confirm each participant with Prolific"), required=False)
    participant_parameter = forms.CharField(label=gettext_lazy("Parameter with the worker’s id"))
    session_parameter = forms.CharField(label=gettext_lazy("Parameter with the session’s id"))
    completion_address = forms.CharField(
        label=gettext_lazy("Where to send them at the end"),
        required=False,
        help_text=gettext_lazy("Optional, with {code} for their code. They are shown the code in any case."),
    )
    is_open = forms.BooleanField(label=gettext_lazy("Take new workers"), required=False)


class VolunteerForm(forms.Form):
    is_open = forms.BooleanField(label=gettext_lazy("Anyone with the link can take part"), required=False)
    reveal = forms.BooleanField(
        label=gettext_lazy("Show the true answer after each guess, and count streaks"),
        required=False,
        help_text=gettext_lazy(
            "It needs a hidden column “truth”, and makes that public. Leave it off while a shared task keeps these "
            "labels secret."
        ),
    )
    scoreboard = forms.BooleanField(label=gettext_lazy("With that, show a scoreboard of nicknames"), required=False)


@study_page("manage")
def entrance_page(request: HttpRequest, member: Member, route: str) -> HttpResponse:
    study = member.study
    entrance = entrances.entrance_of(study, route)
    if request.method == "POST" and request.POST.keys() & {"replace_link", "leave_out", "count_again"}:
        with showing_errors(request):
            messages.success(request, _act(request, member, route))
        return redirect(request.path)
    initial: dict[str, Any] = entrances.settings_of(entrance).model_dump()
    initial |= {"is_open": entrance.is_open, "quota": study.definition.participation.quota or None}
    form = (CrowdForm if route == Member.Route.CROWD else VolunteerForm)(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            given = dict(form.cleaned_data)
            entrances.change_entrance(
                study, route, is_open=given.pop("is_open"), quota=given.pop("quota", None), settings=given
            )
            messages.success(request, _("Saved."))
            return redirect(request.path)
        except InputError as error:
            form.add_error(None, str(error))
    link, people = entrances.link_of(entrance), study.member_set.filter(route=route)
    context = {
        "form": form,
        "route": route,
        "entrance": entrance,
        "link": link,
        "is_local": is_local(link),
        "can_verify": bool(settings.PROLIFIC_TOKEN),
        "arrived": people.count(),
        "left_out": people.filter(excluded=True, exclusion_reason=panels.REASON).count(),
    }
    return render_in_study(request, member, f"recruiting/{route}.html", context)


def _act(request: HttpRequest, member: Member, route: str) -> str:
    if "replace_link" in request.POST:
        entrances.change_entrance(member.study, route, replace_link=True)
        return _("The earlier link no longer works. Those who came by it keep their place.")
    if "leave_out" in request.POST:
        return _("Answers that no longer count: %(count)d. The link is closed.") % {
            "count": panels.leave_out(member.study, route, by=member)
        }
    return _("Answers that count again: %(count)d.") % {"count": panels.count_again(member.study, route, by=member)}
