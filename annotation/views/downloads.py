from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from annotation.formats.writers import WRITERS
from annotation.models import Member, SavedReport
from annotation.questions.study_file import as_yaml
from annotation.reports.html import standalone_page
from annotation.views.access import render_in_study, study_page
from annotation.work.exports import EXPORTS, export
from annotation.work.progress import study_progress


@study_page("lead")
def export_page(request: HttpRequest, member: Member) -> HttpResponse:
    return render_in_study(request, member, "studies/export.html", {"progress": study_progress(member.study)})


@study_page("lead")
def download(request: HttpRequest, member: Member, what: str, file_format: str) -> HttpResponseBase:
    study = member.study
    response: HttpResponseBase
    if what in EXPORTS and file_format in WRITERS:
        response = StreamingHttpResponse(
            export(study, what, file_format), content_type=WRITERS[file_format].content_type
        )
    elif (what, file_format) == ("study", "yaml"):
        response = HttpResponse(as_yaml(study.definition), content_type="application/yaml; charset=utf-8")
    elif (what, file_format) == ("report", "html"):
        saved = get_object_or_404(SavedReport, study=study)
        response = HttpResponse(standalone_page(saved.report, saved.charts))
    else:
        raise Http404
    response["Content-Disposition"] = content_disposition_header(True, f"{study.slug}-{what}.{file_format}") or ""
    return response
