"""Finding a study and checking access in one step. Whoever may not see a page is told that it does not exist."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Literal

from django.contrib import messages
from django.contrib.auth import login
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotation.errors import InputError
from annotation.models import Member, User

View = Callable[..., HttpResponseBase]


def signed_in_user(request: HttpRequest) -> User:
    assert isinstance(request.user, User), "the middleware lets nobody else this far"
    return request.user


def sign_in(request: HttpRequest, user: User) -> None:
    """For someone who has shown who they are without a password."""
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def study_page(need: Literal["annotate", "review", "lead", "manage"]) -> Callable[[View], View]:
    """The view gets the visitor's membership in place of the slug."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            member = (
                Member.objects.select_related("study").filter(study__slug=slug, user=signed_in_user(request)).first()
            )
            if member is None or not (need == "annotate" or getattr(member, f"can_{need}")):
                raise Http404
            try:
                return view(request, member, **arguments)
            except (ObjectDoesNotExist, PermissionDenied):
                raise Http404 from None

        return checked

    return decorate


@contextmanager
def showing_errors(request: HttpRequest) -> Iterator[None]:
    """A refusal becomes a message on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def render_in_study(
    request: HttpRequest, member: Member, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    return render(request, template, {"member": member, "study": member.study, **context}, status=status)
