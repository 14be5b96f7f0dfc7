"""Stored data and its invariants. Times are seconds since 1970, UTC."""

from annotation.models.assignment import Assignment, PendingAnswers, Revision
from annotation.models.history import Batch, Guidelines
from annotation.models.item import Item
from annotation.models.job import Job
from annotation.models.people import Link, Member, Token, User
from annotation.models.review import Decision, Flag
from annotation.models.saved import SavedPart, SavedReport
from annotation.models.shared_task import Release, ReleasePart, Run, SavedBoard, Team
from annotation.models.study import Study

__all__ = [
    "Assignment",
    "Batch",
    "Decision",
    "Flag",
    "Guidelines",
    "Item",
    "Job",
    "Link",
    "Member",
    "PendingAnswers",
    "Release",
    "ReleasePart",
    "Revision",
    "Run",
    "SavedBoard",
    "SavedPart",
    "SavedReport",
    "Study",
    "Team",
    "Token",
    "User",
]
