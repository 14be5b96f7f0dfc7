"""Fields that hold a list of feeds, each a list of posts, or one flat list of posts."""

from collections.abc import Callable, Iterator
from typing import Any

from annotation.errors import InputError, quote
from annotation.formats.cells import as_json
from annotation.i18n import gettext as _

MOST_FEEDS = 1000
LONGEST_BRIEF = 200


def is_feeds(value: Any) -> bool:
    return _is_posts(value) or (type(value) is list and len(value) <= MOST_FEEDS and all(map(_is_posts, value)))


def as_feeds(cell: Any, name: str) -> list[Any]:
    """A table has them as JSON in the cell."""
    value = as_json(cell) if isinstance(cell, str) and cell.lstrip().startswith("[") else cell
    if not is_feeds(value):
        message = _(
            '%(name)s must be a list of up to %(limit)s feeds, as in [["a post", "another"], ["a third"]], or one '
            "list of posts, and each post a text. It is %(value)s."
        )
        raise InputError(message % {"name": quote(name), "limit": f"{MOST_FEEDS:,}", "value": quote(value)})
    return value


def can_be_shown(value: Any, *, as_feeds: bool) -> bool:
    return is_feeds(value) if as_feeds else isinstance(value, str)


def posts_of(value: str | list[Any]) -> Iterator[str]:
    """A plain text counts as one post."""
    for part in [value] if isinstance(value, str) else value:
        yield from [part] if isinstance(part, str) else posts_of(part)


def changed_posts(value: str | list[Any], change: Callable[[str], str]) -> str | list[Any]:
    return change(value) if isinstance(value, str) else [changed_posts(part, change) for part in value]


def in_brief(value: Any) -> Any:
    """What stands for feeds in a table. Anything else stands for itself."""
    if not is_feeds(value):
        return value
    posts = [*posts_of(value)]
    figures = {"feeds": f"{1 if _is_posts(value) else len(value):,}", "posts": f"{len(posts):,}"}
    brief = " · ".join([_("Feeds: %(feeds)s · Posts: %(posts)s") % figures, *posts[:5]])
    return brief if len(brief) <= LONGEST_BRIEF else brief[: LONGEST_BRIEF - 1] + "…"


def _is_posts(value: Any) -> bool:
    return type(value) is list and set(map(type, value)) <= {str}
