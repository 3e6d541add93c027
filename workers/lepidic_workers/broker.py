"""Send job ids to Celery workers through Redis. The job table makes up for any that it loses."""

import logging
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Self

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError
from sqlalchemy import ColumnElement, select, update

from lepidic.errors import InputError
from lepidic.parallel import cores
from lepidic.store import Store, queue
from lepidic.store.tables import Dependency, Job
from lepidic.store.tables.base import now
from lepidic_workers.kinds import Ready, batches
from lepidic_workers.runner import CRASHED

log = logging.getLogger(__name__)
TASK = "lepidic.run"
POLL_S = 0.1
RESEND_AFTER = timedelta(seconds=10)
UNREACHABLE = (OperationalError, RedisError)


def celery_app(store: Store) -> Celery:
    url = store.settings.broker_url or ""
    if not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise InputError("LEPIDIC_BROKER_URL must name a Redis server, as redis://HOST:PORT/0")
    app = Celery("lepidic", broker=url, set_as_current=False)
    app.conf.update(
        task_default_queue=f"lepidic-{store.id}",  # installations may share a Redis
        task_ignore_result=True,
        # A killed child's message comes again; the attempt cap keeps that from going on for ever.
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 5, "socket_timeout": 30},
        task_publish_retry=False,
    )
    return app


class Broker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.app = celery_app(store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.app.close()

    def check(self) -> None:
        try:
            self._queued()
        except (*UNREACHABLE, ValueError):
            raise InputError(
                "the broker that LEPIDIC_BROKER_URL names cannot be reached. Start Redis and check "
                "the URL and its password, or unset it to run jobs in local processes"
            ) from None

    def sweep(self) -> None:
        with self._store.write(in_turn=False) as session:
            queue.give_back(session, queue.is_expired(), CRASHED)
        try:
            drained = self._queued() == 0
        except UNREACHABLE:
            log.warning("The broker cannot be reached. Jobs will be sent when it is back.")
            return
        # A job that still waits though the queue is empty was lost. Sending one twice is harmless.
        overdue = Job.sent_at < now() - RESEND_AFTER
        self._send(Job.sent_at.is_(None) | overdue if drained else Job.sent_at.is_(None))

    def step(self, ready: Sequence[Ready]) -> None:
        time.sleep(POLL_S)

    def follow_up(self, ids: Sequence[int]) -> None:
        """Send what waited for these jobs, and those of them that are to be tried again."""
        dependents = select(Dependency.job_id).where(Dependency.needs_id.in_(ids))
        candidates = dependents.union(select(Job.id).where(Job.id.in_(ids)))
        self._send(Job.id.in_(candidates) & Job.sent_at.is_(None))

    def _send(self, which: ColumnElement[bool]) -> None:
        with self._store.write(in_turn=False) as session:
            unsent = select(Job.id).where(which, queue.is_ready()).with_for_update(skip_locked=True)
            marking = update(Job).where(Job.id.in_(unsent)).values(sent_at=now())
            marked = session.execute(
                marking.returning(Job.id, Job.kind, Job.attempts > 0),
                execution_options={"synchronize_session": False},
            ).all()
        try:
            for ids in batches(sorted(Ready(*job) for job in marked), cores()):
                self.app.send_task(TASK, [ids])
        except UNREACHABLE:
            log.warning("The broker cannot be reached. Jobs will be sent when it is back.")

    def _queued(self) -> int:
        with self.app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            return connection.default_channel.client.llen(self.app.conf.task_default_queue)
