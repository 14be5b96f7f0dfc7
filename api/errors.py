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
    elif isinstance(error, ValidationError) and isinstance(error.detail, dict):
        error = ParseError(" ".join(f"{name}: {problem}" for name, [problem, *_] in error.detail.items()))
    return exception_handler(error, context)
