"""The annotator's calls. The browser page uses the same ones."""

from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.work import queue
from api import serializers
from api.authentication import member_in_study, member_with_assignment

AHEAD = OpenApiParameter("ahead", bool, description="Hold one more item, to keep it ready.")
REFUSALS = dict.fromkeys((400, 401, 404), serializers.Error)


def _wants_ahead(request: Request) -> bool:
    return request.query_params.get("ahead") in ("1", "true")


class Next(APIView):
    @extend_schema(
        operation_id="next",
        parameters=[AHEAD],
        request=None,
        responses={
            200: serializers.NextAssignment,
            204: OpenApiResponse(description="Nothing now. `Retry-After` is set while seats may return."),
            **REFUSALS,
        },
    )
    def post(self, request: Request, slug: str) -> Response:
        """The item that the caller holds, else a new one."""
        ahead = _wants_ahead(request)
        offer = queue.take_next(member_in_study(request, slug), ahead=ahead)
        if assignment := offer.ahead if ahead else offer.next:
            return Response(assignment | {"progress": offer.progress})
        return Response(status=204, headers={"Retry-After": str(offer.retry_after)} if offer.retry_after else None)


class Previous(APIView):
    @extend_schema(
        operation_id="previous",
        parameters=[serializers.Before],
        responses={200: serializers.Assignment, 204: OpenApiResponse(description="There is none."), **REFUSALS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """The caller's latest answered or skipped assignment with an id below `before`, to correct it."""
        member = member_in_study(request, slug)
        query = serializers.Before(data=request.query_params)
        query.is_valid(raise_exception=True)
        found = queue.previous(member, before=query.validated_data.get("before"))
        return Response(found, status=200 if found else 204)


class Submit(APIView):
    @extend_schema(
        operation_id="submit",
        parameters=[AHEAD],
        request=serializers.Submission,
        responses={200: serializers.Outcome, **REFUSALS},
    )
    def put(self, request: Request, assignment: int) -> Response:
        """Stores or corrects the answers, and replies once they are durable. Safe to repeat."""
        member = member_with_assignment(request, assignment)
        submission = serializers.Submission(data=request.data or {})
        submission.is_valid(raise_exception=True)
        status, offer = queue.submit(member, assignment, **submission.validated_data, ahead=_wants_ahead(request))
        return Response({"status": status, **vars(offer)})


class Skip(APIView):
    @extend_schema(
        operation_id="skip", parameters=[AHEAD], request=None, responses={200: serializers.Outcome, **REFUSALS}
    )
    def post(self, request: Request, assignment: int) -> Response:
        """Frees the seat. An assignment that has answers keeps them."""
        status, offer = queue.skip(member_with_assignment(request, assignment), assignment, ahead=_wants_ahead(request))
        return Response({"status": status, **vars(offer)})
