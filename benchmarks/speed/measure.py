"""Time and peak memory of whole processes."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def python(*arguments: object, cache: Path | None = None) -> Cost:
    """The cost of one Python process. Nothing that it does runs in another."""
    environment = os.environ | ({"KGSPARQL_CACHE": str(cache)} if cache else {})
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, env=environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {arguments}")
    unit = 1e9 if sys.platform == "darwin" else 1e9 / 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss / unit)


def kgsparql(*arguments: object, cache: Path) -> Cost:
    """The cost of one command."""
    return python("-m", "kgsparql", "--quiet", *arguments, cache=cache)


def median(measure, runs: int = 3) -> Cost:
    """The middle one of several runs."""
    return sorted(measure() for _ in range(runs))[runs // 2]


def in_turn(ours, theirs, runs: int = 3) -> tuple[Cost, float]:
    """Our cost and their seconds, from the turn with the middle ratio, since machines drift."""
    turns = [(ours(), theirs()) for _ in range(runs)]
    return sorted(turns, key=lambda turn: turn[0].seconds / turn[1])[runs // 2]


def report(work: str, ours: object, against: object, ratio: str) -> None:
    """One row of the table."""
    print(f"| {work} | {ours} | {against} | {ratio} |", flush=True)
