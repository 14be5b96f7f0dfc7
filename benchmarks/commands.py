"""Whole commands, with Python's start-up included."""

import time
from typing import Any

from benchmarks.cycles import Figures
from benchmarks.inputs import answers, tweets


def timed(site: Any, *arguments: str) -> str:
    began = time.perf_counter()
    site.run(*arguments)
    return f"{time.perf_counter() - began:.2f} s"


def measure_commands(site: Any, slug: str, items: int) -> Figures:
    site.run("create", slug, "--preset", "hate-rationale")
    yield f"`load_items`, {items:,} items", timed(site, "load_items", slug, site.write("items.jsonl", tweets(items)))
    size = f"{3 * items:,} answers"
    yield (
        f"`load_answers`, {size}",
        timed(site, "load_answers", slug, site.write("answers.jsonl", answers(items)), "--simulated"),
    )
    for what in ("answers", "gold"):
        yield f"`export {what}`, {size}", timed(site, "export", slug, what, "--output", "export.jsonl")
    yield f"`report --json`, {size}", timed(site, "report", slug, "--json")
