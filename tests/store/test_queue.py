from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import select, true, update

from lepidic.services.jobs import cancel_jobs, retry_jobs
from lepidic.store import queue
from lepidic.store.queue import Request
from lepidic.store.tables import Job
from lepidic.store.tables.base import now


def do(store, action, *arguments, **options):
    with store.write(in_turn=False) as session:
        return action(session, *arguments, **options)


def enqueue(store, *numbers, needs=()):
    return do(store, queue.enqueue, [Request("extract", "test", {"n": n}, needs) for n in numbers])


def states(store):
    with store.read() as session:
        return list(session.scalars(select(Job.state).order_by(Job.id)))


def expire_leases(store):
    with store.write() as session:
        session.execute(update(Job).values(lease_until=now() - timedelta(seconds=1)))
        queue.give_back(session, queue.is_expired(), "gone")


def test_the_same_work_is_one_job(store):
    first = enqueue(store, 1, 2, 1)
    assert first[0] == first[2] != first[1]
    do(store, queue.finish, do(store, queue.claim, first[:1], "a"))
    assert enqueue(store, 1, 2) == first[:2]
    assert states(store) == ["done", "pending"]


def test_each_job_is_claimed_once(store):
    ids = enqueue(store, *range(40))
    with ThreadPoolExecutor(4) as pool:
        claims = pool.map(lambda n: do(store, queue.claim, [ids[n // 4]], "a"), range(160))
    assert sorted(claim.id for batch in claims for claim in batch) == ids


def test_a_job_starts_once_all_that_it_needs_has_ended_well_or_not(store):
    needs = enqueue(store, 1, 2)
    last = enqueue(store, 3, needs=needs)
    one, two = do(store, queue.claim, needs + last, "a")
    do(store, queue.finish, [one])
    assert do(store, queue.claim, last, "a") == []
    do(store, queue.fail, two, "bad mask", retry=False)
    assert len(do(store, queue.claim, last, "a")) == 1


def test_a_runner_that_lost_its_lease_cannot_finish_or_fail_the_job(store):
    ids = enqueue(store, 1)
    (slow,) = do(store, queue.claim, ids, "slow")
    do(store, queue.give_back, queue.is_expired(), "gone")
    assert states(store) == ["running"]
    expire_leases(store)
    fresh = do(store, queue.claim, ids, "fresh")
    assert do(store, queue.finish, [slow]) == []
    do(store, queue.fail, slow, "late", retry=False)
    assert do(store, queue.finish, fresh) == ids


def test_a_job_that_never_answers_stops_at_its_cap_until_it_is_asked_for_again(store):
    ids = enqueue(store, 1)
    for _ in range(2):
        for _ in range(queue.MAX_ATTEMPTS):
            assert do(store, queue.claim, ids, "a")
            expire_leases(store)
        assert states(store) == ["failed"]
        enqueue(store, 1)


def test_stopping_a_runner_uses_up_no_attempt(store):
    ids = enqueue(store, 1)
    for _ in range(queue.MAX_ATTEMPTS):
        do(store, queue.claim, ids, "stopped")
        do(store, queue.release, "stopped")
    do(store, queue.claim, ids, "a")
    do(store, queue.give_back, true(), "crashed")
    assert states(store) == ["pending"]


def test_cancel_and_retry_reach_the_jobs_that_wait(store):
    first, _ = enqueue(store, 1, 2)
    enqueue(store, 4, needs=enqueue(store, 3, needs=[first]))
    claims = do(store, queue.claim, [first], "a")
    assert cancel_jobs(store, [first]) == 3
    assert do(store, queue.finish, claims) == []
    assert states(store) == ["cancelled", "pending", "cancelled", "cancelled"]
    retry_jobs(store, [first])
    assert states(store) == ["pending"] * 4
