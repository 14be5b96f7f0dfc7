"""Stored data and its invariants. Times are seconds since 1970, UTC."""

from annotation.models.assignment import Assignment, PendingAnswers, Revision
from annotation.models.item import Item
from annotation.models.job import Job, SavedReport
from annotation.models.people import Link, Member, Token, User
from annotation.models.study import Study

__all__ = [
    "Assignment",
    "Item",
    "Job",
    "Link",
    "Member",
    "PendingAnswers",
    "Revision",
    "SavedReport",
    "Study",
    "Token",
    "User",
]
