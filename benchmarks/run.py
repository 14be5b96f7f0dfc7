"""Prints a table of timings: `python -m benchmarks.run [PART …]`."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from benchmarks.commands import measure_annotating_during_loads, measure_commands, measure_formats  # noqa: E402
from benchmarks.cycles import Figures, measure_cycles  # noqa: E402
from benchmarks.pages import measure_annotating, measure_leading  # noqa: E402
from benchmarks.reports import measure_intervals, measure_replays, measure_reports  # noqa: E402
from benchmarks.shared_tasks import measure_shared_tasks  # noqa: E402
from tests.installation import Installation  # noqa: E402


def measure_data(site: Any) -> Figures:
    for items in (10_000, 100_000):
        yield from measure_commands(site, f"data-{items}", items, answered=items)
        yield from measure_leading(site, f"data-{items}", items)


def measure_million(site: Any) -> Figures:
    yield from measure_commands(site, "million", 1_000_000, answered=333_334)
    yield from measure_formats(site, "million", items=1_000_000)


def measure_start(site: Any) -> Figures:
    site.stop()
    began = time.perf_counter()
    site.start().fetch("/sign-in/")
    yield "`serve` to its first page", f"{time.perf_counter() - began:.2f} s"


PARTS: dict[str, Callable[[Any], Figures]] = {
    "cycles": lambda site: measure_cycles(site, (1000, 10_000, 100_000)),
    "annotating": measure_annotating,
    "data": measure_data,
    "busy": lambda site: measure_annotating_during_loads(site, 100_000),
    "start": measure_start,
    "million": measure_million,
    "reports": measure_reports,
    "intervals": measure_intervals,
    "tasks": measure_shared_tasks,
    "replay": measure_replays,
}


def main() -> None:
    print("| What | Measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder, Installation(folder) as site:
        site.start()
        for part in sys.argv[1:] or PARTS:
            for what, figure in PARTS[part](site):
                print(f"| {what} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
