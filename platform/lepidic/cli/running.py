"""Hand a command's jobs to whatever runs them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lepidic.cli.options import open_store
from lepidic.cli.output import progress, say
from lepidic.services.outcome import Problem
from lepidic.text import count

if TYPE_CHECKING:
    from lepidic.store import Store

Run = Callable[[str, Sequence[int]], list[Problem]]
"""Takes a word for the progress bar and the jobs, and returns their failures."""


@contextmanager
def running(home: Path | None, no_wait: bool = False) -> Iterator[tuple["Store", Run]]:
    from lepidic.services.jobs import failures
    from lepidic_workers.waiting import dispatcher_for, wait

    with open_store(home) as store, dispatcher_for(store) as dispatcher:

        def run(description: str, jobs: Sequence[int]) -> list[Problem]:
            if no_wait:
                dispatcher.sweep()
                verb = "follows" if store.settings.broker_url else "runs"
                say(f"Queued {count(len(jobs), 'job')}. `lepidic jobs wait` {verb} them.")
                return []
            with progress(description) as advance:
                wait(store, dispatcher, jobs, advance)
            return failures(store, jobs)

        yield store, run
