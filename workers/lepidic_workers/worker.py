"""The Celery worker."""

import logging
import os
import socket
from functools import cache
from typing import Any

from celery import bootsteps
from sqlalchemy.exc import DBAPIError

from lepidic.parallel import keep_freed_memory, limit_threads
from lepidic.settings import Settings
from lepidic.store import Store
from lepidic_workers.broker import TASK, Broker
from lepidic_workers.runner import open_store, run_batch

log = logging.getLogger(__name__)
SWEEP_EVERY_S = 5.0


def serve(store: Store, concurrency: int) -> int:
    """Run until a signal stops it, and return the exit status."""
    settings = store.settings
    broker = Broker(store)
    broker.check()
    limit_threads()
    keep_freed_memory()
    store.engine.dispose()  # a forked child must inherit no connection

    @broker.app.task(name=TASK, shared=False)
    def run(ids: list[int]) -> None:
        run_batch(open_store(settings), ids, f"{socket.gethostname()}:{os.getpid()}")
        _own_broker(settings).follow_up(ids)

    def sweep() -> None:
        try:
            broker.sweep()
        except DBAPIError:
            log.warning("The database cannot be reached. Jobs will go on when it is back.")
        finally:
            store.engine.dispose()

    class Sweeper(bootsteps.StartStopStep):
        """In the consumer's event loop: a thread would not be safe in a process that forks."""

        requires = ("celery.worker.consumer.tasks:Tasks",)

        def start(self, consumer: Any) -> None:
            self.line = consumer.connection.default_channel.pool.make_connection()
            self.tick()
            self.timer = consumer.timer.call_repeatedly(SWEEP_EVERY_S, self.tick)

        def tick(self) -> None:
            # An acknowledgement that Redis missed keeps its prefetch slot for ever, and a consumer
            # with no free slot never learns that its connection broke. Ours broke too, and its
            # error makes Celery connect anew.
            self.line.send_command("PING", check_health=False)
            self.line.read_response()
            sweep()

        def stop(self, consumer: Any) -> None:
            if timer := getattr(self, "timer", None):
                timer.cancel()
                self.line.disconnect()

    broker.app.steps["consumer"].add(Sweeper)
    worker = broker.app.Worker(
        hostname=f"lepidic-{os.getpid()}@{socket.gethostname()}",
        concurrency=concurrency,
        loglevel="INFO",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return worker.exitcode or 0


@cache
def _own_broker(settings: Settings) -> Broker:
    return Broker(open_store(settings))
