"""The yardstick: the least that Django and its REST framework can do for a cycle, in one durable transaction."""

import os
from typing import Any

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": os.environ["BARE_DATABASE"],
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
            },
        }
    },
    REST_FRAMEWORK={"DEFAULT_AUTHENTICATION_CLASSES": [], "UNAUTHENTICATED_USER": None},
)
django.setup()

from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.db import connection, models, transaction  # noqa: E402
from django.urls import re_path  # noqa: E402
from rest_framework.decorators import api_view  # noqa: E402
from rest_framework.request import Request  # noqa: E402
from rest_framework.response import Response  # noqa: E402


class Seat(models.Model):
    answers = models.JSONField(null=True)

    objects: Any = models.Manager()

    class Meta:
        app_label = "bare"


@api_view(["POST", "PUT"])
def cycle(request: Request, seat: str = "0") -> Response:
    with transaction.atomic():
        Seat.objects.filter(pk=seat).update(answers=request.data)
        offered = {"assignment": Seat.objects.create().pk, "item": {"text": "x" * 120}}
    return Response(offered | {"next": offered})


urlpatterns = [re_path(r"assignments/(?P<seat>\d+)/", cycle), re_path("next/", cycle)]
application = get_wsgi_application()

if __name__ == "__main__":
    with connection.schema_editor() as editor:
        editor.create_model(Seat)
