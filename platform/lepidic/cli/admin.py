"""Commands that look after the queue and the database."""

from typing import Annotated

import typer

from lepidic.cli.options import Home, Json, NoWait, open_store
from lepidic.cli.output import finish
from lepidic.cli.running import running
from lepidic.errors import InputError
from lepidic.parallel import cores
from lepidic.settings import Settings
from lepidic.text import count

app = typer.Typer()
jobs = typer.Typer(help="Wait for, retry or cancel jobs.", no_args_is_help=True)
database = typer.Typer(help="Look after the database.", no_args_is_help=True)
app.add_typer(jobs, name="jobs")
app.add_typer(database, name="db")

JobIds = Annotated[list[int] | None, typer.Argument(min=1, max=2**31 - 1, help="With none, all.")]


@app.command()
def worker(
    concurrency: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Processes.  [default: one to a core]")
    ] = None,
    home: Home = None,
) -> None:
    """Run jobs from the broker until stopped."""
    from lepidic_workers.worker import serve

    if not Settings.from_environment(home).broker_url:
        raise InputError(
            "a worker takes its jobs from a broker. Set LEPIDIC_BROKER_URL, as "
            "redis://HOST:PORT/0; without one, commands run their own jobs"
        )
    with open_store(home, create=True) as store:
        raise typer.Exit(serve(store, concurrency or cores()))


@jobs.command()
def wait(home: Home = None, as_json: Json = False) -> None:
    """Wait for every unfinished job (or, with no broker, run it), and name each failure."""
    from lepidic.services.jobs import failed_jobs, unfinished_jobs

    with running(home) as (store, run):
        ids = unfinished_jobs(store)
        problems = run("Waiting", ids + failed_jobs(store))
    text = f"{count(len(ids), 'job')} ended."
    finish(as_json, {"jobs": len(ids), "problems": problems}, text, problems)


@jobs.command()
def retry(
    ids: JobIds = None, no_wait: NoWait = False, home: Home = None, as_json: Json = False
) -> None:
    """Run failed and cancelled jobs again."""
    from lepidic.services.jobs import retry_jobs

    with running(home, no_wait) as (store, run):
        again = retry_jobs(store, ids or ())
        problems = run("Retrying", again)
    text = f"Started {count(len(again), 'job')} again."
    finish(as_json, {"jobs": len(again), "problems": problems}, text, problems)


@jobs.command()
def cancel(ids: JobIds = None, home: Home = None, as_json: Json = False) -> None:
    """Cancel unfinished jobs, and those that wait for them."""
    from lepidic.services.jobs import cancel_jobs

    with open_store(home) as store:
        cancelled = cancel_jobs(store, ids or ())
    finish(as_json, {"cancelled": cancelled}, f"Cancelled {count(cancelled, 'job')}.")


@database.command()
def upgrade(home: Home = None, as_json: Json = False) -> None:
    """Create the database, or bring it to this program's version."""
    from lepidic.store import Store
    from lepidic.store.schema import REVISION

    with Store(Settings.from_environment(home), create=True, upgrade=True):
        finish(as_json, {"revision": REVISION}, f"The database is at version {REVISION}.")
