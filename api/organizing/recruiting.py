"""Shared links, items with known answers, and letting someone carry on."""

from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.formats.table import received
from annotation.models import Entrance, KnownItem
from annotation.work.recruiting import entrances, known_items, panels, way_in
from api.authentication import lead_in_study, owner_in_study
from api.base import Shape, checked, described

TOPIC = "people"
ROUTE = OpenApiParameter("route", location="path", enum=entrances.ROUTES)
PURPOSE = OpenApiParameter("purpose", location="path", enum=KnownItem.Purpose.values)


class EntranceState(Shape):
    link = serializers.CharField()
    is_open = serializers.BooleanField()
    settings = serializers.DictField()


class EntranceChanges(Shape):
    is_open = serializers.BooleanField(required=False)
    quota = serializers.IntegerField(required=False, min_value=0, help_text="The study’s items per person.")
    settings = serializers.DictField(default=dict, help_text="Only those to change.")
    replace_link = serializers.BooleanField(default=False)
    left_out = serializers.BooleanField(required=False, help_text="Excludes the whole panel, or counts it again.")


class KnownFile(Shape):
    file = serializers.FileField()


class KnownItems(Shape):
    results = serializers.ListField(child=serializers.DictField())


def _one_of(valid: Any, given: str) -> str:
    if given not in valid:
        raise ObjectDoesNotExist
    return given


def _state(entrance: Entrance) -> Response:
    settings = entrances.settings_of(entrance).model_dump()
    return Response({"link": entrances.link_of(entrance), "is_open": entrance.is_open, "settings": settings})


class OneEntrance(APIView):
    @described(TOPIC, operation_id="read_shared_link", parameters=[ROUTE], responses={200: EntranceState})
    def get(self, request: Request, slug: str, route: str) -> Response:
        """The link for a paid crowd or for volunteers."""
        return _state(entrances.entrance_of(owner_in_study(request, slug).study, _one_of(entrances.ROUTES, route)))

    @described(
        TOPIC,
        operation_id="change_shared_link",
        parameters=[ROUTE],
        request=EntranceChanges,
        responses={200: EntranceState},
    )
    def patch(self, request: Request, slug: str, route: str) -> Response:
        """Opens, closes or changes it."""
        owner, given = owner_in_study(request, slug), checked(EntranceChanges, request.data)
        left_out = given.pop("left_out", None)
        entrances.change_entrance(owner.study, _one_of(entrances.ROUTES, route), **given)
        if left_out is not None:
            (panels.leave_out if left_out else panels.count_again)(owner.study, route, by=owner)
        return _state(entrances.entrance_of(owner.study, route))


class Known(APIView):
    parser_classes = [MultiPartParser]

    @described(TOPIC, operation_id="list_known_items", parameters=[PURPOSE], responses={200: KnownItems})
    def get(self, request: Request, slug: str, purpose: str) -> Response:
        """The practice, test or check items."""
        found, purpose = (
            known_items.known_of(lead_in_study(request, slug).study),
            _one_of(KnownItem.Purpose.values, purpose),
        )
        return Response({"results": [each for each in found if each["purpose"] == purpose], "next": None})

    @described(
        TOPIC, operation_id="load_known_items", parameters=[PURPOSE], request=KnownFile, responses={200: KnownItems}
    )
    def post(self, request: Request, slug: str, purpose: str) -> Response:
        """Puts the file's items in place of the present ones."""
        study, file = owner_in_study(request, slug).study, checked(KnownFile, request.data)["file"]
        with received(file.name, file.chunks()) as table:
            known_items.load_known(study, _one_of(KnownItem.Purpose.values, purpose), table)
        return self.get(request, slug, purpose)

    @described(TOPIC, operation_id="remove_known_items", parameters=[PURPOSE], responses={204: None})
    def delete(self, request: Request, slug: str, purpose: str) -> Response:
        """Stops giving them out."""
        known_items.replace_known(owner_in_study(request, slug).study, [_one_of(KnownItem.Purpose.values, purpose)])
        return Response(status=204)


class Resume(APIView):
    @described(TOPIC, operation_id="resume_member", request=None, responses={204: None})
    def post(self, request: Request, slug: str, member_id: int) -> Response:
        """Lets someone carry on who failed the test or the checks."""
        lead = lead_in_study(request, slug)
        way_in.resume(lead.study.member_set.get(pk=member_id), by=lead)
        return Response(status=204)
