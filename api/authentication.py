"""Who is calling: one member by token, or an account by the browser's session."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import BigIntegerField
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from annotation.models import Member, sql
from annotation.models.people import digest


class MemberToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Member] | None:
        scheme, _space, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "token":
            return None
        if not (
            members := sql.select(
                Member, "id = (SELECT member_id FROM token WHERE digest = %s)", digest(secret.strip())
            )
        ):
            raise AuthenticationFailed(_("The token is unknown or has been revoked."))
        return AnonymousUser(), members[0]

    def authenticate_header(self, request: Request) -> str:
        return "Token"


class MemberTokenSchema(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = MemberToken
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "`Token SECRET`"}


class IsIdentified(BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        return request.auth is not None or request.user.is_authenticated


def member_in_study(request: Request, slug: str) -> Member:
    return _member(request, "study_id = (SELECT id FROM study WHERE slug = %s)", slug)


def member_with_assignment(request: Request, assignment_id: int) -> Member:
    if assignment_id > BigIntegerField.MAX_BIGINT:
        raise Member.DoesNotExist
    return _member(request, "id = (SELECT member_id FROM assignment WHERE id = %s)", assignment_id)


def _member(request: Request, condition: str, value: object) -> Member:
    """Raises the same error whether the thing does not exist or is not the caller's."""
    caller, key = ("id", request.auth.pk) if isinstance(request.auth, Member) else ("user_id", request.user.pk)
    if not (members := sql.select(Member, f"{caller} = %s AND {condition}", key, value)):
        raise Member.DoesNotExist
    return members[0]
