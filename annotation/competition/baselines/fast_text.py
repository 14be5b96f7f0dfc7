"""fastText's supervised classifier."""

import tempfile
from pathlib import Path
from random import Random
from typing import Any

import fasttext

from annotation.competition.baselines.job import Columns, Job
from annotation.competition.baselines.priors import ONE_CLASS_KINDS, Prior
from annotation.competition.baselines.vectors import copy_vectors
from annotation.competition.baselines.words import posts_of, words
from annotation.competition.targets import Example
from annotation.errors import InputError
from annotation.i18n import gettext as _

LABEL = "<label>"
"""No word starts like this, because `<` is a word of its own. The same keeps `</s>` from ending a text."""
FEWEST_EPOCHS, MOST_EPOCHS, UPDATES = 5, 100, 100_000
MOST_BUCKETS = 500_000


def fasttext_model(job: Job) -> Columns:
    def line(example: Example) -> str:
        return " ".join(word for post in posts_of(example, job.fields) for word in words(post))

    priors = job.learnable(*ONE_CLASS_KINDS, "multi-choice")
    train, test = list(map(line, job.training(0, 0.2))), list(map(line, job.test()))
    if not any(train):
        return {}
    columns = {}
    with tempfile.TemporaryDirectory() as name:
        folder, options = Path(name), {}
        if job.vectors:
            copy = folder / "words.vec"
            dimensions = copy_vectors(job.vectors, copy, {word for text in train + test for word in text.split()})
            options = {"pretrainedVectors": str(copy), "dim": dimensions}
        for place, prior in enumerate(priors):
            job.progress(0.3 + 0.6 * place / len(priors))
            columns[prior.target.name] = _predictions(prior, train, test, folder / "train.txt", job.seed, options)
    return columns


def _predictions(
    prior: Prior, train: list[str], test: list[str], file: Path, seed: int, options: dict[str, Any]
) -> list[Any]:
    is_multiple = prior.target.kind == "multi-choice"
    codes = {label: f"{LABEL}{code}" for code, label in enumerate([*prior.counts, None])}
    lines = [
        # fastText skips a line without a label, so choosing nothing has one
        f"{' '.join(codes[label] for label in ((value or [None]) if is_multiple else [value]))} {train[place]}\n"
        for place, value in prior.gold.items()
    ]
    rng = Random(seed)
    rng.shuffle(lines)  # it learns in the file's order
    file.write_text("".join(lines), "utf-8", newline="\n")
    try:
        model = fasttext.train_supervised(
            str(file),
            label=LABEL,
            loss="ova" if is_multiple else "softmax",
            wordNgrams=2,
            bucket=min(MOST_BUCKETS, sum(line.count(" ") for line in lines)),
            epoch=max(FEWEST_EPOCHS, min(MOST_EPOCHS, UPDATES // len(lines))),
            lr=0.2,
            thread=1,
            seed=rng.randrange(2**30),
            verbose=0,
            **options,
        )
    except RuntimeError as error:
        raise InputError(_("fastText could not learn from this: %(cause)s") % {"cause": error}) from None
    labels = {code: label for label, code in codes.items()}
    return [
        prior.decide({labels[code]: chance for code, chance in zip(*model.predict(text, k=-1), strict=True)})
        for text in test
    ]
