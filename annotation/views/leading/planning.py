"""The panel planner, for the lead's own target and design."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse

from annotation.models import Member, SavedReport, Study
from annotation.reports.rendering.html import drawn, shown
from annotation.reports.sections.systems.planner import planner, planning_basis
from annotation.site.responses import picture
from annotation.stats.systems.planning import TARGET, g_coefficient
from annotation.views.access import study_page


class Plan(forms.Form):
    target = forms.FloatField(min_value=0.1, max_value=0.99)
    annotators = forms.IntegerField(min_value=1, max_value=10**5)
    items = forms.IntegerField(min_value=1, max_value=10**8)


def planner_context(request: HttpRequest, study: Study, report: dict[str, Any], name: str) -> dict[str, Any]:
    if not (components := planning_basis(found := report["questions"][name]["systems"])):
        return {}
    plan = {"target": TARGET} | {each: found["design"][each] for each in ("annotators", "items")} | _wished(request)
    address = reverse("plan-chart", args=[study.slug, name], query={"target": plan["target"]})
    if plan["target"] == TARGET:
        address = reverse("chart", args=[study.slug, name, "planner"])
    [planned] = shown(name, [planner(found, plan["target"])], lambda *names: address)
    return {"plan": plan | {"g": g_coefficient(components, plan["annotators"], plan["items"])}, "planned": planned}


@study_page("lead")
def plan_chart(request: HttpRequest, member: Member, question: str) -> HttpResponse:
    found = SavedReport.objects.get(study=member.study).report["questions"].get(question, {}).get("systems")
    if not planning_basis(found):
        raise Http404
    return picture(drawn(planner(found, _wished(request).get("target", TARGET))))


def _wished(request: HttpRequest) -> dict[str, Any]:
    form = Plan(request.GET)
    form.is_valid()
    return form.cleaned_data
