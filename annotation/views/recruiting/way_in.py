"""Setting up the way in, the checks and the care of annotators."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.errors import InputError
from annotation.formats.table import received
from annotation.models import KnownItem, Member, Study, Trial
from annotation.questions.participation import Participation
from annotation.questions.study_file import with_changes
from annotation.views.access import render_in_study, showing_errors, study_page
from annotation.work.recruiting.known_items import load_known, replace_known
from annotation.work.studies import update_study

PERCENTAGES = ("test_pass", "check_pass")
MOST_LISTED = 10


def _text(label: Any, help_text: Any, rows: int) -> forms.CharField:
    return forms.CharField(
        label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": rows, "dir": "auto"})
    )


class ParticipationForm(forms.Form):
    based_on = forms.CharField(widget=forms.HiddenInput, required=False)
    content_warning = _text(gettext_lazy("Content warning"), gettext_lazy("Shown first. Leave it empty for none."), 3)
    consent = _text(gettext_lazy("Consent"), gettext_lazy("In Markdown. After any change, everyone is asked again."), 6)
    questionnaire = _text(
        gettext_lazy("Questionnaire"),
        gettext_lazy("A question on each line, with any options after it: Your age | 18–29 | 30–49 | 50 or more"),
        3,
    )
    quota = forms.IntegerField(label=gettext_lazy("Items per person"), required=False, min_value=1)
    daily_cap = forms.IntegerField(label=gettext_lazy("Items per person and day"), required=False, min_value=1)
    break_minutes = forms.FloatField(label=gettext_lazy("Suggest a break after (minutes)"), required=False, min_value=0)
    test_pass = forms.FloatField(label=gettext_lazy("The test is passed with (%)"), min_value=1, max_value=100)
    check_every = forms.IntegerField(label=gettext_lazy("Items for each check"), min_value=1)
    check_pass = forms.FloatField(label=gettext_lazy("Pause when checks fall below (%)"), min_value=0, max_value=100)
    blur = forms.BooleanField(label=gettext_lazy("Blur each text until it is revealed"), required=False)

    @staticmethod
    def initial_for(rules: Participation) -> dict[str, Any]:
        lines = (" | ".join([each.prompt, *each.options]) for each in rules.questionnaire)
        numbers = {"break_minutes": f"{rules.break_minutes:g}" if rules.break_minutes else None}
        numbers |= {name: f"{100 * getattr(rules, name):g}" for name in PERCENTAGES}
        return {name: value or None for name, value in rules} | numbers | {"questionnaire": "\n".join(lines)}

    def settings(self, stored: Participation) -> dict[str, Any]:
        found = stored.model_dump()
        for name in set(self.changed_data) - {"based_on"}:
            value = self.cleaned_data[name]
            if name == "questionnaire":
                rows = ([part.strip() for part in line.split("|")] for line in value.splitlines() if line.strip())
                found[name] = [{"prompt": prompt, "options": [*filter(None, options)]} for prompt, *options in rows]
            elif isinstance(value, str):
                found[name] = value.replace("\r\n", "\n")
            else:
                found[name] = value / 100 if name in PERCENTAGES else value or 0
        return found


@study_page("manage")
def way_in(request: HttpRequest, member: Member) -> HttpResponse:
    study, rules = member.study, member.study.definition.participation
    if (purpose := request.POST.get("purpose", "")) in KnownItem.Purpose.values:
        with showing_errors(request):
            messages.success(request, _change_known(request, study, purpose))
        return redirect(request.path)
    initial = ParticipationForm.initial_for(rules) | {"based_on": study.definition_digest}
    form = ParticipationForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            changed = with_changes(study.definition, participation=form.settings(rules))
            update_study(study, changed, based_on=form.cleaned_data["based_on"])
            messages.success(request, _("Saved."))
            return redirect(request.path)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"form": form, "purposes": [_purpose(study, each) for each in KnownItem.Purpose]}
    return render_in_study(request, member, "recruiting/way_in.html", context)


def _change_known(request: HttpRequest, study: Study, purpose: str) -> str:
    if "remove" in request.POST:
        replace_known(study, [purpose])
        return _("Those items are no longer given out.")
    if not (file := request.FILES.get("file")):
        raise InputError(_("Choose a file."))
    with received(file.name or "file", file.chunks()) as table:
        count = load_known(study, purpose, table)
    return _("Items loaded: %(count)d.") % {"count": count}


def _purpose(study: Study, purpose: KnownItem.Purpose) -> dict[str, Any]:
    """With the items that most people fail, since there the known answer may be at fault."""
    items = study.knownitem_set.filter(purpose=purpose, retired=False)
    tried = items.annotate(tried=Count("trial__passed"), failed=Count("pk", Q(trial__passed=False)))
    comments = Trial.objects.filter(item__in=items).exclude(comment="").order_by("-pk")
    return {
        "name": purpose.value,
        "title": purpose.label,
        "count": study.known_counts.get(purpose.value, 0),
        "hardest": tried.filter(failed__gt=0).order_by("-failed", "pk").values("key", "tried", "failed")[:MOST_LISTED],
        "comments": comments.values_list("item__key", "comment")[:MOST_LISTED],
    }
