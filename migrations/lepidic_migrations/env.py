"""Run by Alembic: on the store's own connection, or on the database that the settings name."""

from alembic import context
from sqlalchemy import Connection

from lepidic.settings import Settings
from lepidic.store.database import connect, database_url
from lepidic.store.schema import migrating
from lepidic.store.tables import Base


def migrate(connection: Connection) -> None:
    context.configure(connection, target_metadata=Base.metadata, render_as_batch=True)
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    settings = Settings.from_environment()
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with migrating(connect(database_url(settings))) as opened:
        migrate(opened)
