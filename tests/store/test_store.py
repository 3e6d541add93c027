import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import select, text
from sqlalchemy.exc import IntegrityError

from lepidic.errors import InputError
from lepidic.store import Store
from lepidic.store.schema import REVISION
from lepidic.store.store import BULK_ROWS, NoStoreError
from lepidic.store.tables import AuditEvent, Base, Nodule
from tests.servers import new_database


def test_models_and_migrations_agree(store):
    with store.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, Base.metadata) == []


def test_the_program_knows_the_newest_migration():
    config = Config(Path(__file__).parents[2] / "alembic.ini")
    assert ScriptDirectory.from_config(config).get_heads() == [REVISION]


def test_reading_makes_no_home_and_storing_makes_a_private_one(settings):
    with pytest.raises(NoStoreError):
        Store(settings)
    assert not settings.home.exists()
    with Store(settings, create=True):
        assert settings.home.stat().st_mode & 0o777 == 0o700


def test_programs_that_start_together_make_one_store(settings):
    def start(_):
        with Store(settings, create=True) as store:
            return store.id

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == 1


def test_writers_lose_no_update(store):
    def add_one(_):
        with store.write() as session:
            event = session.scalars(select(AuditEvent)).one()
            event.detail = {"n": event.detail["n"] + 1}

    with store.write() as session:
        session.add(AuditEvent(actor="test", action="count", detail={"n": 0}))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(100)))
    with store.read() as session:
        assert session.scalar(select(AuditEvent.detail)) == {"n": 100}


@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_the_planner_learns_of_a_bulk_load(store):
    with store.write() as session:
        session.add_all(AuditEvent(actor="test", action="load", detail={}) for _ in range(5))
    store.has_grown(BULK_ROWS)
    with store.read() as session:
        assert (
            session.scalar(text("SELECT reltuples FROM pg_class WHERE relname = 'audit_event'"))
            == 5
        )


def test_foreign_keys_hold_after_a_migration_and_errors_quote_no_parameters(store):
    with pytest.raises(IntegrityError) as error, store.write() as session:
        session.add(Nodule(patient_id=404, name="Secret", named_by_user=True))
    assert "Secret" not in str(error.value)


def test_a_database_of_a_newer_program_is_refused(store, settings):
    with store.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="has version 9999"):
        Store(settings, create=True)
    with pytest.raises(InputError, match="newer Lepidic"):
        Store(settings, upgrade=True)


def test_a_home_and_a_database_that_do_not_belong_together_are_refused(store, postgres_server):
    url = store.settings.database_url or str(store.engine.url)
    elsewhere = replace(store.settings, home=store.home.with_name("other"), database_url=url)
    other_database = replace(store.settings, database_url=new_database(postgres_server))
    for settings in (elsewhere, other_database):
        with pytest.raises(InputError, match="do not belong together"):
            Store(settings, create=True)


def test_a_file_has_its_name_only_once_it_is_whole(store):
    with pytest.raises(KeyboardInterrupt), store.files.batch() as batch:
        batch.put(b"half done")
        raise KeyboardInterrupt
    checksum = store.files.put(b"whole")
    assert checksum == hashlib.sha256(b"whole").hexdigest()
    files = [path for path in store.files.root.rglob("*") if path.is_file()]
    assert [(path, path.read_bytes()) for path in files] == [(store.files.path(checksum), b"whole")]
