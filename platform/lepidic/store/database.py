"""Connections that behave alike on SQLite and PostgreSQL."""

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.exc import ArgumentError
from sqlalchemy.pool import ConnectionPoolEntry

from lepidic.errors import InputError
from lepidic.settings import Settings

SQLITE_PATIENCE_S = 120
WRITER_LOCK = 0x4C455049  # any number that no other program locks in our database


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home / "lepidic.sqlite"))
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in {"postgres", "postgresql"}:
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database:
        return url
    raise InputError(
        "LEPIDIC_DATABASE_URL is not understood. "
        "Write it as postgresql://USER:PASSWORD@HOST/DATABASE, or unset it to use SQLite"
    )


def connect(url: URL) -> Engine:
    # Parameters may be identities, and must not reach an error message or a log.
    if url.get_backend_name() == "postgresql":
        options = {"connect_timeout": 10, "client_encoding": "utf8"}
        return create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args=options)
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": SQLITE_PATIENCE_S})
    event.listen(engine, "connect", _set_up_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def snapshots(engine: Engine) -> Engine:
    """The engine with transactions that see no later commit, as SQLite's never do."""
    if engine.dialect.name == "postgresql":
        return engine.execution_options(isolation_level="REPEATABLE READ")
    return engine


def take_turn(connection: Connection) -> None:
    """Wait until no other transaction that took its turn is open, as SQLite's writers always do."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(WRITER_LOCK)))


def _set_up_sqlite(connection: DBAPIConnection, _: ConnectionPoolEntry) -> None:
    connection.isolation_level = None  # we begin transactions; the driver would begin them late
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.cursor().execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A writer locks before it reads, or two of them could act on the same stale rows.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
