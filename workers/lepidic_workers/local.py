"""Run jobs in child processes of the command that waits for them."""

import logging
import multiprocessing
import time
import uuid
from collections.abc import Sequence
from concurrent import futures
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from sqlalchemy import select

from lepidic.parallel import cores, process_pool
from lepidic.settings import Settings
from lepidic.store import Store, queue
from lepidic.store.tables import Job, State
from lepidic_workers.kinds import Ready, batches
from lepidic_workers.runner import CRASHED, open_store, run_batch

POLL_S = 0.2
PREFIX = "local-"


@dataclass
class _Slot:
    """A pool of one, because a crash ends every process of its pool."""

    pool: futures.ProcessPoolExecutor = field(default_factory=lambda: process_pool(1))
    future: futures.Future[None] | None = None
    ids: Sequence[int] = ()


class LocalProcesses:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._name = PREFIX + uuid.uuid4().hex
        self._slots: list[_Slot] = []
        self._others = set(multiprocessing.active_children())

    def __enter__(self) -> Self:
        # The system drops the lock with the process, so after kill -9 no one waits for a lease.
        self._alive = self._lock(self._name)
        self._alive.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        # Idle children have nothing to save, and busy ones lose only work that will run again.
        for child in set(multiprocessing.active_children()) - self._others:
            child.kill()
        for slot in self._slots:
            slot.pool.shutdown()
        if self._slots:
            self._release(self._name)
        self._unlock(self._alive)

    def sweep(self) -> None:
        with self._store.read() as session:
            running = select(Job.runner).where(
                Job.state == State.RUNNING, Job.runner.startswith(PREFIX)
            )
            runners = {str(runner) for runner in session.scalars(running.distinct())}
        for runner in runners - {self._name}:
            lock = self._lock(runner)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            self._release(runner)
            self._unlock(lock)
        with self._store.write(in_turn=False) as session:
            queue.give_back(session, queue.is_expired(), CRASHED)

    def step(self, ready: Sequence[Ready]) -> None:
        sent = {job for slot in self._slots for job in slot.ids}
        for ids in batches((job for job in ready if job.id not in sent), cores()):
            if not (slot := self._free_slot()):
                break
            try:
                slot.future = slot.pool.submit(_run, self._store.settings, ids, self._name)
                slot.ids = ids
            except futures.BrokenExecutor:  # killed while it was idle
                self._retire(slot)
        if busy := [slot.future for slot in self._slots if slot.future]:
            futures.wait(busy, POLL_S, futures.FIRST_COMPLETED)
        else:
            time.sleep(POLL_S)
        for slot in list(self._slots):
            if slot.future and slot.future.done():
                self._collect(slot, slot.future)

    def _free_slot(self) -> _Slot | None:
        if all(slot.future for slot in self._slots) and len(self._slots) < cores():
            self._slots.append(_Slot())
        return next((slot for slot in self._slots if not slot.future), None)

    def _collect(self, slot: _Slot, future: futures.Future[None]) -> None:
        try:
            future.result()
        except futures.BrokenExecutor:
            with self._store.write(in_turn=False) as session:
                # A child that dies before it claims must use up attempts too, or this never ends.
                queue.claim(session, slot.ids, self._name)
                queue.give_back(session, Job.id.in_(slot.ids) & (Job.runner == self._name), CRASHED)
            self._retire(slot)
        slot.future, slot.ids = None, ()

    def _retire(self, slot: _Slot) -> None:
        slot.pool.shutdown()
        self._slots.remove(slot)

    def _release(self, runner: str) -> None:
        with self._store.write(in_turn=False) as session:
            queue.release(session, runner)

    def _lock(self, runner: str) -> FileLock:
        return FileLock(self._store.home / "runners" / f"{runner}.lock")

    def _unlock(self, lock: FileLock) -> None:
        Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()


def _run(settings: Settings, ids: Sequence[int], runner: str) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("lepidic").setLevel(logging.INFO)
    run_batch(open_store(settings), ids, runner)
