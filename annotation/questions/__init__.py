"""Question types, and the study definition made of them. Nothing outside this package branches on a type."""

from annotation.questions.base import Question
from annotation.questions.choice import Choice
from annotation.questions.ranking import Ranking
from annotation.questions.rating import Rating
from annotation.questions.spans import Spans

QUESTION_TYPES: dict[str, type[Question]] = {
    "choice": Choice,
    "ranking": Ranking,
    "rating": Rating,
    "spans": Spans,
}
