"""A study as the builder holds it between clicks: the content of a study file, not yet checked."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Any

from django.http import QueryDict
from django.utils.text import slugify
from django.utils.translation import gettext as _

from annotation.errors import InputError, quote
from annotation.questions import QUESTION_TYPES
from annotation.questions.base import Question

Draft = dict[str, Any]
OPTION_PARTS = ("key", "label", "emoji", "hotkey")
STUDY_TEXTS = ("title", "description", "guidelines")
ANCHOR = re.compile(r"\s*(-?\d+)\s*[=:]\s*(.*)")


def new_question(others: Sequence[Draft]) -> Draft:
    taken = {each.get("name") for each in others}
    name = next(name for number in count(len(others) + 1) if (name := f"question{number}") not in taken)
    options = [{"key": "yes", "label": _("Yes")}, {"key": "no", "label": _("No")}]
    return {"name": name, "type": "choice", "options": options}


def own_settings(kind: str) -> dict[str, Any]:
    """The pydantic fields that a type has beyond those of every question."""
    fields = QUESTION_TYPES[kind].model_fields
    return {name: field for name, field in fields.items() if name not in Question.model_fields and not field.exclude}


def read_draft(posted: QueryDict, stored: Draft) -> Draft:
    """What the form has no field for stays as it is stored."""
    given = {name: str(value).replace("\r\n", "\n") for name, value in posted.dict().items()}
    questions: list[Draft] = []
    while given.get(f"q{len(questions)}-type") in QUESTION_TYPES:
        questions.append(_question(given, posted, questions))
    show = [*dict.fromkeys(name for name in posted.getlist("show") if name.strip())]
    return stored | {name: given.get(name, "") for name in STUDY_TEXTS} | {"show": show, "questions": questions}


def _question(given: dict[str, str], posted: QueryDict, earlier: list[Draft]) -> Draft:
    prefix = f"q{len(earlier)}-"
    kind = given[prefix + "type"]
    question: Draft = {name: given.get(prefix + name, "") for name in ("name", "type", "prompt", "help")}
    question |= {"required": prefix + "required" in given, "per": "output" if prefix + "per" in given else "item"}
    for name in own_settings(kind):
        if name == "options":
            question[name] = _options(posted, prefix)
        elif given.get(prefix + "was") == kind and given.get(prefix + name, "").strip():  # a new type starts afresh
            question[name] = given[prefix + name]
    # The parent goes by its place, so that it can be renamed.
    if parent := {str(place): each for place, each in enumerate(earlier)}.get(given.get(prefix + "when", "")):
        is_same = given.get(prefix + "when-was") == given[prefix + "when"]
        question["when"] = {parent["name"]: posted.getlist(prefix + "when-keys") if is_same else []}
    return question


def _options(posted: QueryDict, prefix: str) -> list[Draft]:
    rows = zip(*(posted.getlist(f"{prefix}option-{part}") for part in OPTION_PARTS), strict=False)
    return [
        dict(
            zip(
                OPTION_PARTS,
                (key or slugify(label, allow_unicode=True) or label or emoji, label, emoji, hotkey),
                strict=True,
            )
        )
        for key, label, emoji, hotkey in rows
    ]


def rearrange(draft: Draft, action: str) -> str:
    """Carries out a button such as `add` or `up:2`, and returns the id of the field to go on with."""
    questions, (verb, *numbers) = draft["questions"], action.split(":")
    try:
        place, row = [*map(int, numbers), 0, 0][:2]
        match verb:
            case "add":
                questions.append(new_question(questions))
                return f"q{len(questions) - 1}-prompt"
            case "remove":
                gone = questions.pop(place)["name"]
                for each in questions:
                    each.get("when", {}).pop(gone, None)
                return "add"
            case "up":
                if questions[place - 1]["name"] in questions[place].get("when", ()):
                    raise InputError(_("A question must come after the one that it depends on."))
                questions.insert(place - 1, questions.pop(place))
                return f"q{place - 1}-prompt"
            case "add-option":
                (options := questions[place]["options"]).append(dict.fromkeys(OPTION_PARTS, ""))
                return f"q{place}-label{len(options) - 1}"
            case "option-up":
                (options := questions[place]["options"]).insert(row - 1, options.pop(row))
                return f"q{place}-label{row - 1}"
            case "remove-option":
                questions[place]["options"].pop(row)
                return f"q{place}-add-option"
    except (LookupError, ValueError):
        raise InputError(_("The study has changed. Reload the page.")) from None
    return ""


def tidied(question: Draft) -> Draft:
    """Ready to be checked: without empty rows, and with the scale's words read from their lines."""
    found = dict(question)
    if "options" in found:
        found["options"] = [each for each in found["options"] if each["key"]]
    if isinstance(lines := found.get("anchors"), str):
        found["anchors"] = dict(_anchor(line) for line in lines.splitlines() if line.strip())
    return found


def _anchor(line: str) -> tuple[str, str]:
    if not (match := ANCHOR.fullmatch(line)):
        raise InputError(_("Write each word of a scale like “1 = Poor”, and not as %(line)s.") % {"line": quote(line)})
    return match[1], match[2]
