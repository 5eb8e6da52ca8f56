"""Locked, full and damaged SQLite files: each gives a clear error, and loses no data."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event

from statplay.errors import StorageError
from statplay.storage import database
from statplay.storage.store import Store
from tests.helpers.support import run_cli


@pytest.fixture
def path(home):
    store = Store()
    store.start("barrens", "duel").play("gm damage Vol 1")
    store.close()
    return home / "statplay.db"


def test_a_locked_database_refuses_the_move_and_takes_it_later(path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0.05)
    fight = Store().open("duel")
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StorageError, match=r"locked.*Another program"):
            fight.play("gm damage Vol 1")
    assert fight["Vol"].hp == 13
    assert fight.play("gm damage Vol 1").entry.number == 2


def test_a_full_disk_rejects_the_move_atomically(path):
    store = Store()
    store.close()
    event.listen(store.database.engine, "connect", lambda db, _: db.execute("PRAGMA max_page_count=1"))
    fight = store.open("duel")
    with pytest.raises(StorageError, match=r"full.*Free some space"):
        fight.play("gm note " + "é" * 3900)
    assert fight.head.number == Store().open("duel").head.number == 1


def test_a_read_only_database_can_still_be_read(path):
    fight = Store(f"sqlite:///file:{path.as_posix()}?mode=ro&uri=true").open("duel")
    with pytest.raises(StorageError, match=r"readonly.*writable"):
        fight.play("gm damage Vol 1")
    assert fight["Vol"].hp == 13


@pytest.mark.parametrize("intact_bytes", [0, 100, 5000])
def test_a_damaged_file_is_named_and_not_overwritten(path, intact_bytes):
    damaged = path.read_bytes()[:intact_bytes] + b"\xff" * 20_000
    path.write_bytes(damaged)
    result = run_cli("show", "duel")
    assert (result.exit_code, "restore a backup" in result.stderr) == (1, True)
    assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    "change", ["UPDATE fights SET state = '{'", "UPDATE entries SET body = '1'", "DELETE FROM entries"]
)
def test_a_damaged_row_is_named(path, change):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(change)
    assert "the fight duel is damaged" in run_cli("show", "duel").stderr


def test_error_names_a_data_directory_that_cannot_be_created(home):
    home.write_text("a file is in the way")
    assert f"cannot use {home}" in run_cli("list").stderr


def test_a_bad_url_is_not_echoed(monkeypatch):
    monkeypatch.setenv("STATPLAY_DATABASE", "hunter2@host")
    assert run_cli("list").stderr.startswith("STATPLAY_DATABASE must name SQLite")
