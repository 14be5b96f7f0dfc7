from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.work.leading import items
from annotation.work.leading.finding import MARKS, MOST_CONDITIONS, Search
from annotation.work.leading.progress import STATES, Standing, state_of
from annotation.work.results import saved
from api.authentication import lead_in_study, owner_in_study
from api.base import LARGEST_SAFE_INTEGER, Paging, Shape, checked, described, page, page_of
from api.organizing.jobs import ItemUpload, JobState, Preview, load_reply


class ItemQuery(Paging):
    state = serializers.ChoiceField(STATES, required=False, help_text="Stuck items are also unfinished.")
    id = serializers.CharField(required=False)
    q = serializers.CharField(required=False, max_length=500, help_text="A phrase in the id, a field or an output.")
    mark = serializers.ChoiceField(MARKS, required=False)
    batch = serializers.IntegerField(required=False, min_value=1)
    member = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_SAFE_INTEGER),
        required=False,
        max_length=MOST_CONDITIONS,
        help_text="The id of someone who answered it.",
    )
    list = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        max_length=MOST_CONDITIONS,
        help_text="`review`, `disagreement`, `tie`, or a name that the last report gives under `items`.",
    )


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


def _state(item: Any) -> dict[str, Any]:
    return {
        "id": item.key,
        "content": item.fields,
        "outputs": item.outputs,
        "state": state_of(item),
        "answers": item.answered,
        "skips": item.skips,
    }


class Items(APIView):
    parser_classes = [MultiPartParser]

    @described(
        "items", operation_id="list_items", parameters=[ItemQuery], responses={200: page_of("Item", ItemState())}
    )
    def get(self, request: Request, slug: str) -> Response:
        """The items that meet every condition, in the order in which they were loaded or of a ranked list."""
        study, query = lead_in_study(request, slug).study, checked(ItemQuery, request.query_params)
        cursor, limit = query.pop("cursor"), query.pop("limit")
        for name in (lists := query.pop("list", ())):
            saved.check_listed(study, name)
        search = Search(
            Standing(study), text=query.pop("q", None), annotators=query.pop("member", ()), lists=lists, **query
        )
        return page(request, ((place, [_state(item)]) for place, item in search.after(cursor) if item), limit)

    @described("items", operation_id="load_items", request=ItemUpload, responses={200: Preview, 202: JobState})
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
