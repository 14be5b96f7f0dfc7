"""The lead's dashboard. It shows the last report at once, and swaps in a newer one when the worker has it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotation.models import Job, Member, SavedReport, Study
from annotation.reports.html import question_sections
from annotation.site.responses import picture
from annotation.views.access import render_in_study, study_page
from annotation.work import downloads, jobs
from annotation.work.progress import study_progress


@study_page("annotate")
def dashboard(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if not member.can_lead:
        return redirect("annotate", study.slug)
    context: dict[str, Any] = {"progress": study_progress(study)}
    if context["progress"].answers:
        context |= _report_context(study, jobs.refresh_report(study))
    return render_in_study(request, member, "studies/dashboard.html", context)


@study_page("lead")
def report_section(request: HttpRequest, member: Member) -> HttpResponse:
    job = Job.objects.filter(study=member.study, kind="report").order_by("pk").last()
    if job:
        jobs.revive_if_lost(job)
    return render_in_study(request, member, "report/live.html", _report_context(member.study, job))


@study_page("lead")
def chart(request: HttpRequest, member: Member, question: str, kind: str) -> HttpResponse:
    return picture(downloads.chart(member.study, question, kind))


def _report_context(study: Study, job: Job | None) -> dict[str, Any]:
    saved = SavedReport.objects.filter(study=study).first()
    if saved is None:
        return {"job": job}

    def chart_address(question: str, kind: str) -> str:
        return f"{reverse('chart', args=[study.slug, question, kind])}?v={saved.version}"

    sections = question_sections(saved.report, saved.charts, chart_address)
    return {"job": job, "saved": saved, "report": saved.report, "sections": sections}
