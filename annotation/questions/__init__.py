"""Question types, and the study definition made of them. Nothing outside this package branches on a type."""

from annotation.questions.base import Question
from annotation.questions.choice import Choice
from annotation.questions.free_text import FreeText
from annotation.questions.multi_choice import MultiChoice
from annotation.questions.number import Number
from annotation.questions.ranking import Ranking
from annotation.questions.rating import Rating
from annotation.questions.spans import Spans

QUESTION_TYPES: dict[str, type[Question]] = {
    "choice": Choice,
    "multi-choice": MultiChoice,
    "number": Number,
    "ranking": Ranking,
    "rating": Rating,
    "spans": Spans,
    "text": FreeText,
}
