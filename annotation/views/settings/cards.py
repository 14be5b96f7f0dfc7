"""A draft's question as the fields of its card. They follow from its type's settings, whatever those are."""

from collections.abc import Sequence
from typing import Any, get_args

from django.utils.translation import gettext as _
from pydantic import ValidationError

from annotation.errors import InputError
from annotation.questions import QUESTION_TYPES
from annotation.questions.types.number import LARGEST
from annotation.views.settings.drafts import Draft, own_settings, tidied


def type_titles() -> dict[str, str]:
    known = {
        "choice": _("One option"),
        "multi-choice": _("Any number of options"),
        "ranking": _("The best options, in order"),
        "rating": _("A rating on a scale"),
        "spans": _("Words marked in the text"),
        "preference": _("The better of two outputs"),
        "number": _("A number"),
        "text": _("Free text"),
    }
    return {name: known.get(name, name) for name in known | QUESTION_TYPES}


def card(question: Draft, earlier: Sequence[Draft], *, is_locked: bool) -> dict[str, Any]:
    kind, settings = QUESTION_TYPES[question["type"]], own_settings(question["type"])
    parent_name, keys = next(iter(question.get("when", {}).items()), (None, []))
    parents = [(place, each, _answers_of(each)) for place, each in enumerate(earlier)]
    parent, answers = next(
        ((place, found) for place, each, found in parents if each["name"] == parent_name), (None, {})
    )
    fields = [
        _field(name, field, question.get(name), is_locked and name not in kind.changeable)
        for name, field in settings.items()
        if name != "options"
    ]
    return {
        "question": {"required": True} | question,
        "has_options": "options" in settings,
        "can_be_per_output": not kind.compares_outputs,
        "fields": [each for each in fields if each["is_main"]],
        "more_fields": [each for each in fields if not each["is_main"]],
        "parents": [(place, each) for place, each, found in parents if found or place == parent],
        "parent": parent,
        "keys": [(key, answers.get(key, key), key in keys) for key in answers | dict.fromkeys(keys)],
    }


def _answers_of(question: Draft) -> dict[str, str]:
    try:
        return QUESTION_TYPES[question["type"]].model_validate(tidied(question) | {"when": {}}).labels()
    except (ValidationError, InputError):
        return {}


def _field(name: str, field: Any, value: Any, is_locked: bool) -> dict[str, Any]:
    main = {
        "min": _("From"),
        "max": _("To"),
        "top": _("How many to rank"),
        "anchors": _("Words for points of the scale"),
    }
    more = {
        "whole": _("Whole numbers only"),
        "level": _("Level of measurement"),
        "length": _("Count outputs’ length in"),
        "better": _("Better is"),
        "method": _("Gold by"),
        "field": _("Field to mark"),
        "snap": _("Snap to"),
    }
    options = [
        each for part in get_args(field.annotation) for each in (get_args(part) or [part]) if isinstance(each, str)
    ]
    if isinstance(value, dict):
        value = "\n".join(f"{point} = {word}" for point, word in value.items())
    kind = (
        "select" if options else "checkbox" if field.annotation is bool else "lines" if field.default == {} else "text"
    )
    return {
        "name": name,
        "label": (main | more).get(name, name),
        "is_main": name in main,
        "kind": kind,
        "options": options,
        "value": "" if value is None else str(value),
        "default": "" if field.default in (None, LARGEST, -LARGEST) else str(field.default),
        "is_locked": is_locked,
    }
