"""Annotators' pages follow their browser's language, or their own choice. Organizers' pages are in English."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.utils import translation


def translated(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def in_their_language(request: HttpRequest, *given: Any, **arguments: Any) -> HttpResponseBase:
        request.is_translated = True  # type: ignore[attr-defined]
        with translation.override(translation.get_language_from_request(request)):
            response = view(request, *given, **arguments)
            return response.render() if isinstance(response, SimpleTemplateResponse) else response

    return in_their_language
