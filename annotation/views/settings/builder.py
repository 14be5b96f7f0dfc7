"""Writing a study's questions in a form, beside a preview. Every reply is the whole page; the script takes parts."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotation.errors import InputError
from annotation.formats.feeds import can_be_shown
from annotation.models import Item, Member, Study
from annotation.questions.definition import Definition
from annotation.questions.study_file import as_definition
from annotation.views.access import render_in_study, study_page
from annotation.views.participating.annotating import form_context
from annotation.views.settings.cards import card, type_titles
from annotation.views.settings.drafts import Draft, read_draft, rearrange, tidied
from annotation.work.studies import check_change, has_answers, update_study


@study_page("manage")
def builder(request: HttpRequest, member: Member) -> HttpResponse:
    study, action = member.study, request.POST.get("action", "")
    draft: Draft = {"show": study.definition.show} | study.definition.model_dump(exclude_defaults=True)
    if request.method == "POST":
        draft = read_draft(request.POST, draft)
    shown = int(number) if (number := request.POST.get("item", "")).isdecimal() and len(number) < 9 else 0
    based_on = request.POST.get("based_on", study.definition_digest)
    context: dict[str, Any] = {"based_on": based_on, "item": shown + (action == "another-item")}
    try:
        context["focus"] = rearrange(draft, action)
        definition = _checked(draft)
        context |= _preview(study, definition, context["item"])
        check_change(study, definition, with_items=False)
        if action == "save":
            update_study(study, definition, based_on=based_on)
            messages.success(request, _("Saved. Annotators see the new wording when they next open the page."))
            return redirect("builder" if study.item_count else "study", study.slug)
    except InputError as error:
        context["problem"] = str(error)
    questions, is_locked = draft["questions"], has_answers(study)
    context |= {
        "draft": draft,
        "is_unsaved": request.method == "POST",
        "is_locked": is_locked,
        "cards": [card(each, questions[:place], is_locked=is_locked) for place, each in enumerate(questions)],
        "type_titles": type_titles(),
        "field_names": [*dict.fromkeys([*draft["show"], *study.field_names])],
    }
    return render_in_study(request, member, "settings/builder.html", context)


def _checked(draft: Draft) -> Definition:
    return as_definition(draft | {"questions": [*map(tidied, draft["questions"])]})


def _preview(study: Study, definition: Definition, turn: int) -> dict[str, Any]:
    item = Item.objects.of(study).filter(position=1 + turn % (study.item_count or 1)).first()
    fields, sample = item.fields | {"id": item.key} if item else {}, _("Your item’s text will stand here.")
    shown = {
        name: fields[name]
        if can_be_shown(fields.get(name), as_feeds=name in definition.feeds)
        else [[sample]]
        if name in definition.feeds
        else sample
        for name in definition.show
    }
    outputs = [*((item and item.outputs) or {}).values()] or [_("One system’s output"), _("Another system’s output")]
    context = form_context(definition)
    context["config"]["item"] = shown | {
        "outputs": [{"key": f"output{place}", "text": text} for place, text in enumerate(outputs)]
    }
    return context
