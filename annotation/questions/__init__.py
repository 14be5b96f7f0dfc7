"""Question types, and the study definition made of them. Nothing outside this package branches on a type."""

from annotation.questions.base import Question
from annotation.questions.types.choice import Choice
from annotation.questions.types.free_text import FreeText
from annotation.questions.types.multi_choice import MultiChoice
from annotation.questions.types.number import Number
from annotation.questions.types.preference import Preference
from annotation.questions.types.ranking import Ranking
from annotation.questions.types.rating import Rating
from annotation.questions.types.spans import Spans

QUESTION_TYPES: dict[str, type[Question]] = {
    "choice": Choice,
    "multi-choice": MultiChoice,
    "number": Number,
    "preference": Preference,
    "ranking": Ranking,
    "rating": Rating,
    "spans": Spans,
    "text": FreeText,
}
