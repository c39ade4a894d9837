"""Shared by the benchmarks: fair timing on a noisy machine, and tables in Markdown."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median

from tabulate import tabulate

SEGLAB = [sys.executable, "-m", "seglab.experiments"]

# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def race(rivals: Mapping[str, Callable[[], object]], rounds: int = 5) -> dict[str, float]:
    """Median warm seconds of each rival. They take turns, so that noise hits all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds + 1):
        for name, rival in rivals.items():
            start = time.perf_counter()
            rival()
            seconds[name].append(time.perf_counter() - start)
    return {name: median(times[1:]) for name, times in seconds.items()}


def measure_command(command: Sequence[object], **environment: str) -> tuple[float, float]:
    """Wall seconds and peak megabytes of a command."""
    result = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, command)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise RuntimeError(result.stderr)
    seconds, peak = map(float, result.stdout.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def print_table(title: str, rows: Iterable[Mapping[str, object]]) -> None:
    print(f"### {title}\n")
    print(tabulate(list(rows), headers="keys", tablefmt="github", floatfmt=".3g"), end="\n\n")
