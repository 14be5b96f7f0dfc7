"""A study's items: the list, uploads, withdrawing and sending out again."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from annotation.errors import InputError
from annotation.formats.table import LARGEST_FILE
from annotation.models import Item, Job, Member
from annotation.site.middleware import accepts_upload
from annotation.views.access import render_in_study, study_page
from annotation.work import items, jobs
from annotation.work.progress import Standing

PAGE_SIZE = 50


class ListQuery(forms.Form):
    show = forms.CharField(required=False)
    id = forms.CharField(required=False)
    after = forms.IntegerField(required=False)


class UploadForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("File"), widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.jsonl,.ndjson,.json"})
    )
    skip_bad_rows = forms.BooleanField(
        label=gettext_lazy("If some rows are bad, load the others and list the rest"), required=False
    )


@study_page("lead")
def item_list(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        _change_items(request, member)
        return redirect(request.get_full_path())
    query = ListQuery(request.GET)
    query.is_valid()
    show, key, after = (query.cleaned_data.get(name) for name in ("show", "id", "after"))
    standing = Standing(member.study)
    found = standing.items.filter(position__gt=after or 0).order_by("position")
    if show in standing.filters:
        found = found.filter(standing.filters[show])
    page = list((found.filter(key=key) if key else found).annotate(stuck=standing.filters["stuck"])[: PAGE_SIZE + 1])
    shown = member.study.definition.show
    gold = items.gold_in_words(member.study, page)
    context = {
        "rows": [(item, _summary(item, shown), gold[item.pk]) for item in page[:PAGE_SIZE]],
        "next_after": page[PAGE_SIZE - 1].position if len(page) > PAGE_SIZE else None,
        "wanted": standing.wanted,
        "progress": standing.progress(),
        "show": show if show in standing.filters else "",
    }
    return render_in_study(request, member, "studies/items.html", context)


@accepts_upload(LARGEST_FILE)
@study_page("manage")
def upload(request: HttpRequest, member: Member, kind: str) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        job = jobs.start_load(
            member.study, kind, file=file.name, content=file.chunks(), skip_bad_rows=form.cleaned_data["skip_bad_rows"]
        )
        return redirect("load", member.study.slug, job.pk)
    return render_in_study(request, member, "studies/upload.html", {"form": form, "kind": kind})


@study_page("manage")
def load(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, study=member.study, kind__in=jobs.LOADERS)
    jobs.revive_if_lost(job)
    return render_in_study(request, member, "studies/load.html", {"job": job})


def _change_items(request: HttpRequest, member: Member) -> None:
    try:
        if not (keys := request.POST.getlist("id")):
            raise InputError(_("Tick the items first."))
        if "withdraw" in request.POST:
            count = items.withdraw(member.study, keys)
            message = ngettext(
                "Withdrew %(count)d item. Its answers are kept.",
                "Withdrew %(count)d items. Their answers are kept.",
                count,
            )
        else:
            count = items.requeue(member.study, keys)
            message = ngettext("Sent %(count)d item out again.", "Sent %(count)d items out again.", count)
        messages.success(request, message % {"count": count})
    except InputError as error:
        messages.error(request, str(error))


def _summary(item: Item, shown: list[str]) -> str:
    texts = [item.fields[name] for name in shown if item.fields.get(name)] or list((item.outputs or {}).values())
    return " · ".join(text[:400] for text in texts)
