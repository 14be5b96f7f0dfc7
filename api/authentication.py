"""Who is calling: one member by token, or an account by token or by the browser's session."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import BigIntegerField, QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from annotation.models import Member, User, sql
from annotation.models.people import digest
from annotation.work.shared_tasks.teams import team_with_key


class TokenAuthentication(BaseAuthentication):
    """A member's token sets `request.auth` to the member; an account's token signs in as the account."""

    def authenticate(self, request: Request) -> tuple[User | AnonymousUser, Member | None] | None:
        scheme, _space, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "token":
            return None
        stored = digest(secret.strip())
        if members := sql.select(Member, "id = (SELECT member_id FROM token WHERE digest = %s)", stored):
            return AnonymousUser(), members[0]
        if user := User.objects.filter(token__digest=stored).first():
            return user, None
        raise AuthenticationFailed(_("The token is unknown or has been revoked."))

    def authenticate_header(self, request: Request) -> str:
        return "Token"


class TeamAuthentication(TokenAuthentication):
    def authenticate(self, request: Request) -> Any:
        scheme, _space, key = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "token" or not (team := team_with_key(key)):
            raise AuthenticationFailed(_("Send your team’s key as the token."))
        return AnonymousUser(), team


class TeamSchema(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TeamAuthentication
    name = "team"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "`Token TEAM_KEY`"}


class TokenSchema(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "`Token SECRET`"}


class IsIdentified(BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        return request.auth is not None or request.user.is_authenticated


def member_in_study(request: Request, slug: str) -> Member:
    return _member(request, "study_id = (SELECT id FROM study WHERE slug = %s)", slug)


def reviewer_in_study(request: Request, slug: str) -> Member:
    if not (member := member_in_study(request, slug)).can_review:
        raise Member.DoesNotExist
    return member


def lead_in_study(request: Request, slug: str) -> Member:
    if not (member := member_in_study(request, slug)).can_lead:
        raise Member.DoesNotExist
    return member


def owner_in_study(request: Request, slug: str) -> Member:
    if not (member := member_in_study(request, slug)).can_manage:
        raise Member.DoesNotExist
    return member


def memberships(request: Request) -> QuerySet[Member]:
    return (
        Member.objects.filter(pk=request.auth.pk)
        if isinstance(request.auth, Member)
        else account(request).member_set.all()
    )


def account(request: Request, *, to_create_study: bool = False) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied(_("This needs an account’s token; a member’s token works in its own study only."))
    if to_create_study and not request.user.can_create_studies:
        raise PermissionDenied(_("Only owners can make studies."))
    return request.user


def member_with_assignment(request: Request, assignment_id: int) -> Member:
    if assignment_id > BigIntegerField.MAX_BIGINT:
        raise Member.DoesNotExist
    return _member(
        request,
        "id = (SELECT member_id FROM assignment WHERE id = %s UNION ALL SELECT member_id FROM trial WHERE id = %s)",
        assignment_id,
        assignment_id,
    )


def _member(request: Request, condition: str, *values: object) -> Member:
    """Raises the same error whether the thing does not exist or is not the caller's."""
    caller, key = ("id", request.auth.pk) if isinstance(request.auth, Member) else ("user_id", request.user.pk)
    if not (members := sql.select(Member, f"{caller} = %s AND {condition}", key, *values)):
        raise Member.DoesNotExist
    return members[0]
