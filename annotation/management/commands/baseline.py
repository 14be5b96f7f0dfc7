from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.competition.baselines.catalogue import BASELINES
from annotation.competition.scoring.tasks import TASKS, score
from annotation.management.base import ReleaseCommand
from annotation.models import Release
from annotation.reports.figures import figure
from annotation.work.shared_tasks import frozen, runs


class Command(ReleaseCommand):
    help = "Train a baseline on a release, and put it on the leaderboard."

    def add_release_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("baseline", metavar="BASELINE", choices=BASELINES, help=", ".join(BASELINES))
        parser.add_argument("--task", help="needed where the release has several")
        parser.add_argument("--vectors", metavar="FILE", type=Path, help="for fasttext: pretrained vectors, as .vec")
        parser.add_argument("--output", metavar="FILE", type=Path, help="also write its run, in the task’s format")

    def run_on(self, release: Release, options: dict[str, Any]) -> None:
        task = frozen.task_of(release, options["task"])
        with self.loading("Training") as progress:
            run = runs.run_baseline(release, task, options["baseline"], vectors=options["vectors"], progress=progress)
        if options["output"]:
            self.write(options["output"], [runs.run_file(run)[1]])
        scores = score(TASKS[task], frozen.key_of(release, task), runs.predictions_of(run))
        self.say(f"{run.name}. {scores.columns[0].label}: {figure(scores.metrics[scores.ranked_by], 4)}")
