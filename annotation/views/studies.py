"""The list of studies, a new study, and a study's settings."""

import hashlib

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.errors import InputError
from annotation.formats.reading.files import LARGEST_FILE
from annotation.models import Job, Member, User
from annotation.questions.definition import Definition
from annotation.questions.study_file import (
    LARGEST_STUDY_FILE,
    PRESETS,
    as_yaml,
    parse_study,
    read_preset,
    read_study,
    with_changes,
)
from annotation.site.middleware import accepts_upload
from annotation.views.access import render_in_study, signed_in_user, study_page
from annotation.work import jobs
from annotation.work.leading.progress import study_progress
from annotation.work.studies import check_slug, create_study, free_slug, update_study

ANSWERS_PER_ITEM = gettext_lazy("Answers per item")


class NewStudyForm(forms.Form):
    source = forms.ChoiceField(choices=[(name, name) for name in (*PRESETS, "file", "import")], initial=PRESETS[0])
    file = forms.FileField(label=gettext_lazy("File"), required=False)
    title = forms.CharField(
        label=gettext_lazy("Title"), required=False, max_length=200, help_text=gettext_lazy("Annotators see this.")
    )
    slug = forms.CharField(
        label=gettext_lazy("Short name"),
        required=False,
        help_text=gettext_lazy("For addresses and commands. Made from the title if empty."),
    )
    answers_per_item = forms.CharField(
        label=ANSWERS_PER_ITEM,
        required=False,
        help_text=gettext_lazy("A number, or “all” for every annotator. As above if empty."),
    )

    def clean(self) -> None:
        if self.cleaned_data.get("source") in ("file", "import") and not self.cleaned_data.get("file"):
            self.add_error("file", _("Choose a file."))

    def receive_import(self, user: User) -> Job:
        given = self.cleaned_data
        if given["slug"]:
            check_slug(given["slug"])
        options = {name: given[name] or None for name in ("slug", "title", "answers_per_item")}
        return jobs.receive_upload("import", user, file=given["file"].name, content=given["file"].chunks(), **options)

    def definition(self) -> Definition:
        given = self.cleaned_data
        if given["source"] != "file":
            definition = read_preset(given["source"])
        else:
            definition = read_study(given["file"], given["file"].name)
        return with_changes(
            definition, title=given["title"] or None, answers_per_item=given["answers_per_item"] or None
        )


class SettingsForm(forms.Form):
    based_on = forms.CharField(widget=forms.HiddenInput, required=False)
    """The settings that the page showed, so that saving it cannot undo what was saved since."""


class BasicsForm(SettingsForm):
    title = forms.CharField(label=gettext_lazy("Title"), max_length=200)
    answers_per_item = forms.CharField(
        label=ANSWERS_PER_ITEM,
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


def home(request: HttpRequest) -> HttpResponse:
    memberships = signed_in_user(request).member_set.select_related("study").order_by("-study__created_at")
    cards = [(member, study_progress(member.study) if member.can_lead else None) for member in memberships]
    return render(request, "studies/home.html", {"cards": cards})


@accepts_upload(LARGEST_FILE)
def new_study(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    if not user.can_create_studies:
        raise Http404
    form = NewStudyForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            if form.cleaned_data["source"] == "import":
                return redirect("importing", form.receive_import(user).pk)
            definition = form.definition()
            slug = form.cleaned_data["slug"] or free_slug(definition.title)
            return redirect("study", create_study(slug, definition, owner=user).slug)
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "studies/new.html", {"form": form, "presets": {name: read_preset(name) for name in PRESETS}})


@study_page("manage")
def study_settings(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    definition = study.definition
    is_file = "yaml" in request.POST
    current = hashlib.blake2b(study.definition_json.encode(), digest_size=8).hexdigest()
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
            if given.pop("based_on") not in ("", current):
                raise InputError(
                    _(
                        "The study was changed elsewhere since this page was opened, so nothing was saved. Copy your "
                        "changes, and open Settings again."
                    )
                )
            update_study(
                study, parse_study(given["yaml"], _("Study file")) if is_file else with_changes(definition, **given)
            )
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Saved. Annotators see the new wording when they next open the page."))
            return redirect("settings", study.slug)
    return render_in_study(request, member, "studies/settings.html", {"basics": basics, "whole": whole})
