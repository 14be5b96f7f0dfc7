"""A study's items: the list, withdrawing and sending out again."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotation.errors import InputError
from annotation.models import Item, Member
from annotation.views.access import render_in_study, study_page
from annotation.work import items
from annotation.work.progress import Standing

PAGE_SIZE = 50


class ListQuery(forms.Form):
    show = forms.CharField(required=False)
    id = forms.CharField(required=False)
    after = forms.IntegerField(required=False)


@study_page("lead")
def item_list(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        _change_items(request, member)
        return redirect(request.get_full_path())
    query = ListQuery(request.GET)
    query.is_valid()
    show, key, after = (query.cleaned_data.get(name) for name in ("show", "id", "after"))
    standing = Standing(member.study)
    page = list(standing.listed(state=show, key=key, after=after or 0)[: PAGE_SIZE + 1])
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
