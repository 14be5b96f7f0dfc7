"""The volunteers' game: the truth after each guess, a streak and a scoreboard."""

from typing import Any

from annotation.models import Item, Member, Study, sql
from annotation.questions.answers import Answers
from annotation.work.recruiting.arriving import VOLUNTEER
from annotation.work.recruiting.entrances import VolunteerSettings, entrance_of, settings_of

PLACES = 10


def game_of(study: Study, member: Member) -> VolunteerSettings | None:
    """None unless they are told the truth."""
    game = settings_of(entrance_of(study, member.route)) if member.is_volunteer else None
    return game if game and game.reveal else None


def reveal(study: Study, member: Member, item: Item, answers: Answers, *, is_new: bool) -> dict[str, Any] | None:
    """Under the study's lock: the truth of the first question that has one."""
    definition = study.definition
    for question in definition.questions if game_of(study, member) else ():
        cell = next((item.fields[name] for name in definition.truth_names(question.name) if name in item.fields), None)
        if question.per == "output" or question.compares_outputs or cell is None or question.name not in answers:
            continue
        if (truth := question.truth_key(cell)) is not None:
            passed = question.key_of(answers[question.name]) == truth
            if is_new:
                sql.update(member, hits=member.hits + passed, streak=(member.streak + 1) * passed)
            right = [{"about": question.prompt or question.name, "answer": question.all_labels()[truth]}]
            return {"passed": passed, "right": right, "explanation": "", "streak": member.streak, "hits": member.hits}
    return None


def scoreboard(study: Study, member: Member) -> list[tuple[int, str, Member]]:
    """The best, and the member, each with their rank and nickname."""
    players = study.member_set.filter(route=Member.Route.VOLUNTEER, excluded=False, removed=False)
    best = [*players.filter(hits__gt=0).order_by("-hits", "answered", "pk")[:PLACES]]
    return [
        (1 + players.filter(hits__gt=each.hits).count(), each.name.removesuffix(VOLUNTEER), each)
        for each in (best if member in best else [*best, member])
    ]
