from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.errors import InputError
from annotation.formats.writers import WRITERS
from annotation.models import Member
from annotation.site.responses import attachment
from annotation.views.access import render_in_study, study_page
from annotation.views.errors import problem
from annotation.work.leading.progress import study_progress
from annotation.work.results import downloads
from annotation.work.results.exports import LAYOUTS


@study_page("lead")
def export_page(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if (what := request.GET.get("what")) in LAYOUTS and (file_format := request.GET.get("format")) in WRITERS:
        return redirect(reverse("download", args=[study.slug, what, file_format], query=request.GET))
    context = {
        "progress": study_progress(study),
        "writers": WRITERS,
        "marks_text": any(question.marks_text for question in study.definition.questions),
    }
    return render_in_study(request, member, "studies/export.html", context)


@study_page("lead")
def download(request: HttpRequest, member: Member, what: str, file_format: str) -> HttpResponseBase:
    spans, real_names = request.GET.get("spans") or None, request.GET.get("real_names") in ("on", "true", "1")
    try:
        file = downloads.download(member, what, file_format, spans=spans, real_names=real_names)
    except InputError as error:
        return problem(request, 400, _("This cannot be exported"), str(error))
    return attachment(file.name, file.content_type, file.chunks)
