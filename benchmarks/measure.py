"""Timing calls and whole processes."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

WORDPRINT = [sys.executable, "-m", "wordprint"]

# A child starts with its parent's peak memory, so a small process stands between this one and the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds = time.perf_counter() - start
open(sys.argv[1], "w").write(f"{seconds} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}")
sys.exit(status)
"""


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_bytes: int
    """Resident, mapped files included."""
    output: str
    errors: str


def process(command: Sequence[Any], stdin: str = "", env: dict[str, str] | None = None) -> Measured:
    with tempfile.NamedTemporaryFile("r") as figures:
        launch = [sys.executable, "-S", "-c", _LAUNCHER, figures.name, *map(str, command)]
        done = subprocess.run(launch, input=stdin, env=env, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{command} ended with status {done.returncode}:\n{done.stderr}")
        seconds, peak = figures.read().split()
    return Measured(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024), done.stdout, done.stderr)


def timed(call: Callable[[], Any], runs: int = 1) -> tuple[float, Any]:
    """The median seconds of so many calls, and the last result."""
    times, result = [], None
    for _ in range(runs):
        result = None
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result
