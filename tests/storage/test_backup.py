import gzip

import pytest

from statplay.campaign.dungeon_service import DungeonService
from statplay.campaign.links import GM_GRANTEE, CampaignLinks
from statplay.campaign.tournament_service import TournamentService
from statplay.errors import Illegal, Unreadable
from statplay.storage.backup import create_backup, restore_backup
from statplay.storage.seats import Seats
from statplay.storage.store import Store
from tests.helpers.database_dump import dump_rows
from tests.helpers.rosters import WOLF, build_mages, import_roster, load_sheet, play_roster_fight
from tests.helpers.support import run_cli


def populate_store(store):
    """Insert a row into every campaign table, and return a player's key."""
    import_roster(store)
    encounters = [{"fighters": [WOLF]}]
    DungeonService(store).start_dungeon("Mine", {"party": [{"character": "Cat"}], "encounters": encounters})
    DungeonService(store).open_next_encounter()
    tournaments = TournamentService(store)
    tournaments.start_tournament("Cüp", {"system": "pool", "fighters": build_mages(2, hp=2)})
    tournaments.get_standings()
    links = CampaignLinks.from_name(store, "tournament", "Cüp")
    links.issue_seat_key(links.issue_keys([GM_GRANTEE])[GM_GRANTEE], GM_GRANTEE, store.open("Cüp R1 M1").id, None)
    (_, issued), _ = tournaments.issue_match_seats("Cüp")
    play_roster_fight(store, "unpaid", ["Ivy", WOLF], "gm end Ivy")
    return issued.key


def test_a_backup_round_trips_between_backends(store, tmp_path):
    first, last = (Store(f"sqlite:///{tmp_path / name}") for name in ("first.db", "last.db"))
    key = populate_store(first)
    create_backup(first.database, tmp_path / "there")
    restore_backup(store.database, tmp_path / "there")
    create_backup(store.database, tmp_path / "back")
    restore_backup(last.database, tmp_path / "back")
    assert dump_rows(first) == dump_rows(store) == dump_rows(last)

    for copy in (first, store):
        fight, player = Seats(copy).open(key)
        assert fight.play("attack Mage 2", player).entry.dice
        assert load_sheet(copy, "Ivy")["points"] == 6
    first.close()
    last.close()


def test_overwriting_requires_an_explicit_option(sqlite_store, tmp_path):
    create_backup(sqlite_store.database, tmp_path / "empty")
    sqlite_store.start("barrens", "kept")
    with pytest.raises(Illegal, match="exists already"):
        create_backup(sqlite_store.database, tmp_path / "empty")
    with pytest.raises(Illegal, match="is not empty"):
        restore_backup(sqlite_store.database, tmp_path / "empty")
    assert sqlite_store.fights()
    restore_backup(sqlite_store.database, tmp_path / "empty", replace=True)
    assert not sqlite_store.fights()


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[: len(content) // 2],
        lambda content: content[:-5] + bytes([content[-5] ^ 1]) + content[-4:],
        lambda content: gzip.compress(gzip.decompress(content).rpartition(b'{"end"')[0]),
        lambda content: b"name,class\n",
        lambda content: b"",
    ],
)
def test_a_damaged_backup_changes_nothing(sqlite_store, tmp_path, damage):
    file = tmp_path / "backup"
    sqlite_store.start("barrens", "old")
    create_backup(sqlite_store.database, file)
    sqlite_store.start("barrens", "new")
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(Unreadable, match="not a complete statplay backup"):
        restore_backup(sqlite_store.database, file, replace=True)
    assert len(sqlite_store.fights()) == 2


def test_the_commands_move_everything_to_another_home(tmp_path, monkeypatch):
    run_cli("start", "barrens")
    assert "1 fight" in run_cli("backup", tmp_path / "backup").stdout
    monkeypatch.setenv("STATPLAY_HOME", str(tmp_path / "new"))
    assert run_cli("restore", tmp_path / "backup").exit_code == 0
    assert run_cli("show", "barrens").exit_code == 0
