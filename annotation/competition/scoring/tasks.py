"""The task formats, and scoring in them. NumPy is loaded only once something is scored."""

from collections.abc import Collection, Mapping
from typing import Any

from annotation.competition.scoring.formats.base import TaskFormat
from annotation.competition.scoring.formats.general import General
from annotation.competition.scoring.formats.hodi import HodiA, HodiB
from annotation.competition.scoring.formats.itamoji import Itamoji
from annotation.competition.scoring.formats.pan import Pan
from annotation.competition.scoring.key import Key, Panels
from annotation.competition.scoring.results import Board, Scores
from annotation.competition.targets import Predictions

__all__ = ["TASKS", "Board", "Key", "Scores", "TaskFormat", "leaderboard", "people_against_systems", "score"]

TASKS: dict[str, TaskFormat] = {
    "general": General(),
    "itamoji": Itamoji(),
    "hodi-a": HodiA(),
    "hodi-b": HodiB(),
    "pan20": Pan(),
}


def score(task: TaskFormat, key: Key, predictions: Predictions) -> Scores:
    from annotation.competition.scoring.marking import Marking

    marking = Marking(task.rules(key.targets), key)
    return marking.scores(marking.of_run(predictions))


def leaderboard(task: TaskFormat, key: Key, runs: Mapping[Any, Predictions], late: Collection[Any] = ()) -> Board:
    """The `late` runs are listed and tested, but have no rank and cannot be the best."""
    from annotation.competition.scoring.board import board

    return board(task.rules(key.targets), key, runs, late, {})


def people_against_systems(
    task: TaskFormat, key: Key, runs: Mapping[Any, Predictions], panels: Panels, late: Collection[Any] = ()
) -> Board:
    """Runs and panels on the items that every panel answered, over the labels that gold has there."""
    from annotation.competition.scoring.board import board

    return board(task.rules(key.targets, with_people=True), key.shared_with(panels), runs, late, panels)
