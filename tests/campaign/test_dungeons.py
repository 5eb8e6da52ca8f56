import json

import pytest

from statplay.campaign.dungeon_service import DungeonService
from statplay.errors import Forbidden, Illegal, Invalid
from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.referee.principal import Principal
from tests.helpers.dungeons import PARTY, PARTY_NAMES, build_encounter, get_progress, open_encounter, start_dungeon
from tests.helpers.rosters import import_roster, load_sheet
from tests.helpers.support import run_cli

SOLO_PARTY = [{"name": "Ann", "class": "warrior", "spec": "arms", "phy": 5, "tactics": "basic"}]


def test_five_players_are_wiped_out_and_clear_it_at_the_second_try(any_store):
    import_roster(any_store)
    dungeons = start_dungeon(any_store, PARTY, build_encounter("Rat", 8), build_encounter("Ogre", 400))
    dungeon_odds = dungeons.estimate_odds(runs=20).data
    assert dungeon_odds["deadliest"] in ("Ogre", None)

    fight = open_encounter(dungeons)
    with pytest.raises(Illegal, match="Mine 1 is under way"):
        dungeons.open_next_encounter()
    for move in ("gm damage Ivy 20", "gm damage Cat 5", "Wall attack Rat phy [9]", "gm end"):
        fight.play(move)
    assert get_progress(dungeons) == (1, 1)
    dungeons.perform_activity("Mine", "Dawn", "heal Cat [5 3]")

    fight = open_encounter(dungeons)
    assert [fight[name].hp for name in PARTY_NAMES] == [26, 20, 10, 22, 19]
    for name in PARTY_NAMES:
        fight.play(f"gm damage {name} 99")
    fight.play("gm end")
    assert get_progress(dungeons) == (2, 0)

    fight = open_encounter(dungeons)
    assert (fight.name, fight["Rat"].hp) == ("Mine 1 try 2", 8)
    # The healer regains nothing yet, since the tank posts first.
    assert [fight[name].hp for name in PARTY_NAMES] == [13, 10, 10, 11, 11]
    fight.play("gm end Party")
    open_encounter(dungeons).play("gm end Party")
    assert dungeons.get_status().data["done"]
    assert load_sheet(any_store, "Wall")["points"] == 5 + 1 - 1 + 2
    with pytest.raises(Illegal, match="has been cleared"):
        dungeons.open_next_encounter()


def test_after_a_draw_the_same_encounter_is_ahead(store):
    dungeons = start_dungeon(store, SOLO_PARTY, build_encounter("Rat", 8))
    open_encounter(dungeons).play("gm end draw")
    assert get_progress(dungeons) == (1, 0)
    assert open_encounter(dungeons).name == "Mine 1 (2)"


def test_the_chance_of_clearing_carries_wounds_from_one_encounter_to_the_next(store):
    dungeons = start_dungeon(store, SOLO_PARTY, build_encounter("Bear", 70), build_encounter("Twin", 70))
    dungeon_odds = dungeons.estimate_odds(runs=1500).data
    full_hp_odds = compute_odds(BattleSnapshot(open_encounter(dungeons).setup), method="simulate", fights=1500).win[
        "Party"
    ]
    assert dungeon_odds["encounters"][1]["reached"] == pytest.approx(full_hp_odds, abs=0.05)
    assert dungeon_odds["clear"] < full_hp_odds**2 - 0.15
    assert dungeon_odds["deadliest"] == "Twin"


def test_players_see_no_future_or_secret_encounter(store):
    dungeons = start_dungeon(store, SOLO_PARTY, build_encounter("Rat", 8), build_encounter("Lich", 777, secret=True))
    assert "Lich" not in str(dungeons.get_status())
    assert "Lich" in str(dungeons.get_status(gm=True))
    with pytest.raises(Forbidden):
        dungeons.estimate_odds(principal=Principal("Pat"))


def test_every_encounter_is_checked_before_anything_is_stored(store, guild):
    with pytest.raises(Invalid, match="encounter 2: Ghost: a dungeon NPC needs game_hp or hp"):
        start_dungeon(store, PARTY, build_encounter("Rat", 8), {"fighters": [{"name": "Ghost"}]})
    with pytest.raises(Invalid, match="may have 1 tank"):
        start_dungeon(store, [PARTY[0], {"character": "Cat", "role": "tank"}], build_encounter("Rat", 8))
    with pytest.raises(Illegal, match="pool has no dungeons; use adventurer"):
        DungeonService(store).start_dungeon(
            "Mine", {"system": "pool", "party": [{"name": "A"}], "encounters": [build_encounter("B", 1)]}
        )
    assert DungeonService(store).list_dungeons().data == []


def test_the_printed_example_runs_from_the_command_line(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(run_cli("dungeon", "new").stdout, encoding="utf-8")
    dungeon_odds = json.loads(run_cli("dungeon", "odds", file, "--runs", 20, "-f", "json").stdout)
    assert [share["title"] for share in dungeon_odds["encounters"]][-1] == "The ship"
    assert "Chance of clearing" in run_cli("dungeon", "start", file, "--runs", 20).stdout
    assert "is open as The Deadmines 1" in run_cli("dungeon", "next").stdout
    assert "The party goes on: 2 to go." in run_cli("do", "The Deadmines 1", "gm end Party").stdout
    assert json.loads(run_cli("roster", "list", "-f", "json").stdout) == []
    assert run_cli("dungeon", "delete", "the deadmines").exit_code == 0
