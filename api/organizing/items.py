from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.models import Item
from annotation.work import items
from annotation.work.progress import STATES, Standing
from api.authentication import lead_in_study, owner_in_study
from api.base import Paging, Shape, checked, described, page, page_of
from api.organizing.jobs import JobState, Preview, Upload, load_reply


class ItemQuery(Paging):
    state = serializers.ChoiceField(STATES, required=False, help_text="Stuck items are also unfinished.")
    id = serializers.CharField(required=False)


class ItemState(Shape):
    id = serializers.CharField()
    content = serializers.DictField(help_text="Its fields, shown and hidden.")
    outputs = serializers.DictField(allow_null=True)
    state = serializers.ChoiceField(STATES)
    answers = serializers.IntegerField()
    skips = serializers.IntegerField()


class Ids(Shape):
    ids = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=1000)


class Count(Shape):
    count = serializers.IntegerField()


def _state(item: Any, wanted: int) -> dict[str, Any]:
    state = (
        "withdrawn"
        if item.state == Item.WITHDRAWN
        else "complete"
        if item.received >= wanted
        else "stuck"
        if item.stuck
        else "unfinished"
    )
    return {
        "id": item.key,
        "content": item.fields,
        "outputs": item.outputs,
        "state": state,
        "answers": item.answered,
        "skips": item.skips,
    }


class Items(APIView):
    parser_classes = [MultiPartParser]

    @described(
        "items", operation_id="list_items", parameters=[ItemQuery], responses={200: page_of("Item", ItemState())}
    )
    def get(self, request: Request, slug: str) -> Response:
        """The items, in the order in which they were loaded."""
        standing = Standing(lead_in_study(request, slug).study)
        query = checked(ItemQuery, request.query_params)
        found = standing.listed(state=query.get("state"), key=query.get("id"), after=query["cursor"])[
            : query["limit"] + 1
        ]
        return page(request, ((item.position, [_state(item, standing.wanted)]) for item in found), query["limit"])

    @described("items", operation_id="load_items", request=Upload, responses={200: Preview, 202: JobState})
    def post(self, request: Request, slug: str) -> Response:
        """Adds items from a file, all or nothing."""
        return load_reply(request, owner_in_study(request, slug), "items")


class Withdraw(APIView):
    @described("items", operation_id="withdraw_items", request=Ids, responses={200: Count})
    def post(self, request: Request, slug: str) -> Response:
        """Takes items out of the queue, the gold and the report. Their answers are kept."""
        return Response(
            {"count": items.withdraw(lead_in_study(request, slug).study, checked(Ids, request.data)["ids"])}
        )


class Requeue(APIView):
    @described("items", operation_id="requeue_items", request=Ids, responses={200: Count})
    def post(self, request: Request, slug: str) -> Response:
        """Sends withdrawn or skipped items out again."""
        return Response({"count": items.requeue(lead_in_study(request, slug).study, checked(Ids, request.data)["ids"])})
