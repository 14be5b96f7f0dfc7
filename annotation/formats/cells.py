"""Values from cells, which are text in CSV and TSV and may be anything in JSON Lines."""

import re
from typing import Any

import orjson

from annotation.errors import InputError, quote
from annotation.i18n import gettext as _

LONGEST_NAME = 200
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def as_name(cell: Any, what: str) -> str:
    """An id, or the name of a person or a system. Only the spaces around it are dropped."""
    if is_blank(cell):
        raise InputError(_("The %(what)s is empty.") % {"what": what})
    if type(cell) not in (str, int):  # a float may already have lost digits
        raise InputError(
            _("The %(what)s %(value)s must be text or a whole number of at most 19 digits. Put it in quotes.")
            % {"what": what, "value": quote(cell)}
        )
    name = str(cell).strip()
    if len(name) > LONGEST_NAME or CONTROL_CHARACTER.search(name):
        raise InputError(
            _("The %(what)s %(value)s must be one line of at most %(limit)d characters.")
            % {"what": what, "value": quote(name), "limit": LONGEST_NAME}
        )
    return name


def as_json(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    try:
        return orjson.loads(cell)
    except orjson.JSONDecodeError as error:
        raise InputError(
            _("%(value)s is not valid JSON (%(cause)s).") % {"value": quote(cell), "cause": error.msg}
        ) from None


def as_number(cell: Any) -> Any:
    """The number that a cell spells, with a decimal point or comma; otherwise the cell."""
    if isinstance(cell, str) and re.fullmatch(r"[+-]?\d{1,15}([.,]\d{1,2})?", cell.strip()):
        return float(cell.replace(",", "."))
    return cell
