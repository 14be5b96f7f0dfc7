"""A shared task from release to leaderboard, by command, API and page."""

import json
import statistics
import time
import timeit
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import requests

from benchmarks.commands import timed, write
from benchmarks.cycles import Figures
from benchmarks.inputs import answers, tweets

OPTIONS = ("--task", "hodi-a")


def measure_shared_tasks(site: Any) -> Figures:
    for items in (10_000, 100_000):
        slug = f"task-{items}"
        site.run("create", slug, "--preset", "hate-rationale")
        site.run("load_items", slug, write(site, "items.jsonl", tweets(items), []))
        site.run("load_answers", slug, write(site, "answers.jsonl", answers(items), []), "--simulated")
        yield from ((f"{what}, {items:,} items", figure) for what, figure in _steps(site, slug))


def _steps(site: Any, slug: str) -> Figures:
    yield "`release`", timed(site, "release", slug, "v1", "--format", "hodi")
    yield "`task --files`", timed(site, "task", slug, "v1", "--files", "data.zip")
    yield "`baseline tfidf`", timed(site, "baseline", slug, "v1", "tfidf", *OPTIONS, "--output", "run.tsv")
    headers = {"Authorization": f"Token {site.run('task', slug, 'v1', '--add-team', 'team').strip()}"}
    files = {"file": ("run.tsv", (site.folder / "run.tsv").read_bytes())}
    began = time.perf_counter()
    requests.post(f"{site.url}/api/v1/task/runs/", {"task": "hodi-a"}, files=files, headers=headers).raise_for_status()
    yield "A run sent and checked", f"{time.perf_counter() - began:.2f} s"
    page = urlsplit(site.run("task", slug, "v1", "--publish", "--public").split()[-1]).path
    yield "`leaderboard`, with the panel", timed(site, "leaderboard", slug, "v1", *OPTIONS)
    assert json.loads(site.run("leaderboard", slug, "v1", *OPTIONS, "--people", "--json"))["rows"]
    seconds = statistics.median(timeit.repeat(partial(site.fetch, page), number=1, repeat=9))
    yield "The public leaderboard", f"{1000 * seconds:.0f} ms"
