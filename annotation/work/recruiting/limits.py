"""How much work one person may take on. A limit holds back the next item, and never refuses an answer."""

import time

from annotation.models import Member, Study, sql

DAY = 24 * 3600
VOLUNTEER_ITEMS_PER_MINUTE = 60
UNLIMITED = 2**31


def quota_left(study: Study, member: Member) -> int:
    quota = study.definition.participation.quota
    return max(quota - member.answered, 0) if quota and member.role == Member.Role.ANNOTATOR else UNLIMITED


def left_today(study: Study, member: Member) -> int:
    """A crowd worker comes only once, so their quota is their limit."""
    cap = study.definition.participation.daily_cap
    if not cap or member.role != Member.Role.ANNOTATOR or member.route == Member.Route.CROWD:
        return UNLIMITED
    return max(cap - member.answered_that_day * (member.day == _today()), 0)


def count_answer(member: Member) -> None:
    sql.update(member, answered_that_day=1 + member.answered_that_day * (member.day == _today()), day=_today())


def is_too_fast(member: Member) -> bool:
    if not member.is_volunteer:
        return False
    statement = "SELECT held_at FROM assignment WHERE member_id = %s ORDER BY id DESC LIMIT 1 OFFSET %s"
    earlier = sql.query(statement, member.pk, VOLUNTEER_ITEMS_PER_MINUTE - 1)
    return bool(earlier) and (earlier[0][0] or 0) > time.time() - 60


def _today() -> int:
    return int(time.time() // DAY)
