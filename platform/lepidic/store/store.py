"""An open installation: its database and its home folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from lepidic.errors import InputError
from lepidic.settings import Settings
from lepidic.store import schema
from lepidic.store.database import connect, database_url, snapshots, take_turn
from lepidic.store.files import FileStore, replacing
from lepidic.store.tables import Base, Installation

BULK_ROWS = 2000


class NoStoreError(InputError):
    def __init__(self, home: Path) -> None:
        super().__init__(
            f"nothing is stored in {home} yet. Start with `lepidic ingest` or "
            "`lepidic import cases`, or name another home with --home"
        )


class Store:
    def __init__(self, settings: Settings, *, create: bool = False, upgrade: bool = False) -> None:
        self.settings = settings
        self.home = settings.home
        self.files = FileStore(self.home / "files")
        self._marker = self.home / "installation"
        self.engine = connect(database_url(settings))
        self._writer = self.engine.execution_options(writes=True)
        self._reader = snapshots(self.engine)
        try:
            self.id = self._open(create, upgrade)
        except BaseException:
            self.engine.dispose()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    def read(self) -> Session:
        """A session that sees the store as it is at its first query."""
        return Session(self._reader)

    @contextmanager
    def write(self, *, in_turn: bool = True) -> Iterator[Session]:
        """A transaction that commits when the block ends.

        Writers take turns, so that what one has read stays true until it commits. Runners of jobs
        need not: each of their statements guards itself.
        """
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            if in_turn:
                take_turn(session.connection())
            yield session

    def has_grown(self, rows: int) -> None:
        """PostgreSQL takes a minute to notice a bulk load, and plans quadratic joins till then."""
        if rows >= BULK_ROWS and self.engine.dialect.name == "postgresql":
            with self.engine.begin() as connection:
                connection.exec_driver_sql(
                    f"ANALYZE (SKIP_LOCKED) {', '.join(Base.metadata.tables)}"
                )

    def _open(self, create: bool, upgrade: bool) -> str:
        if not self._marker.exists():
            if create:
                self._create()
            elif self.settings.database_url is None or not schema.stored_revision(self.engine):
                raise NoStoreError(self.home)
        revision = schema.stored_revision(self.engine)
        if revision is None or not self._marker.exists():
            raise self._mismatch()
        if revision != schema.REVISION:
            if not upgrade:
                raise InputError(
                    f"the database has version {revision}, and this program needs "
                    f"{schema.REVISION}. Run `lepidic db upgrade` with the newer Lepidic"
                )
            schema.upgrade(self.engine)
        if (identity := self._identity()) != self._marker.read_text():
            raise self._mismatch()
        return identity

    def _create(self) -> None:
        from filelock import FileLock

        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.home / "installation.lock"):
            if self._marker.exists():
                return
            if schema.stored_revision(self.engine) is None:
                schema.upgrade(self.engine)
            with self.write() as session:
                installation = session.scalars(select(Installation)).one()
                if installation.has_home:
                    raise self._mismatch()
                self.home.chmod(0o700)
                self.files.root.mkdir(exist_ok=True)
                with replacing(self._marker) as draft:
                    draft.write_text(installation.id)
                installation.has_home = True

    def _identity(self) -> str:
        with self.read() as session:
            return session.scalars(select(Installation.id)).one()

    def _mismatch(self) -> InputError:
        return InputError(
            f"the home {self.home} and the database do not belong together. Give every command "
            "and worker the same LEPIDIC_HOME and LEPIDIC_DATABASE_URL"
        )
