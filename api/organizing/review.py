"""Decisions, other opinions and flags."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.errors import InputError
from annotation.models import Decision
from annotation.work.leading import review
from api.authentication import reviewer_in_study
from api.base import LARGEST_SAFE_INTEGER, Paging, Shape, checked, described, page, page_of
from api.organizing.items import Count, Ids


class NewDecision(Shape):
    id = serializers.CharField()
    answers = serializers.DictField(
        required=False,
        help_text="For the questions to settle; per-output values are by system. `{}` only marks it as reviewed.",
    )
    accept = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=LARGEST_SAFE_INTEGER,
        help_text="The id of a member whose answers to take.",
    )
    keep = serializers.BooleanField(default=False, help_text="Decide for gold as it stands.")


class DecisionState(Shape):
    id = serializers.CharField(source="item.key")
    answers = serializers.DictField()
    decided_by = serializers.CharField(source="member.name")
    decided_at = serializers.FloatField(help_text="Seconds since 1970.")


class FlagState(Shape):
    id = serializers.CharField(source="item.key")
    annotator = serializers.CharField(source="member.name")
    comment = serializers.CharField()
    flagged_at = serializers.FloatField(help_text="Seconds since 1970.")
    resolved = serializers.BooleanField()


def _listed(request: Request, rows: Any, shape: type[Shape]) -> Response:
    query = checked(Paging, request.query_params)
    found = rows.filter(pk__gt=query["cursor"]).select_related("item", "member").order_by("pk")[: query["limit"] + 1]
    return page(request, ((row.pk, [shape(row).data]) for row in found), query["limit"])


class Decisions(APIView):
    @described(
        "review",
        operation_id="list_decisions",
        parameters=[Paging],
        responses={200: page_of("Decision", DecisionState())},
    )
    def get(self, request: Request, slug: str) -> Response:
        """The decisions that stand."""
        return _listed(request, Decision.objects.filter(study=reviewer_in_study(request, slug).study), DecisionState)

    @described("review", operation_id="decide", request=NewDecision, responses={200: DecisionState})
    def post(self, request: Request, slug: str) -> Response:
        """Overrides an item's gold, in place of any earlier decision. Answers and agreement stay as they are."""
        reviewer, given = reviewer_in_study(request, slug), checked(NewDecision, request.data)
        if ("answers" in given) + ("accept" in given) + given["keep"] != 1:
            raise InputError(_("Give one of “answers”, “accept” and “keep”."))
        if given["keep"]:
            return Response(DecisionState(review.keep(reviewer, given["id"])).data)
        if "accept" in given:
            return Response(DecisionState(review.accept(reviewer, given["id"], given["accept"])).data)
        return Response(DecisionState(review.decide(reviewer, given["id"], given["answers"])).data)


class Undo(APIView):
    @described("review", operation_id="undo_decisions", request=Ids, responses={200: Count})
    def post(self, request: Request, slug: str) -> Response:
        """Removes the decisions on these items."""
        return Response(
            {"count": review.undo(reviewer_in_study(request, slug).study, checked(Ids, request.data)["ids"])}
        )


class AskAgain(APIView):
    @described("review", operation_id="ask_again", request=Ids, responses={200: Count})
    def post(self, request: Request, slug: str) -> Response:
        """Opens one more seat on each of these complete items."""
        return Response(
            {"count": review.ask_again(reviewer_in_study(request, slug).study, checked(Ids, request.data)["ids"])}
        )


class Flags(APIView):
    @described("review", operation_id="list_flags", parameters=[Paging], responses={200: page_of("Flag", FlagState())})
    def get(self, request: Request, slug: str) -> Response:
        """Annotators' comments on items."""
        return _listed(request, reviewer_in_study(request, slug).study.flag_set, FlagState)


class ResolveFlags(APIView):
    @described("review", operation_id="resolve_flags", request=Ids, responses={200: Count})
    def post(self, request: Request, slug: str) -> Response:
        """Marks the flags on these items as dealt with. A decision does that too."""
        study = reviewer_in_study(request, slug).study
        return Response({"count": review.resolve_flags(study, checked(Ids, request.data)["ids"])})
