"""Baselines that guess. An item's draw depends on the seed and its id, and not on the order of the items."""

from random import Random

from annotation.competition.baselines.job import Columns, Job
from annotation.competition.baselines.priors import text_of
from annotation.competition.targets import Example, Target
from annotation.questions.types.span_styles import Span, from_positions


def weighted_random(job: Job) -> Columns:
    return {
        prior.target.name: [prior.draw(example, _dice(job, prior.target, example)) for example in job.test()]
        for prior in job.priors
    }


def random_spans(job: Job) -> Columns:
    def marked(target: Target, example: Example) -> list[Span]:
        rng = _dice(job, target, example)
        return from_positions([place for place in range(len(text_of(example, target))) if rng.random() < 0.5])

    return {
        target.name: [marked(target, example) for example in job.test()]
        for target in job.targets
        if target.kind == "spans"
    }


def _dice(job: Job, target: Target, example: Example) -> Random:
    return Random(f"{job.seed} {target.name} {example['id']}")
