from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from rest_framework.exceptions import NotFound, ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.errors import InputError


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"detail": MESSAGE}`."""
    if isinstance(error, InputError):
        error = ParseError(str(error))
    elif isinstance(error, ObjectDoesNotExist):
        error = NotFound()
    elif isinstance(error, ValidationError):
        error = ParseError(" ".join(_sentences(error.detail)))
    return exception_handler(error, context)


def _sentences(detail: Any, place: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _sentences(inner, f"{place}{name}: ")
    elif isinstance(detail, list):
        yield from _sentences(detail[0], place)
    else:
        yield f"{place}{detail}"
