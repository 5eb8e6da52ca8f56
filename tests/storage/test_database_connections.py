"""Connection settings, lost PostgreSQL connections, and databases that are not UTF-8."""

import secrets

import pytest
from sqlalchemy import text

from statplay.errors import StorageError
from statplay.storage.database import Database
from statplay.storage.store import Store


def test_sqlite_flushes_the_drive_cache(sqlite_url):
    database = Database(sqlite_url)
    with database.connect() as connection:
        assert connection.scalar(text("PRAGMA fullfsync")) == 1
    database.close()


def test_the_first_move_after_the_server_closed_the_connection_succeeds(postgres, postgres_url):
    store = Store(postgres_url)
    fight = store.start("barrens", "duel")
    with store.database.connect() as connection:
        backend_pid = connection.scalar(text("SELECT pg_backend_pid()"))
    assert postgres.scalar(text("SELECT pg_terminate_backend(:pid, 30000)"), {"pid": backend_pid})
    assert fight.play("gm damage Vol 1").entry.number == 1
    store.close()


@pytest.fixture
def create_database(postgres):
    name = f"test_{secrets.token_hex(8)}"

    def create(encoding):
        options = f"ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"
        postgres.exec_driver_sql(f"CREATE DATABASE {name} {options}")
        return postgres.engine.url.set(database=name).render_as_string(hide_password=False)

    yield create
    postgres.exec_driver_sql(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_new_database_must_be_utf8(create_database, encoding):
    with pytest.raises(StorageError, match=f"has the encoding {encoding}.*UTF-8.*createdb"):
        Store(create_database(encoding))


def test_an_existing_latin1_database_opens_and_refuses_other_text(create_database, monkeypatch):
    url = create_database("LATIN1")
    with monkeypatch.context() as patch:
        # 0.1.0 did not check the encoding.
        patch.setattr(Database, "_require_utf8", lambda _: None)
        Store(url).close()
    store = Store(url)
    store.start("barrens", "Thrüm")
    with pytest.raises(StorageError, match="Restore a backup of it into a UTF-8 database"):
        store.start("barrens", "決闘")
    assert [fight["name"] for fight in store.fights()] == ["Thrüm"]
    store.close()
