"""Record who did what. The details are counts, names of models and pseudonyms: no identities."""

import getpass
import os

from sqlalchemy.orm import Session

from lepidic.store import Store
from lepidic.store.tables import AuditEvent


def audit(session: Session, action: str, **detail: object) -> None:
    try:
        actor = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        actor = f"user {os.getuid()}"
    session.add(AuditEvent(actor=actor, action=action, detail=detail))


def record(store: Store, action: str, **detail: object) -> None:
    """In a transaction of its own, for an action that took several or none."""
    with store.write() as session:
        audit(session, action, **detail)
