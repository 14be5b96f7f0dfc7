"""Ratings for tests, and checks that every result must pass."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd

from annotation.stats.systems.ratings import Ratings
from benchmarks.systems import Setting, simulate_ratings

LABELS = ["item", "system", "annotator"]


def from_frame(frame):
    """Names are numbered in sorted order."""
    numbers = frame.reindex(columns=["rating", "length", "position"]).to_numpy(float).T
    return Ratings(*(pd.factorize(frame[label], sort=True)[0] for label in LABELS), *numbers)


def to_frame(ratings):
    return pd.DataFrame(asdict(ratings)).rename(columns={"value": "rating"})


def simulated(seed=0, **setting):
    return simulate_ratings(Setting(**setting), np.random.default_rng(seed))


def by_system(found, field):
    return [getattr(row, field) for row in sorted(found.leaderboard, key=lambda row: row.system)]


def assert_plain_and_explained(result):
    """Only JSON's own types, ordered intervals, probabilities in range, and a reason beside each missing figure."""
    json.dumps(asdict(result), allow_nan=False)
    pending = [asdict(result)]
    while pending:
        node = pending.pop()
        assert type(node) in (dict, tuple, str, int, float, bool, type(None))
        if isinstance(node, tuple):
            pending += node
        elif isinstance(node, dict):
            pending += node.values()
            for key in node.keys() & {"value", "f", "rate", "tau", "r2", "variance"}:
                assert (node[key] is None) == bool(node["why_undefined"])
            for key in node.keys() & {"p", "p_holm", "rate", "r2", "share"}:
                assert node[key] is None or 0 <= node[key] <= 1 + 1e-9
            for key in node.keys() & {"ci95", "relative_ci95"}:
                assert node[key] is None or node[key][0] < node[key][1]
            if "winner" in node:
                assert (node["winner"] is None) == bool(node["why_no_winner"])
