"""A study's rules, and its whole study file."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.errors import InputError
from annotation.models import Member
from annotation.questions.study_file import (
    LARGEST_STUDY_FILE,
    as_yaml,
    parse_study,
    with_changes,
)
from annotation.views.access import render_in_study, study_page
from annotation.work.studies import update_study


class SettingsForm(forms.Form):
    based_on = forms.CharField(widget=forms.HiddenInput, required=False)
    """The settings that the page showed, so that saving it cannot undo what was saved since."""


class BasicsForm(SettingsForm):
    title = forms.CharField(label=gettext_lazy("Title"), max_length=200)
    answers_per_item = forms.CharField(
        label=gettext_lazy("Answers per item"),
        help_text=gettext_lazy("A number, or “all”. Raising it opens more seats; lowering it never drops an answer."),
    )
    max_answers_per_item = forms.IntegerField(
        label=gettext_lazy("Up to, while an item is in doubt"),
        required=False,
        help_text=gettext_lazy("Optional. Easy items stop at the number above, and only hard ones get more answers."),
    )
    batch_size = forms.IntegerField(
        label=gettext_lazy("Batch size"),
        required=False,
        help_text=gettext_lazy("Optional. Items go out this many at a time, and you release each batch under Trends."),
    )
    guidelines = forms.CharField(
        label=gettext_lazy("Guidelines"),
        required=False,
        widget=forms.Textarea({"rows": 12}),
        help_text=gettext_lazy("In Markdown. Each change is a new version, and answers record theirs."),
    )

    def clean(self) -> None:
        self.cleaned_data |= {name: self.cleaned_data.get(name) or 0 for name in ("max_answers_per_item", "batch_size")}


class StudyFileForm(SettingsForm):
    yaml = forms.CharField(
        label=gettext_lazy("Study file"),
        max_length=LARGEST_STUDY_FILE,
        widget=forms.Textarea({"rows": 24, "class": "code", "spellcheck": "false"}),
    )


@study_page("manage")
def study_settings(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    definition = study.definition
    is_file = "yaml" in request.POST
    current = study.definition_digest
    initial = {
        "based_on": current,
        "title": study.title,
        "answers_per_item": definition.answers_per_item,
        "max_answers_per_item": definition.max_answers_per_item or None,
        "batch_size": definition.batch_size or None,
        "guidelines": definition.guidelines,
    }
    basics = BasicsForm(None if is_file else request.POST or None, initial=initial)
    whole = StudyFileForm(request.POST if is_file else None, initial={"yaml": as_yaml(definition), "based_on": current})
    form = whole if is_file else basics
    if form.is_valid():
        given = {name: str(value).replace("\r\n", "\n") for name, value in form.cleaned_data.items()}
        try:
            based_on = given.pop("based_on")
            changed = parse_study(given["yaml"], _("Study file")) if is_file else with_changes(definition, **given)
            update_study(study, changed, based_on=based_on)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Saved. Annotators see the new wording when they next open the page."))
            return redirect("settings", study.slug)
    return render_in_study(request, member, "settings/rules.html", {"basics": basics, "whole": whole})
