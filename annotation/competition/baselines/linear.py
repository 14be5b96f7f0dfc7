"""Linear models on TF-IDF of word 1–2-grams."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge

from annotation.competition.baselines.job import Columns, Job
from annotation.competition.baselines.priors import ONE_CLASS_KINDS, Prior
from annotation.competition.baselines.vocabulary import count_matrix, most_frequent
from annotation.competition.baselines.words import posts_of
from annotation.i18n import gettext as _

MOST_WEIGHTS = 2_000_000
"""N-grams times classes. The solver keeps some thirty copies of them."""
MOST_STEPS = 1000


def ngram_model(job: Job, *, size: int, sublinear: bool, c: float) -> Columns:
    """`c` is the inverse strength of the logistic regression's penalty."""
    if not (priors := job.learnable(*ONE_CLASS_KINDS, "multi-choice", "number")):
        return {}
    classes = max(len(set(prior.values)) if prior.target.kind in ONE_CLASS_KINDS else 1 for prior in priors)
    terms, counts, most_missed = most_frequent(
        (posts_of(example, job.fields) for example in job.training(0, 0.3)),
        (posts_of(example, job.fields) for example in job.training(0.3, 0.6)),
        min(size, MOST_WEIGHTS // classes),
    )
    if most_missed:
        message = _(
            "The vocabulary is approximate: an n-gram that occurs up to %(count)d times may have been left out."
        )
        job.note(message % {"count": most_missed})
    if not terms:
        return {}
    weighting = TfidfTransformer(sublinear_tf=sublinear).fit(counts)
    train = weighting.transform(counts, copy=False)
    test = weighting.transform(count_matrix((posts_of(each, job.fields) for each in job.test()), terms), copy=False)
    columns = {}
    for place, prior in enumerate(priors):
        job.progress(0.7 + 0.2 * place / len(priors))
        rows = train if len(prior.gold) == job.size else train[list(prior.gold)]
        columns[prior.target.name] = _predictions(prior, rows, test, c)
    return columns


def classifier(train: sparse.csr_array, gold: Any, c: float) -> LogisticRegression:
    return LogisticRegression(C=c, max_iter=MOST_STEPS).fit(train, gold)


def _predictions(prior: Prior, train: sparse.csr_array, test: sparse.csr_array, c: float) -> list[Any]:
    if prior.target.kind == "number":
        estimates = Ridge().fit(train.astype(float), prior.values).predict(test)
        return np.clip(estimates, min(prior.values), max(prior.values)).tolist()
    if prior.target.kind == "multi-choice":
        labels = list(prior.counts)
        chances = np.column_stack(
            [_chances(train, [label in keys for keys in prior.values], test, c) for label in labels]
        )
    else:
        labels = [label for label, count in prior.counts.items() if count]
        codes = {label: code for code, label in enumerate(labels)}
        chances = classifier(train, [codes[value] for value in prior.values], c).predict_proba(test)
    return [prior.decide(dict(zip(labels, row.tolist(), strict=True))) for row in chances]


def _chances(train: sparse.csr_array, chosen: list[bool], test: sparse.csr_array, c: float) -> Any:
    if len(set(chosen)) == 1:
        return np.full(test.shape[0], float(chosen[0]))
    return classifier(train, chosen, c).predict_proba(test)[:, 1]
