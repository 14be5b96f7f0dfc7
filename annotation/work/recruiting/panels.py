"""Panels as wholes: comparing them, and leaving one out."""

from collections import defaultdict
from typing import Any

from annotation.models import Member, SavedReport, Study
from annotation.work.leading import exclusion
from annotation.work.recruiting.entrances import change_entrance

REASON = "Left out with their whole panel"


def leave_out(study: Study, route: str, *, by: Member | None = None) -> int:
    """Excludes all who came by that link, and closes it. Returns how many answers no longer count."""
    change_entrance(study, route, is_open=False)
    return exclusion.set_excluded(study, study.member_set.filter(route=route, excluded=False), True, REASON, by)


def count_again(study: Study, route: str, *, by: Member | None = None) -> int:
    """Whoever was excluded for a reason of their own stays so."""
    return exclusion.set_excluded(study, study.member_set.filter(route=route, exclusion_reason=REASON), False, "", by)


def compared(study: Study) -> list[dict[str, Any]]:
    """From the last report's first question: each panel's means, with each person weighted by their answers."""
    if not (saved := SavedReport.objects.filter(study=study).first()):
        return []
    panel_of, groups = dict(study.member_set.values_list("name", "panel")), defaultdict(list)
    for row in saved.report["questions"][study.definition.questions[0].name]["annotators"]["rows"]:
        groups[panel_of.get(row["annotator"], "")].append(row)

    def mean(rows: list[dict[str, Any]], name: str) -> float | None:
        known = [row for row in rows if row.get(name) is not None]
        return (
            sum(row[name] * row["answers"] for row in known) / sum(row["answers"] for row in known) if known else None
        )

    return [
        {"name": panel, "people": len(rows), "answers": sum(row["answers"] for row in rows)}
        | {name: mean(rows, name) for name in ("agreement", "accuracy")}
        for panel, rows in sorted(groups.items())
    ]
