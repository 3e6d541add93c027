"""The job table, which is the truth about all work. Brokers and processes only hurry it along."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, cached_property
from typing import Any

from sqlalchemy import ColumnElement, delete, insert, select, tuple_, update
from sqlalchemy.orm import Session, aliased

from lepidic.parallel import chunks
from lepidic.store.tables import Dependency, Job, State
from lepidic.store.tables.base import now

MAX_ATTEMPTS = 3
LEASE = timedelta(seconds=30)
IDS_PER_QUERY = 500
UNFINISHED = (State.PENDING, State.RUNNING)


@dataclass(frozen=True)
class Request:
    kind: str
    subject: str
    """What a message about the job calls it."""
    arguments: dict[str, Any]
    needs: Sequence[int] = ()
    version: str | None = None
    """Of what it reads: with another, the same arguments are new work."""

    @cached_property
    def key(self) -> str:
        return digest(self.kind, self.arguments, self.version)


@dataclass(frozen=True)
class Claim:
    id: int
    attempt: int
    kind: str
    arguments: dict[str, Any]


def digest(*content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def enqueue(session: Session, requests: Sequence[Request]) -> list[int]:
    """The id of each request's job. One that failed, or needs work that runs again, runs again."""
    return [job for chunk in chunks(requests, IDS_PER_QUERY) for job in _enqueue(session, chunk)]


def _enqueue(session: Session, requests: list[Request]) -> list[int]:
    by_key = {request.key: request for request in requests}
    known = session.execute(select(Job.key, Job.id, Job.state).where(Job.key.in_(by_key))).all()
    ids = {key: job for key, job, _ in known}
    again = [job for key, job, state in known if state != State.DONE or by_key[key].needs]
    restart(session, Job.id.in_(again))

    new = [
        {"key": key, "kind": each.kind, "subject": each.subject, "arguments": each.arguments}
        for key, each in by_key.items()
        if key not in ids
    ]
    if new:
        inserting = insert(Job).values(max_attempts=MAX_ATTEMPTS).returning(Job.key, Job.id)
        ids.update(session.execute(inserting, new).all())

    links = {(ids[key], need) for key, request in by_key.items() for need in request.needs}
    linked = select(Dependency.job_id, Dependency.needs_id).where(Dependency.job_id.in_(again))
    links -= {(job, need) for job, need in session.execute(linked)}
    if links:
        session.execute(insert(Dependency), [{"job_id": a, "needs_id": b} for a, b in links])
    return [ids[request.key] for request in requests]


def restart(session: Session, which: ColumnElement[bool]) -> list[int]:
    return _update(
        session,
        which & Job.state.not_in(UNFINISHED),
        state=State.PENDING,
        max_attempts=Job.attempts + MAX_ATTEMPTS,
        sent_at=None,
        error=None,
        finished_at=None,
    )


def cancel(session: Session, which: ColumnElement[bool]) -> list[int]:
    """A job that is running goes on to its end, but its result is not kept."""
    ended = {"state": State.CANCELLED, "error": "it was cancelled", "finished_at": now()}
    return _update(session, which & Job.state.in_(UNFINISHED), **ended)


def remove(session: Session, which: ColumnElement[bool]) -> None:
    """For jobs whose subject is gone, and which no other job needs."""
    session.execute(delete(Dependency).where(Dependency.job_id.in_(select(Job.id).where(which))))
    session.execute(delete(Job).where(which))


@cache
def is_ready() -> ColumnElement[bool]:
    # Look-ups by key, not a join: statistics on a queue are always stale, and the planner would
    # pair every pending job with every other. The newest need is the likeliest to be unfinished.
    needed = aliased(Job)
    state = select(needed.state).where(needed.id == Dependency.needs_id).scalar_subquery()
    blocker = (
        select(Dependency.needs_id)
        .where(Dependency.job_id == Job.id, state.in_(UNFINISHED))
        .order_by(Dependency.needs_id.desc())
        .limit(1)
    )
    return (Job.state == State.PENDING) & blocker.scalar_subquery().is_(None)


def claim(session: Session, ids: Collection[int], runner: str) -> list[Claim]:
    """Take those of the jobs that are ready. Each can be taken by one runner only."""
    claiming = (
        update(Job)
        .where(Job.id.in_(ids), is_ready())
        .values(
            state=State.RUNNING, attempts=Job.attempts + 1, runner=runner, lease_until=now() + LEASE
        )
        .returning(Job.id, Job.attempts, Job.kind, Job.arguments)
        .execution_options(synchronize_session=False)
    )
    return sorted((Claim(*row) for row in session.execute(claiming)), key=lambda each: each.id)


def renew(session: Session, claims: Sequence[Claim]) -> None:
    _update(session, _held(claims), lease_until=now() + LEASE)


def finish(session: Session, claims: Sequence[Claim]) -> list[int]:
    """Mark as done those that are still ours. Only their results may be written."""
    return _update(session, _held(claims), state=State.DONE, error=None, finished_at=now())


def fail(session: Session, claim: Claim, error: str, *, retry: bool) -> None:
    if retry:
        give_back(session, _held([claim]), error)
    else:
        _update(session, _held([claim]), state=State.FAILED, error=error, finished_at=now())


def give_back(session: Session, which: ColumnElement[bool], error: str) -> None:
    """End an attempt that gave no result. The job runs again, unless that was its last."""
    running = which & (Job.state == State.RUNNING)
    spent = Job.attempts >= Job.max_attempts
    _update(session, running & spent, state=State.FAILED, error=error, finished_at=now())
    _update(session, running, state=State.PENDING, error=error, sent_at=None)


def release(session: Session, runner: str) -> None:
    """Give back the jobs of a runner that was stopped, which was no fault of theirs."""
    running = (Job.runner == runner) & (Job.state == State.RUNNING)
    _update(session, running, state=State.PENDING, max_attempts=Job.max_attempts + 1, sent_at=None)


def is_expired() -> ColumnElement[bool]:
    return (Job.state == State.RUNNING) & (Job.lease_until < now())


def _held(claims: Sequence[Claim]) -> ColumnElement[bool]:
    attempts = tuple_(Job.id, Job.attempts).in_([(each.id, each.attempt) for each in claims])
    return Job.id.in_([each.id for each in claims]) & attempts & (Job.state == State.RUNNING)


def _update(session: Session, which: ColumnElement[bool], **values: object) -> list[int]:
    statement = update(Job).where(which).values(**values).returning(Job.id)
    return sorted(session.scalars(statement.execution_options(synchronize_session=False)))
