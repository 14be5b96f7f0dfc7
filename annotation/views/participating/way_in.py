"""One page for whichever step someone is at: the warning, consent, the questionnaire, or how their part ended."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.models import Member
from annotation.views.access import render_in_study, showing_errors, study_page
from annotation.work.recruiting import way_in
from annotation.work.recruiting.entrances import entrance_of, settings_of


@study_page("annotate")
def step(request: HttpRequest, member: Member) -> HttpResponse:
    study, given = member.study, request.POST
    rules, current = study.definition.participation, way_in.step_of(study, member, on_page=True)
    if current is None:
        return redirect("annotate", study.slug)
    if request.method != "POST":
        return render_in_study(request, member, f"participating/{current}.html", {"rules": rules} | ending(member))
    with showing_errors(request):
        if given.get("step") != current:
            pass  # a page left open in another tab
        elif current == "outcome":
            way_in.reconsider(member)
        elif "decline" in given:
            way_in.decline(member)
        elif current == "warning":
            way_in.accept_warning(member)
        elif current == "consent":
            way_in.give_consent(member, given.get("version", ""))
        else:
            way_in.answer_questionnaire(
                member, {name.removeprefix("about:"): reply for name, reply in given.dict().items()}
            )
    return redirect("way-in", study.slug)


def ending(member: Member) -> dict[str, Any]:
    """A crowd worker's code, once they have one."""
    if member.route != Member.Route.CROWD or member.standing == Member.Standing.ACTIVE:
        return {}
    code, address = settings_of(entrance_of(member.study, member.route)).ending(member.standing)
    return {"code": code, "address": address}
