"""Clocks and tables. Only the standard library, so that a peer's environment can use it too."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

ROUND_S = 0.3
MOST_ROUNDS, ENOUGH_S = 5, 4.0

# A child's peak memory starts at its parent's, so a small process stands between them.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
if done.returncode:
    sys.exit(done.stdout + done.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def milliseconds(calls: Sequence[Callable[[], object]]) -> float:
    """Mean processor time of the calls when warm, in the best of a few rounds."""
    calls[0]()
    rounds: list[float] = []
    began = time.process_time()
    while len(rounds) < MOST_ROUNDS and time.process_time() - began < ENOUGH_S:
        start, done = time.process_time(), 0
        while time.process_time() - start < ROUND_S:
            for call in calls:
                call()
            done += len(calls)
        rounds.append((time.process_time() - start) / done)
    return 1000 * min(rounds)


def metered(
    arguments: Sequence[object], environment: Mapping[str, str] = os.environ
) -> tuple[float, float]:
    """The wall seconds of a new Python process, and the peak MB of it or its largest child."""
    command = [sys.executable, "-c", METER, sys.executable, *map(str, arguments)]
    as_installed = {**environment, "PYTHONDONTWRITEBYTECODE": ""}
    seconds, megabytes = subprocess.check_output(command, env=as_installed).split()
    return float(seconds), float(megabytes)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(figure, cells)), "|", flush=True)


def figure(value: object) -> str:
    """A float has three digits, or all of its whole ones."""
    if isinstance(value, float):
        return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"
    return f"{value:,}" if isinstance(value, int) else str(value or "")
