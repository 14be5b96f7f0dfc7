"""Someone's own work, their copy of it, and withdrawing."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from annotation.formats.writers import WRITERS
from annotation.models import Member, User
from annotation.questions.answers import units, value_of
from annotation.questions.definition import Definition
from annotation.site.responses import attachment
from annotation.views.access import render_in_study, showing_errors, signed_in_user, study_page
from annotation.views.participating.way_in import ending
from annotation.work.recruiting import guessing, own_work

LATEST = 20


@study_page("annotate")
def work(request: HttpRequest, member: Member) -> HttpResponseBase:
    study = member.study
    if request.method == "POST":
        with showing_errors(request):
            own_work.withdraw(member, with_answers="erase" in request.POST)
            if not User.objects.filter(pk=signed_in_user(request).pk).exists():
                logout(request)
            if member.standing == Member.Standing.ACTIVE:  # an outcome that they had already reached keeps its code
                member.standing = Member.Standing.WITHDRAWN
            return render(request, "participating/withdrawn.html", {"study": study} | ending(member))
        return redirect(request.path)
    if "download" in request.GET:
        writer, rows = WRITERS["jsonl"], chain([own_work.about(member)], own_work.answered_by(member))
        return attachment(f"{study.slug}-my-work.jsonl", writer.content_type, writer.write([], rows))
    game = guessing.game_of(study, member)
    context = {
        "count": member.answered + member.trial_set.filter(purpose="check", answers__isnull=False).count(),
        "latest": [_in_words(study.definition, **each) for each in islice(own_work.answered_by(member), LATEST)],
        "game": game,
        "scoreboard": guessing.scoreboard(study, member) if game and game.scoreboard else None,
    }
    return render_in_study(request, member, "participating/work.html", context)


def _in_words(definition: Definition, item: dict[str, Any], answers: dict[str, Any]) -> tuple[str, list[str]]:
    outputs = {each["key"]: each["text"] for each in item.get("outputs", ())}

    def lines() -> Iterator[str]:
        for question in definition.questions:
            for output, texts in units(question, item, outputs):
                if (value := value_of(answers, question, output)) not in (None, []):
                    yield question.all_labels()[value] if question.compares_outputs else question.in_words(value, texts)

    return " ".join(value for value in item.values() if isinstance(value, str)), [*lines()]
