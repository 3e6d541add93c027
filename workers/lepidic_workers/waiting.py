"""See a list of jobs through to their ends, whoever runs them."""

import logging
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from sqlalchemy import select

from lepidic.services.outcome import Advance, unwatched
from lepidic.store import Store, queue
from lepidic.store.tables import Job, State
from lepidic_workers.kinds import Ready

log = logging.getLogger(__name__)
SWEEP_EVERY_S = 2.0
HINT_AFTER_S = 15.0


class Dispatcher(Protocol):
    def sweep(self) -> None:
        """Give back the jobs of runners that are gone, and send what was lost."""

    def step(self, ready: Sequence[Ready]) -> None:
        """Start what can be started, and return once it is worth looking again."""


@contextmanager
def dispatcher_for(store: Store) -> Iterator[Dispatcher]:
    """Enter it before planning jobs: it fails at once if the broker cannot be reached."""
    if store.settings.broker_url:
        from lepidic_workers.broker import Broker

        with Broker(store) as broker:
            broker.check()
            yield broker
    else:
        from lepidic_workers.local import LocalProcesses

        with LocalProcesses(store) as processes:
            yield processes


def wait(
    store: Store, dispatcher: Dispatcher, ids: Sequence[int], advance: Advance = unwatched
) -> None:
    """Looks at a window of the jobs at a time, so a long list costs no more per job."""
    left = deque(dict.fromkeys(ids))
    total, swept_at, active_at = len(left), -SWEEP_EVERY_S, time.monotonic()
    while left:
        if time.monotonic() - swept_at > SWEEP_EVERY_S:
            dispatcher.sweep()
            swept_at = time.monotonic()
        window = [left.popleft() for _ in range(min(len(left), queue.IDS_PER_QUERY))]
        with store.read() as session:
            unfinished = session.execute(
                select(Job.id, Job.kind, Job.attempts, Job.state, queue.is_ready().label("ready"))
                .where(Job.id.in_(window), Job.state.in_(queue.UNFINISHED))
                .order_by(Job.id)
            ).all()
        ready = [Ready(job.id, job.kind, job.attempts > 0) for job in unfinished if job.ready]
        running = any(job.state is State.RUNNING for job in unfinished)
        if ready or running:
            left.extendleft(job.id for job in unfinished)
        else:  # whatever they need is further on
            left.extend(job.id for job in unfinished)
        advance(total - len(left), total)

        if running or len(unfinished) < len(window):
            active_at = time.monotonic()
        elif time.monotonic() - active_at > HINT_AFTER_S and store.settings.broker_url:
            log.warning("No worker has taken these jobs yet. Is `lepidic worker` running?")
            active_at = float("inf")
        if unfinished:
            dispatcher.step(ready)
    store.has_grown(total)
