import time
from datetime import UTC, datetime

from django import template
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince, timeuntil
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from annotation.models.fields import to_json

register = template.Library()

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))


@register.filter
def ago(moment: float) -> str:
    if time.time() - moment < 60:
        return _("just now")
    return _("%(time)s ago") % {"time": timesince(datetime.fromtimestamp(moment, UTC), depth=1)}


@register.filter
def until(moment: float) -> str:
    return timeuntil(datetime.fromtimestamp(moment + 60, UTC), depth=1)


@register.filter
def as_cell(value: object) -> str:
    return (value if isinstance(value, str) else to_json(value) or "")[:300]
