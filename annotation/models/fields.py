from typing import TYPE_CHECKING, Any

import orjson
from django.db import models


def to_json(value: Any) -> str | None:
    return None if value is None else orjson.dumps(value).decode()


def from_json(text: str | None) -> Any:
    return None if text is None else orjson.loads(text)


if TYPE_CHECKING:
    _Field = models.Field[Any, Any]
else:
    _Field = models.Field


class JSONText(_Field):
    """JSON kept as text. PostgreSQL's jsonb would reorder keys and refuse a text with a NUL in it."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return to_json(value)

    def from_db_value(self, text: str | None, *context: Any) -> Any:
        return from_json(text)
