"""Whole commands, with Python's start-up included."""

import statistics
import subprocess
import sys
import time
from typing import Any

from annotation.formats.writers import WRITERS
from benchmarks.cycles import Figures
from benchmarks.inputs import ANSWER, answers, tweets

MAXRSS_PER_MB = 10**6 if sys.platform == "darwin" else 1000
# A child's peak memory starts from its parent's, so a small process stands between this one and the command.
MEASURING = (
    "import os, sys; _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0); "
    "print(usage.ru_maxrss); sys.exit(status > 0)"
)


def timed(site: Any, *arguments: str) -> str:
    began = time.perf_counter()
    command = [sys.executable, "-c", MEASURING, *site.command, *arguments]
    result = subprocess.run(command, env=site.environment, cwd=site.folder, capture_output=True, check=True)
    return f"{time.perf_counter() - began:.2f} s, {int(result.stdout.split()[-1]) / MAXRSS_PER_MB:.0f} MB"


def write(site: Any, name: str, rows: Any, columns: list[str]) -> str:
    with (site.folder / name).open("wb") as file:
        file.writelines(WRITERS[name.rpartition(".")[2]].write(columns, rows))
    return name


def measure_commands(site: Any, slug: str, items: int, *, answered: int) -> Figures:
    site.run("create", slug, "--preset", "hate-rationale")
    yield (
        f"`load_items`, {items:,} items",
        timed(site, "load_items", slug, write(site, "items.jsonl", tweets(items), [])),
    )
    size, file = f"{3 * answered:,} answers", write(site, "answers.jsonl", answers(answered), [])
    yield f"`load_answers`, {size}", timed(site, "load_answers", slug, file, "--simulated")
    for what in ("gold", "answers"):
        yield f"`export {what}`, {size}", timed(site, "export", slug, what, "--output", "export.jsonl")
    yield f"`report --json`, {size}", timed(site, "report", slug, "--json")
    yield f"`analyze --json`, {size}", timed(site, "analyze", "export.jsonl", "--json")


def measure_formats(site: Any, slug: str, *, items: int) -> Figures:
    """Loads `items` from each format, and exports the study's answers to it."""
    for name in WRITERS:
        site.run("create", f"from-{name}", "--preset", "hate-rationale")
        file = write(site, f"items.{name}", tweets(items), ["id", "text"])
        yield f"`load_items`, {items:,} items, {name}", timed(site, "load_items", f"from-{name}", file)
        yield f"`export answers`, {name}", timed(site, "export", slug, "answers", "--output", f"export.{name}")
    yield "`archive`", timed(site, "archive", slug, "archive.zip")
    yield "`create --from` that archive", timed(site, "create", "restored", "--from", "archive.zip")


def measure_annotating_during_loads(site: Any, items: int) -> Figures:
    client = site.client(site.study("hate-rationale", tweets(20_000)), "anna")
    site.run("create", "loading", "--preset", "hate-rationale")
    for command, rows in (("load_items", tweets(items)), ("load_answers", answers(items))):
        file = write(site, "during.jsonl", rows, [])
        client.connection.close()
        offered, times = client.next(), []
        loading = subprocess.Popen(
            [*site.command, command, "loading", file], env=site.environment, cwd=site.folder, stdout=subprocess.DEVNULL
        )
        while loading.poll() is None:
            began = time.perf_counter()
            offered = client.submit(offered, ANSWER)
            times.append((time.perf_counter() - began) * 1000)
            time.sleep(0.01)
        yield (
            f"Cycle during `{command}`, {items:,} items",
            f"95% within {statistics.quantiles(times, n=20)[-1]:.0f} ms; slowest {max(times):.0f} ms",
        )
