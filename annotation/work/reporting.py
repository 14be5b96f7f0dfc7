"""A study's report: computed afresh, or saved with its charts for the dashboard."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from annotation.models import Assignment, Member, SavedReport, Study
from annotation.reports.report import AnsweredItem, question_reports
from annotation.work.progress import study_progress
from annotation.work.reading import stored_items


def study_report(study: Study) -> dict[str, Any]:
    contributors: dict[int, Member] = {}
    surplus = 0

    def answered_items() -> Iterator[AnsweredItem]:
        nonlocal surplus
        members: dict[int, Member] = {}
        for item in stored_items(study, only_answered=True):
            if item.withdrawn:
                continue
            counted = {}
            for each in item.answers:
                if each.status != Assignment.SUBMITTED:
                    surplus += 1
                    continue
                if each.member_id not in members:  # someone may join while this runs
                    members = study.member_set.in_bulk()
                member = contributors[each.member_id] = members[each.member_id]
                counted[member.name] = each.answers
            yield AnsweredItem(item.fields, item.outputs, counted)

    questions = question_reports(study.definition, answered_items())
    return {
        "study": study.slug,
        "title": study.title,
        "progress": asdict(study_progress(study)),
        "annotators": len(contributors),
        "simulated_annotators": sum(member.source == Member.Source.SIMULATED for member in contributors.values()),
        "surplus_answers": surplus,
        "questions": questions,
    }


def save_report(study: Study) -> None:
    """Saved under the version read beforehand, so that answers arriving meanwhile leave it marked as stale."""
    from annotation.reports.charts import draw_charts

    started = time.time()
    report = study_report(study)
    values = {"version": study.version, "computed_at": started, "report": report, "charts": draw_charts(report)}
    SavedReport.objects.update_or_create(study=study, defaults=values)
