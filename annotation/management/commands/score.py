from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotation.competition.scoring.formats import itamoji
from annotation.competition.scoring.formats.inference import infer_key
from annotation.competition.scoring.results import Board, Confusion, Scores
from annotation.competition.scoring.tasks import TASKS, Key, leaderboard, score
from annotation.competition.targets import Predictions
from annotation.errors import InputError, quote
from annotation.formats.table import Table
from annotation.i18n import gettext as _
from annotation.management.plain import PlainCommand
from annotation.reports.figures import figure, interval
from annotation.reports.rendering.text import as_table

DIGITS = 4
MOST_LABELS_IN_MATRIX = 10


class Command(PlainCommand):
    help = "Score runs against a gold file, with no study and no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("task", metavar="TASK", choices=TASKS, help=", ".join(TASKS))
        parser.add_argument("gold", metavar="GOLD", type=Path)
        parser.add_argument("runs", metavar="RUN", type=Path, nargs="+", help="several give a board with intervals")
        parser.add_argument("--json", action="store_true")
        parser.add_argument(
            "--target",
            metavar="COLUMN[:KIND[:LABELS]]",
            action="append",
            default=[],
            help="for general: a column to score, as in mood:choice:sad,glad; may be repeated; by default inferred",
        )
        parser.add_argument("--labels", help="for itamoji: score over just these labels, or over “faces”")

    def handle(self, *arguments: Any, **options: Any) -> None:
        task = TASKS[options["task"]]
        runs: dict[str, Predictions] = {}
        with ExitStack() as stack:
            paths = [options["gold"], *dict.fromkeys(options["runs"])]
            gold, *tables = (stack.enter_context(Table(path, str(path))) for path in paths)
            key = self._key(gold, tables, options)
            for table in tables:
                for name, predictions in task.read_runs(table, key):
                    runs[f"{table.file}: {name}" if name in runs else name] = predictions
        if len(runs) > 1:
            board = leaderboard(task, key, runs)
            result, lines = asdict(board), _board_lines(board)
        else:
            scores = score(task, key, *runs.values())
            result, lines = scores.metrics, _score_lines(scores)
        if options["json"]:
            self.say_json(result)
        else:
            self.say("\n".join(lines))

    def _key(self, gold: Table, runs: Sequence[Table], options: dict[str, Any]) -> Key:
        for option, task in (("target", "general"), ("labels", "itamoji")):
            if options[option] and options["task"] != task:
                raise InputError(_("--%(option)s is for the task %(task)s.") % {"option": option, "task": task})
        if options["task"] == "general":
            key = infer_key(gold, runs, options["target"])
            columns = ", ".join(f"{quote(target.name)} ({target.kind})" for target in key.targets)
            self.note(_("Scoring %(columns)s. --target names other columns, kinds or labels.") % {"columns": columns})
        else:
            key = TASKS[options["task"]].read_key(gold)
        if options["labels"]:
            key = itamoji.over_labels(key, options["labels"])
        elif options["task"] == "itamoji" and {*key.gold[itamoji.EMOJI.name].values()} <= {*itamoji.FACES}:
            self.note(_("Gold has only faces, but macro F1 is over all 25 labels. For the 15, add --labels faces."))
        for name, golds in key.gold.items():
            if count := len(key.ids) - len(golds):
                self.note(
                    _("Items left out of %(name)s for want of gold: %(count)d.") % {"name": quote(name), "count": count}
                )
        return key


def _figures(*values: float | None) -> list[str]:
    return [figure(value, DIGITS) for value in values]


def _score_lines(scores: Scores) -> Iterator[str]:
    metrics = [[each.label, *_figures(scores.metrics[each.name])] for each in scores.columns]
    yield as_table([*metrics, [_("Items"), scores.items]])
    for name, target in scores.targets.items():
        if target.labels:
            rows = (
                [each.label, *_figures(each.precision, each.recall, each.f1), each.support] for each in target.labels
            )
            yield "\n" + as_table([[name, _("Precision"), _("Recall"), _("F1"), _("Support")], *rows])
        if target.confusion and len(target.confusion.labels) <= MOST_LABELS_IN_MATRIX:
            yield "\n" + _matrix(target.confusion)


def _matrix(confusion: Confusion) -> str:
    rows = ([label, *counts] for label, counts in zip(confusion.labels, confusion.counts, strict=True))
    return as_table([[_("Gold ↓ Predicted →"), *confusion.labels], *rows])


def _board_lines(board: Board) -> Iterator[str]:
    leading, *others = board.columns
    rows = (
        [
            f"{row.rank}{'*' if row.tied_with_best else ''}",
            row.run,
            *_figures(row.value),
            interval(row.ci95, DIGITS),
            "< 0.001" if row.p_value is not None and row.p_value < 0.001 else figure(row.p_value, 3),
            *_figures(*(row.scores.metrics[each.name] for each in others)),
        ]
        for row in board.rows
    )
    yield as_table(
        [[_("Rank"), _("Run"), leading.label, _("95% interval"), "p", *(each.label for each in others)], *rows]
    )
    yield "\n" + _("* The best, or cannot be told apart from it (paired bootstrap, Holm’s correction, p ≥ 0.05).")
    yield _("Items: %(items)s.") % {"items": figure(board.items)}
    for name, labels in board.best_by_label.items():
        if labels:
            best = ([each.label, *_figures(each.f1), each.support, each.run] for each in labels)
            yield "\n" + as_table([[name, _("Best F1"), _("Support"), _("Run")], *best])
