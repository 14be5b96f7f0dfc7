"""A release's leaderboards: computed in a job, and kept until its runs or its panels change."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.utils.translation import gettext as _

from annotation.competition.scoring.tasks import TASKS, Board, leaderboard, people_against_systems
from annotation.competition.targets import Predictions
from annotation.errors import InputError
from annotation.formats.markdown import markdown_table, markdown_text
from annotation.models import Release, Run, SavedBoard, Study
from annotation.models.study import locked_study
from annotation.reports.rendering.html import drawn
from annotation.reports.rendering.latex import latex_table
from annotation.reports.sections.leaderboard import board_section
from annotation.work.shared_tasks.frozen import key_of, releases_of
from annotation.work.shared_tasks.panels import panels_of, studies_of
from annotation.work.shared_tasks.runs import predictions_of, runs_of


class _Stored(Mapping[int, Predictions]):
    """Runs that are read one at a time, since hundreds would not fit in memory."""

    def __init__(self, runs: Mapping[int, Run]) -> None:
        self.runs = runs

    def __getitem__(self, pk: int) -> Predictions:
        return predictions_of(Run.objects.get(pk=pk))

    def __iter__(self) -> Iterator[int]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)


def is_current(release: Release, saved: SavedBoard | None, *, with_answers: bool = True) -> bool:
    if saved is None or saved.version != release.version:
        return False
    return not with_answers or saved.answers_version == _answers_version(release)


def saved_board(release: Release, task: str) -> SavedBoard | None:
    return release.savedboard_set.filter(task=task).first()


def current_boards(release: Release, task: str) -> dict[str, Any]:
    release.refresh_from_db()
    if (saved := saved_board(release, task)) and is_current(release, saved):
        return saved.boards
    values = {
        "version": release.version,
        "answers_version": _answers_version(release),
        "boards": _compute(release, task),
    }
    with locked_study(release.study_id):
        return release.savedboard_set.update_or_create(task=task, defaults=values)[0].boards


def refresh_boards(study: Study) -> None:
    """A run that is withdrawn meanwhile starts its board again."""
    for release in releases_of(study):
        for task in release.tasks:
            try:
                current_boards(release, task)
            except Run.DoesNotExist:
                current_boards(release, task)


def board_file(release: Release, task: str, name: str, suffix: str) -> tuple[str, str]:
    """The content type and the content of the last board, as `tex`, `md` or `svg`."""
    found = release.savedboard_set.get(task=task).boards
    if suffix == "svg" and name in found["charts"]:
        return "image/svg+xml", found["charts"][name]
    if name not in ("runs", "people") or not found[name] or suffix not in ("tex", "md"):
        raise ObjectDoesNotExist
    section = board_section(name, found[name])
    if suffix == "tex":
        return "application/x-tex; charset=utf-8", latex_table(
            section, f"{section.title}. {section.note}", f"{task}-{name}"
        )
    table = markdown_table(section.columns, (row.cells for row in section.rows), section.text_columns)
    return "text/markdown; charset=utf-8", f"{table}\n{markdown_text(section.note)}\n"


def _answers_version(release: Release) -> int:
    return sum(study.version for study in studies_of(release))


def _compute(release: Release, task: str) -> dict[str, Any]:
    key, runs = (
        key_of(release, task),
        {run.pk: run for run in runs_of(release).filter(task=task).select_related("team")},
    )
    late = {pk for pk, run in runs.items() if run.late}
    boards: dict[str, Any] = {"runs": None, "people": None, "why_no_people": None, "charts": {}}
    if runs:
        boards["runs"] = _named(leaderboard(TASKS[task], key, _Stored(runs), late), runs)
    if panels := panels_of(release, key):
        try:
            board = people_against_systems(TASKS[task], key, _Stored(runs), panels, late)
            boards["people"] = _named(board, runs) | {"made_the_gold": bool(release.frozen["sources"].get("answers"))}
        except InputError as error:
            boards["why_no_people"] = str(error)
    for name in ("runs", "people"):
        if boards[name] and (section := board_section(name, boards[name])).chart:
            boards["charts"][name] = drawn(section)
    return boards


def _named(board: Board, runs: Mapping[int, Run]) -> dict[str, Any]:
    def about(key: Any, kind: str = "run") -> dict[str, Any]:
        if kind != "run":
            return {"run": None, "team": key, "name": _("together") if kind == "panel" else _("average individual")}
        team = runs[key].team
        return {
            "run": key,
            "team": team.name if team else _("Baseline"),
            "name": runs[key].name,
            "kind": "run" if team else "baseline",
        }

    return asdict(board) | {
        "rows": [asdict(row) | about(row.run, row.kind) for row in board.rows],
        "best_by_label": {
            target: [asdict(each) | about(each.run) for each in found] for target, found in board.best_by_label.items()
        },
    }
