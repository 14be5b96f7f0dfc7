"""A cycle: submit one answer and get the next item."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from annotation.site.child import THREADS_PER_WEB_PROCESS
from benchmarks.inputs import ANSWER, tweets
from tests.installation import ApiClient, Installation, wait_for

ROUNDS = 5
CYCLES_PER_ROUND = 55
CLIENTS = 8

Figures = Iterator[tuple[str, str]]


def measure_cycles(site: Any, sizes: Sequence[int]) -> Figures:
    """The sizes take turns, so that a drift in the machine's speed falls on all alike."""
    crowds = {}
    for size in sizes:
        slug = site.study("hate-rationale", tweets(size))
        crowds[f"{size:,} items"] = [site.client(slug, f"a{number}") for number in range(CLIENTS)]
    with _bare_server(site.folder) as port:
        crowds["bare Django view"] = [ApiClient(port, "study", "") for _ in range(CLIENTS)]
        alone: dict[str, list[float]] = {name: [] for name in crowds}
        together: dict[str, list[float]] = {name: [] for name in crowds}
        rates: dict[str, list[float]] = {name: [] for name in crowds}
        for _ in range(ROUNDS):
            for name, crowd in crowds.items():
                alone[name] += _cycle_times(crowd[0])
                began = time.perf_counter()
                with ThreadPoolExecutor(CLIENTS) as pool:
                    times = [each for client_times in pool.map(_cycle_times, crowd) for each in client_times]
                rates[name].append(len(times) / (time.perf_counter() - began))
                together[name] += times
    for name in crowds:
        yield f"Cycle, one client, {name}", f"{statistics.median(alone[name]) * 1000:.2f} ms"
    for name in crowds:
        slowest = statistics.quantiles(together[name], n=20)[-1]
        yield (
            f"Cycles, eight clients, {name}",
            f"{statistics.median(rates[name]):.0f} a second; 95% within {slowest * 1000:.0f} ms",
        )


def _cycle_times(client: Any) -> list[float]:
    client.connection.close()  # the server drops a connection that stood idle
    offered, times = client.next(), []
    for _ in range(CYCLES_PER_ROUND):
        began = time.perf_counter()
        offered = client.submit(offered, ANSWER)
        times.append(time.perf_counter() - began)
    return times


@contextmanager
def _bare_server(folder: Path) -> Iterator[int]:
    probe = Installation(folder)
    environment = probe.environment | {"BARE_DATABASE": str(folder / "bare.sqlite3")}
    subprocess.run([sys.executable, "-m", "benchmarks.bare"], env=environment, check=True)
    options = (
        f"--interface wsgi --no-log --port {probe.port} --workers {min(os.cpu_count() or 1, 4)} --blocking-threads "
        f"{THREADS_PER_WEB_PROCESS} --workers-kill-timeout 1"
    )
    server = subprocess.Popen(
        [sys.executable, "-m", "granian", *options.split(), "benchmarks.bare:application"], env=environment
    )
    try:
        wait_for(probe.is_listening)
        time.sleep(2)  # until every process has loaded Django
        yield probe.port
    finally:
        server.terminate()
        server.wait()
