"""Work to do, and the record of what was done. Nothing here holds a patient's identity."""

import datetime as dt
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from lepidic.store.tables.base import Base, Key, now


class Installation(Base):
    """One row, which ties the database to its home folder and to its queue."""

    __tablename__ = "installation"

    id: Mapped[str] = mapped_column(primary_key=True)
    has_home: Mapped[bool]


class State(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(Base):
    __tablename__ = "job"
    # A claim or a message may outlive its job, so an id is never used again.
    __table_args__ = (Index(None, "state", "sent_at"), {"sqlite_autoincrement": True})

    id: Mapped[Key]
    key: Mapped[str] = mapped_column(unique=True)
    """The same work always has the same key, so asking twice does it once."""
    kind: Mapped[str]
    subject: Mapped[str] = mapped_column(index=True)
    arguments: Mapped[dict[str, Any]]
    state: Mapped[State] = mapped_column(default=State.PENDING)
    attempts: Mapped[int] = mapped_column(default=0)
    """Only ever grows: a runner may finish the job only under the number that it claimed."""
    max_attempts: Mapped[int]
    runner: Mapped[str | None]
    lease_until: Mapped[dt.datetime | None]
    sent_at: Mapped[dt.datetime | None]
    error: Mapped[str | None]
    created_at: Mapped[dt.datetime] = mapped_column(default=now)
    finished_at: Mapped[dt.datetime | None]


class Dependency(Base):
    """A job starts once each job that it needs has ended, well or not."""

    __tablename__ = "dependency"

    job_id: Mapped[int] = mapped_column(ForeignKey("job.id"), primary_key=True)
    needs_id: Mapped[int] = mapped_column(ForeignKey("job.id"), primary_key=True, index=True)


class AuditEvent(Base):
    __tablename__ = "audit_event"

    id: Mapped[Key]
    time: Mapped[dt.datetime] = mapped_column(default=now)
    actor: Mapped[str]
    action: Mapped[str]
    detail: Mapped[dict[str, Any]]
