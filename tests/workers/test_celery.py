import re
from contextlib import ExitStack
from dataclasses import replace

import pytest
import redis
from sqlalchemy import update

from lepidic.services.extraction import plan_extraction
from lepidic.services.listing import list_items
from lepidic.services.selection import Selection
from lepidic.settings import Settings
from lepidic.store import Store, queue
from lepidic.store.tables import Job
from lepidic.store.tables.base import now
from lepidic_workers.broker import TASK, Broker
from tests.servers import free_port, new_database, redis_server, wait_until
from tests.services.cohort import add_cohort
from tests.stores import Program


@pytest.fixture
def store(tmp_path, postgres_server, redis_url):
    settings = Settings(tmp_path / "home", new_database(postgres_server), redis_url)
    with Store(settings, create=True) as opened:
        add_cohort(opened, tmp_path)
        yield opened


def test_workers_alone_take_a_training_from_its_extractions_to_its_report(store):
    lepidic = Program(store.settings)
    lepidic("train", "m", "--recipe", "baseline", "--target", "ais-mia", "--no-wait")
    with lepidic.worker() as log:
        wait_until(lambda: list_items(store, "models", status="ready"), "the model")
    assert "AUC" in (store.home / "reports/m.html").read_text()
    assert "secret" not in log.read_text().lower()


def test_lost_doubled_and_abandoned_messages_each_give_one_result(store, redis_url):
    ids = plan_extraction(store, "original", Selection())
    with Broker(store) as broker:
        broker.sweep()
        with redis.from_url(redis_url) as client:
            assert client.delete(broker.app.conf.task_default_queue) == 1
        for _ in range(3):
            broker.app.send_task(TASK, [ids[:4]])
    with store.write() as session:
        queue.claim(session, ids[-2:], "a worker that died")
        session.execute(update(Job).values(lease_until=now()))
    with Program(store.settings).worker():
        wait_until(lambda: len(list_items(store, "jobs", status="done")) == 16, "every job")
    assert [job["attempts"] for job in list_items(store, "jobs")] == [1] * 14 + [2] * 2


def test_a_worker_whose_acknowledgements_were_lost_with_redis_goes_on(store):
    def ended(kind):
        return [job for job in list_items(store, "jobs", status="done") if job["kind"] == kind]

    with ExitStack() as first, ExitStack() as second:
        port = free_port()
        lepidic = Program(
            replace(store.settings, broker_url=first.enter_context(redis_server(port)))
        )
        lepidic("train", "m", "--recipe", "baseline", "--target", "ais-mia", "--no-wait")
        with lepidic.worker("--concurrency", 1) as log:
            wait_until(lambda: list_items(store, "jobs", status="running"), "a job to start")
            first.close()
            wait_until(lambda: re.search("Couldn't ack|broker lost", log.read_text()), "a failure")
            second.enter_context(redis_server(port))
            wait_until(lambda: ended("fit"), "the model")


def test_a_broker_that_is_down_is_named_without_its_password_and_nothing_changes(store):
    down = replace(store.settings, broker_url=f"redis://:hunter2@127.0.0.1:{free_port()}/0")
    message = Program(down)("extract", status=2).stderr
    assert "LEPIDIC_BROKER_URL" in message
    assert "hunter2" not in message
    assert list_items(store, "jobs") == []
