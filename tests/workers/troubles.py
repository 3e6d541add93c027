"""Jobs that misbehave, for child processes to run."""

import os
import signal
from pathlib import Path

from lepidic.errors import InputError
from lepidic.store.tables import AuditEvent


def job(store, segmentation_id, trouble=None):
    marker = Path(store.home, f"tried-{segmentation_id}")
    first = not marker.exists()
    marker.touch()
    if trouble == "crash" or (trouble == "crash once" and first):
        os.kill(os.getpid(), signal.SIGKILL)
    if trouble == "raise once" and first:
        raise TimeoutError("a passing fault")
    if trouble == "bad input":
        raise InputError("the mask is too small")
    if trouble == "quote a name":
        raise ValueError("Secret^Patient is not valid")
    return [AuditEvent(actor="test", action=str(segmentation_id), detail={})]


def run(settings, ids, runner):
    """Stands where a local child starts, and makes `job` what an extraction is."""
    from lepidic_workers.kinds import KINDS, Kind
    from lepidic_workers.runner import open_store, run_batch

    KINDS["extract"] = Kind(f"{__name__}:job")
    KINDS["sr"] = Kind(f"{__name__}:job", handles_identities=True)
    run_batch(open_store(settings), ids, runner)
