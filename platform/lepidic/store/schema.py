"""Which version of the tables a database has, and how it gets the current one."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Engine, inspect, text

from lepidic.errors import InputError
from lepidic.store.database import take_turn

REVISION = "0001"
"""The newest migration. It is repeated here because importing Alembic would slow every command."""


def stored_revision(engine: Engine) -> str | None:
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(text("SELECT version_num FROM alembic_version"))


def upgrade(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    config.set_main_option("script_location", "lepidic_migrations:.")
    with migrating(engine) as connection:
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError:
            raise InputError(
                "the database was made by a newer Lepidic, or by another program. "
                "Install the newer version, or name another database"
            ) from None


@contextmanager
def migrating(engine: Engine) -> Iterator[Connection]:
    """One transaction for a whole migration."""
    with engine.execution_options(writes=True).connect() as connection:
        if connection.dialect.name == "sqlite":
            # SQLite alters a table by copying and dropping it, which foreign keys would prevent.
            connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
        connection.detach()  # so that no later transaction gets it from the pool
        with connection.begin():
            take_turn(connection)
            yield connection
