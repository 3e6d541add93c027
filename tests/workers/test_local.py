import os
import signal
import time
from datetime import timedelta

import pytest
from sqlalchemy import select

from lepidic.services.jobs import failures
from lepidic.services.listing import list_items
from lepidic.store import queue
from lepidic.store.queue import Request
from lepidic.store.tables import AuditEvent
from lepidic_workers import local
from lepidic_workers.kinds import KINDS, Kind, Ready, batches
from lepidic_workers.runner import run_batch
from lepidic_workers.waiting import dispatcher_for, wait
from tests.servers import wait_until
from tests.services.cohort import add_cohort
from tests.stores import Program
from tests.workers import troubles


def enqueue(store, kind, troubles):
    with store.write() as session:
        requests = [
            Request(kind, f"job {number}", {"segmentation_id": number, "trouble": trouble})
            for number, trouble in troubles.items()
        ]
        return queue.enqueue(session, requests)


def test_troubled_jobs_hold_up_no_other_and_each_result_is_written_once(store, monkeypatch):
    monkeypatch.setattr(local, "_run", troubles.run)
    trouble = {2: "crash", 5: "crash once", 7: "raise once", 8: "bad input"}
    ids = enqueue(store, "extract", dict.fromkeys(range(10)) | trouble)
    ids += enqueue(store, "sr", {10: "quote a name"})
    with dispatcher_for(store) as dispatcher:
        wait(store, dispatcher, ids)
    with store.read() as session:
        assert sorted(session.scalars(select(AuditEvent.action))) == list("01345679")
    crash, bad_input, quoting = failures(store, ids)
    assert (crash.item, "process died" in crash.cause) == ("job 2", True)
    assert bad_input.cause == "the mask is too small"
    assert "ValueError" in quoting.cause
    assert "Secret" not in quoting.cause
    assert list_items(store, "jobs")[2]["attempts"] == queue.MAX_ATTEMPTS


def test_batches_shrink_toward_the_end_and_a_job_that_was_tried_goes_alone():
    jobs = [Ready(number, "extract", was_tried=number < 2) for number in range(150)]
    found = list(batches(jobs, runners=2))
    assert [job for batch in found for job in batch] == list(range(150))
    assert list(map(len, found)) == [1, 1, 48, 48, 26, 13, 7, 3, 2, 1]


def test_a_job_that_outlasts_its_lease_keeps_it(store, monkeypatch):
    def slow(store, **_):
        deadline = time.monotonic() + 1.5 * queue.LEASE.total_seconds()
        while time.monotonic() < deadline:
            with store.write() as session:
                queue.give_back(session, queue.is_expired(), "expired")
            time.sleep(0.1)
        return []

    monkeypatch.setattr(queue, "LEASE", timedelta(seconds=2))
    monkeypatch.setattr(troubles, "job", slow)
    monkeypatch.setitem(KINDS, "extract", Kind(f"{troubles.__name__}:job"))
    run_batch(store, enqueue(store, "extract", {0: None}), "test")
    assert [(job["status"], job["attempts"]) for job in list_items(store, "jobs")] == [("done", 1)]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_command_carries_on_without_waiting_for_a_lease(store, tmp_path, stop):
    add_cohort(store, tmp_path)
    lepidic = Program(store.settings)
    with lepidic.start("extract") as process:
        wait_until(lambda: list_items(store, "jobs", status="running"), "a job to start")
        os.killpg(process.pid, stop)
        assert "Traceback" not in process.communicate()[1]
    with dispatcher_for(store) as dispatcher:
        dispatcher.sweep()
    assert list_items(store, "jobs", status="running") == []
    lepidic("extract")
    assert len(list_items(store, "jobs", status="done")) == 16
