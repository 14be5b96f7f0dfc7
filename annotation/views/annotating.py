from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation.models import Member
from annotation.views.access import render_in_study, study_page


@ensure_csrf_cookie
@study_page("annotate")
def annotate(request: HttpRequest, member: Member) -> HttpResponse:
    """The frame and the questions. Items arrive through the API, as JSON, which keeps their text exact."""
    study = member.study
    definition = study.definition
    config = {
        "studyUrl": reverse("api-next", args=[study.slug]).removesuffix("next/"),
        "assignmentsUrl": reverse("api-submit", args=[0]).removesuffix("0/"),
        "storagePrefix": f"goldpanel:{study.uid}:{member.pk}",
        "answered": member.answered,
        "show": definition.show,
        "questions": [
            question.model_dump(include={"name", "type", "per", "required", "when"})
            for question in definition.questions
        ],
    }
    context = {
        "config": config,
        "definition": definition,
        "types": sorted({question.type for question in definition.questions}),
    }
    return render_in_study(request, member, "annotate/page.html", context)
