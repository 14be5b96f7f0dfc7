"""The shapes of requests and replies."""

from typing import Any

from rest_framework import serializers

LARGEST_SAFE_INTEGER = 2**53 - 1


class Shape(serializers.Serializer[Any]):
    pass


class Submission(Shape):
    answers = serializers.DictField(help_text="By question name. A per-output value is an object keyed by output key.")
    revision = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=0,
        max_value=LARGEST_SAFE_INTEGER,
        help_text="A submission whose revision is not above the stored one changes nothing.",
    )
    seconds = serializers.FloatField(
        required=False, allow_null=True, min_value=0, max_value=1e9, help_text="Time in view."
    )


class Before(Shape):
    before = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_SAFE_INTEGER)


class OwnProgress(Shape):
    answered = serializers.IntegerField()
    left = serializers.IntegerField(help_text="At most this many items remain for the caller.")


class Assignment(Shape):
    assignment = serializers.IntegerField()
    item = serializers.DictField(
        help_text="The shown fields and, where there are any, `outputs` as a list of `key` and `text`."
    )
    status = serializers.ChoiceField(["held", "submitted", "surplus", "skipped"])
    revision = serializers.IntegerField()
    answers = serializers.DictField(required=False)


class NextAssignment(Assignment):
    progress = OwnProgress()


class Outcome(Shape):
    status = serializers.ChoiceField(["submitted", "surplus", "skipped"])
    next = Assignment(allow_null=True)
    ahead = Assignment(allow_null=True, help_text="With `?ahead=1`, the item after the next.")
    retry_after = serializers.IntegerField(allow_null=True, help_text="Seconds to wait, while seats may still return.")
    progress = OwnProgress()


class Error(Shape):
    detail = serializers.CharField()
