"""Run a batch of jobs. Local processes and Celery workers both do it this way."""

import logging
import pkgutil
import textwrap
import threading
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Mapper, Session, object_mapper

from lepidic.errors import InputError
from lepidic.store import Store, queue
from lepidic.store.queue import Claim
from lepidic.store.tables import Base, Model
from lepidic_workers.kinds import KINDS

log = logging.getLogger(__name__)
CRASHED = "its process died or stopped answering, perhaps for lack of memory. Run it again"

open_store = cache(Store)
"""A runner's process opens the store once."""


def run_batch(store: Store, ids: Sequence[int], runner: str) -> None:
    """Results and completion commit together, and only for jobs that are still this attempt's."""
    with store.write(in_turn=False) as session:
        claims = queue.claim(session, ids, runner)
    if not claims:
        return
    results: dict[int, Sequence[Base]] = {}
    errors: dict[int, tuple[str, bool]] = {}
    with _lease_renewed(store, claims):
        for claim in claims:
            try:
                function = pkgutil.resolve_name(KINDS[claim.kind].function)
                results[claim.id] = function(store, **claim.arguments)
            except InputError as error:
                errors[claim.id] = str(error), False
            except Exception as error:
                errors[claim.id] = _describe(claim, error), True
                log.warning("Job %d, attempt %d: %s", claim.id, claim.attempt, errors[claim.id][0])

    with store.write(in_turn=False) as session:
        ours = queue.finish(session, [claim for claim in claims if claim.id in results])
        _write(session, [row for job in ours for row in results[job]])
        for claim in claims:
            if claim.id in errors:
                message, may_pass = errors[claim.id]
                queue.fail(session, claim, message, retry=may_pass)


def _write(session: Session, rows: Sequence[Base]) -> None:
    """Each row takes the place of any with its key. A statement per row would outlast many jobs."""
    dialect = import_module(f"sqlalchemy.dialects.{session.get_bind().dialect.name}")
    alike: dict[tuple[Mapper[Base], tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)
    for row in rows:
        if isinstance(row, Model):  # a training fills in a few columns of a row that exists
            session.merge(row)
        else:
            mapper = object_mapper(row)
            values = {key: value for key, value in vars(row).items() if key in mapper.columns}
            alike[mapper, tuple(values)].append(values)
    for (mapper, columns), group in alike.items():
        inserting = dialect.insert(mapper.local_table)
        new = {column: inserting.excluded[column] for column in columns}
        replacing = inserting.on_conflict_do_update(index_elements=mapper.primary_key, set_=new)
        session.execute(replacing, group)


@contextmanager
def _lease_renewed(store: Store, claims: Sequence[Claim]) -> Iterator[None]:
    def renew() -> None:
        while not done.wait(queue.LEASE.total_seconds() / 4):
            try:
                with store.write(in_turn=False) as session:
                    queue.renew(session, claims)
            except DBAPIError:
                log.warning("Could not renew the lease on job %d; trying again", claims[0].id)

    done = threading.Event()
    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _describe(claim: Claim, error: Exception) -> str:
    """Where headers are handled, a library's message may quote an identity, and is left out."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    if KINDS[claim.kind].handles_identities and not isinstance(error, OSError):
        return where
    return f"{where}: {textwrap.shorten(str(error), 400)}"
