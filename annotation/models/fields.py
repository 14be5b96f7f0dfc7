from typing import TYPE_CHECKING, Any

import orjson
from django.db import models

_Field = models.Field[Any, Any] if TYPE_CHECKING else models.Field


def to_json(value: Any) -> str | None:
    return None if value is None else orjson.dumps(value).decode()


def from_json(text: str | None) -> Any:
    return None if text is None else orjson.loads(text)


class JSONText(_Field):  # type: ignore[misc, valid-type]
    """JSON kept as text. PostgreSQL's jsonb would reorder keys and refuse a text with a NUL in it."""

    _pyi_private_set_type: Any
    _pyi_private_get_type: Any

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return to_json(value)

    def from_db_value(self, text: str | None, *context: Any) -> Any:
        return from_json(text)
