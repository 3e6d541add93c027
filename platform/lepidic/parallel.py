"""Child processes, one to a core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def limit_threads() -> None:
    """Keep numerical libraries that load from now on, here or in a child, to one thread.

    Processes already fill the cores, and sums then add up in the same order on every worker.
    """
    for name in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{name}_NUM_THREADS"] = "1"


def collect_less_often() -> None:
    """Imports and the ORM make many lasting objects, which Python would keep walking through."""
    gc.set_threshold(50_000)


def keep_freed_memory() -> None:
    """Stop glibc from returning each job's arrays to the system, to fault them in for the next.

    It keeps up to twice the largest block that was ever freed (see M_MMAP_THRESHOLD in mallopt).
    """
    bytes(16 * 2**20)


def process_pool(size: int) -> ProcessPoolExecutor:
    """Children are spawned, because a fork after OpenMP has run hangs or aborts."""
    limit_threads()
    return ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _serve_parent)


def map_in_processes(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on all cores, and never more than a few items ahead of its consumer."""
    with process_pool(cores()) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * cores():
                yield running.popleft().result()
        yield from (future.result() for future in running)


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    collect_less_often()
    keep_freed_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
