import random

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from statplay.errors import Illegal, NotFound, Stale, StorageError, Unreadable
from statplay.referee.exports import export
from statplay.registry import get_system
from statplay.storage.schema import metadata
from statplay.storage.store import Store
from tests.helpers.support import build_npc, start_fight
from tests.helpers.writers import INITIAL_HP, is_intact_after_kill, spawn_writer, start_long_fight


def test_a_fight_persists_across_stores(store, database_url):
    store.start("barrens", "Tonight’s Fight").play("gm damage thrum 5")
    reopened_store = Store(database_url)
    assert reopened_store.open("tonights-fight")["Thrum"].hp == 17
    assert [(row["name"], row["last"]) for row in reopened_store.fights()] == [("Tonight’s Fight", 1)]
    reopened_store.close()


def test_a_name_is_taken_once_and_free_again_after_deleting(store):
    fight = store.start("barrens", "duel")
    with pytest.raises(Illegal, match="already"):
        store.start("barrens", "DUEL")
    with pytest.raises(NotFound, match='Did you mean "duel"'):
        store.delete("dual")
    store.delete("duel")
    assert store.start("barrens", "duel").head.number == 0
    with pytest.raises(NotFound, match="deleted"):
        fight.play("gm auto")


def test_a_changed_default_table_leaves_a_stored_fight_as_it_was(store, monkeypatch):
    store.start("barrens", "old")
    monkeypatch.setitem(get_system("spix").get_default_tables()["armor"]["plate"], "defense", 5)
    assert store.start("barrens", "new")["Bastu"].defense == 15
    assert store.open("old")["Bastu"].defense == 13


def test_a_move_sent_twice_is_applied_once(store):
    start_long_fight(store)
    posts = [store.open("long").play("gm damage Bob 1", token="click", after=0) for _ in range(2)]
    assert posts[0].entry == posts[1].entry
    assert store.open("long")["Bob"].hp == INITIAL_HP - 1


def test_a_move_from_a_stale_page_raises_stale(store):
    page = start_long_fight(store)
    store.open("long").play("gm damage Bob 1")
    with pytest.raises(Stale, match="moved on"):
        page.play("gm damage Bob 1", after=0)


def test_two_processes_writing_at_once_lose_nothing(store, database_url):
    start_long_fight(store)
    writers = [spawn_writer(database_url, 60) for _ in range(2)]
    confirmed = [int(number) for process in writers for number in process.communicate()[0].split()]
    assert sorted(confirmed) == list(range(1, 121))
    assert store.open("long")["Bob"].hp == INITIAL_HP - 120


def test_a_killed_process_loses_no_confirmed_move_and_leaves_none_half_done(store, database_url):
    start_long_fight(store)
    rng = random.Random(1)
    for _ in range(4):
        assert is_intact_after_kill(store, database_url, rng.random() / 50)


def test_an_entry_stores_only_changed_fields():
    def measure_entry(fighters):
        fight = start_fight("spix", build_npc("Ann"), build_npc("Orc", count=fighters), order="sides")
        return len(str(fight.play("gm damage Orc 2 1").entry.to_stored_dict()))

    assert measure_entry(200) == measure_entry(2)


def test_a_database_from_a_newer_version_is_rejected(store, database_url):
    with store.database.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="from a newer statplay"):
        Store(database_url)


def test_the_migrations_make_the_tables_that_the_code_declares(store):
    with store.database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_last_entries_omit_deleted_fights(store):
    fight, deleted = store.start("barrens", "duel"), store.start("barrens", "deleted")
    fight.play("gm note First")
    store.delete("deleted")
    assert store.load_last_entries([fight.id, deleted.id]) == {fight.id: 1}


def test_a_fight_from_newer_rules_neither_opens_nor_imports(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(type(get_system("spix")), "rules_version", 99)
        record = export(store.start("barrens", "newer"))
    with pytest.raises(Unreadable, match="needs version 99 of the spix rules"):
        store.open("newer")
    with pytest.raises(Unreadable, match="needs version 99 of the spix rules"):
        store.import_record(record, "copy")
    assert [row["name"] for row in store.fights()] == ["newer"]
