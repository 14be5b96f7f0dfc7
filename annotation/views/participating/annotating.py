from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation.models import Member
from annotation.questions.definition import Definition
from annotation.views.access import render_in_study, study_page
from annotation.work.recruiting import way_in


@ensure_csrf_cookie
@study_page("annotate")
def annotate(request: HttpRequest, member: Member) -> HttpResponse:
    """The frame and the questions. Items arrive through the API, as JSON, which keeps their text exact."""
    study = member.study
    # Anyone who has had an item gets the page, which sends what it still holds and then leads them on.
    step = way_in.step_of(study, member, on_page=True)
    if step == "warning" or (step and not member.assignment_set.exists()):
        return redirect("way-in", study.slug)
    context, care = form_context(member.asked_in(study)), study.definition.participation
    context["config"] |= {
        "studyUrl": reverse("api-next", args=[study.slug]).removesuffix("next/"),
        "assignmentsUrl": reverse("api-submit", args=[0]).removesuffix("0/"),
        "storagePrefix": f"goldpanel:{study.uid}:{member.pk}",
        "wayInUrl": reverse("way-in", args=[study.slug]),
        "blur": care.blur,
        "breakMinutes": care.break_minutes,
        "isFinal": member.is_volunteer,
        "isOnePick": [each.is_one_pick for each in member.asked_in(study).questions] == [True],
        "answered": member.answered,
        "guidelines": study.guidelines_version,
    }
    return render_in_study(request, member, "annotate/page.html", context)


def form_context(definition: Definition) -> dict[str, Any]:
    """What `annotate/questions.html` and its script need."""
    questions = [each.model_dump(include={"name", "type", "per", "required", "when"}) for each in definition.questions]
    return {
        "config": {"show": definition.show, "questions": questions},
        "definition": definition,
        "types": sorted({question.type for question in definition.questions}),
    }
