"""Which tables, records and warnings reach whom."""

import pytest

import statplay
from statplay.campaign.apply_results import apply_fight_results
from statplay.campaign.dungeon_service import DungeonService
from statplay.campaign.roster_service import RosterService
from statplay.errors import Forbidden
from statplay.parsing.fight_file import load_setup, read_setup
from statplay.referee.principal import Principal
from statplay.referee.public_tables import build_public_setup
from statplay.registry import iter_systems
from statplay.services.access import build_joining_setup, can_disclose_secret_npcs
from statplay.services.catalog import get_bundled_secret_warning
from tests.helpers.secret_dungeons import ANN, BOSSES, build_dungeon
from tests.helpers.support import build_npc, run_cli, start_fight


def play_encounter(store, result, dungeon="Crypt"):
    fight = store.open(DungeonService(store).open_next_encounter(dungeon).data["fight"])
    if result:
        fight.play(f"gm end {result}")
        apply_fight_results(store)
    return fight


def export_as_player(fight):
    """The record, or None if it is refused."""
    try:
        return statplay.export(fight, Principal("Robin"))
    except Forbidden:
        return None


@pytest.mark.parametrize("case", BOSSES)
def test_a_dungeons_boss_is_withheld_until_it_is_beaten(store, case):
    DungeonService(store).start_dungeon("Crypt", build_dungeon(*BOSSES[case]))
    first = play_encounter(store, None)
    assert "7919" not in str(build_joining_setup(first).tables)
    assert (export_as_player(first) is not None) == (case == "no preset")
    first.play("gm end Party")
    retreat = play_encounter(store, "draw")
    wipe = play_encounter(store, "Enemies")
    assert (export_as_player(first) is not None) == (case == "no preset")
    for fight in (retreat, wipe):
        assert export_as_player(fight) is None
        assert not can_disclose_secret_npcs(fight)
    play_encounter(store, "Party")
    victory = play_encounter(store, "Party")
    for fight in (first, retreat, wipe, victory):
        assert statplay.verify(export_as_player(fight)).secret
        assert can_disclose_secret_npcs(fight)


def test_a_beaten_boss_is_disclosed_while_a_later_one_is_not(store):
    data = build_dungeon(*BOSSES["no preset"])
    data["encounters"][0]["fighters"][0]["secret"] = True
    for name in ("Crypt", "Crypt 2"):
        DungeonService(store).start_dungeon(name, data)
    assert export_as_player(play_encounter(store, "Party", "Crypt 2"))
    retreat = play_encounter(store, "draw", "Crypt 2")
    assert export_as_player(retreat) is None
    DungeonService(store).delete_dungeon("Crypt 2")
    assert export_as_player(retreat)


def test_clearing_a_dungeon_does_not_disclose_a_rosters_secret_preset(store):
    rosters, presets = RosterService(store), BOSSES["secret preset"][0]
    rosters.create_roster("Guild", {"system": "adventurer", "tables": {"presets": presets}})
    rosters.add_character(ANN)
    encounters = [{"fighters": [{"name": "Rat", "hp": 3}]}]
    data = {"roster": "Guild", "party": [{"character": "Ann"}], "encounters": encounters}
    DungeonService(store).start_dungeon("Crypt", data)
    assert export_as_player(play_encounter(store, "Party")) is None


@pytest.mark.parametrize("is_played", [True, False])
def test_closing_a_fight_discloses_only_the_secret_presets_that_were_played(is_played):
    tables = {"presets": BOSSES["secret preset"][0]}
    fight = start_fight("adventurer", ANN, build_npc("Rat", hp=3), tables=tables)
    assert export_as_player(fight) is None
    if is_played:
        fight.play("gm add Lich lich")
    fight.play("gm end")
    assert (export_as_player(fight) is not None) == is_played


def test_public_house_rules_apply_beside_a_secret_npc():
    blade = {"kind": "one-handed", "base": 3, "max": 6}
    tables = {
        "numbers": {"base_defense": 9},
        "weapons": {"katana": blade, "doomblade": blade},
        "presets": {"squire": {"class": "warrior", "basic": True}, "lich": {"class": "mage", "basic": True}},
    }
    boss = build_npc("Boss", weapon="doomblade", secret=True)
    fight = start_fight("spix", {"name": "Ann", "preset": "squire"}, boss, tables=tables)
    public = build_public_setup(fight.setup).tables
    assert public.numbers.base_defense == 9
    assert public.weapons.keys() & tables["weapons"].keys() == {"katana"}
    assert public.presets.keys() & tables["presets"].keys() == {"squire"}


def test_players_are_offered_only_presets_that_they_could_write():
    presets = {
        "squire": {"class": "warrior", "basic": True},
        "giant": {"class": "warrior", "basic": True, "hp": 90},
        "titan": {"class": "warrior", "spec": "arms", "might": 5},
        "ghoul": {"NPC": True},
        "broken": {"xyzzy": 1},
    }
    fight = start_fight("spix", ANN, build_npc("Rat"), tables={"presets": presets})
    assert build_public_setup(fight.setup).tables.presets.keys() & presets.keys() == {"squire"}


@pytest.mark.parametrize("name", [name for system in iter_systems() for name in system.find_bundled_fights()])
def test_starting_a_bundled_secret_warns_the_gm(name):
    secret_names = [sheet.name for sheet in load_setup(name).sheets if sheet.secret]
    started = run_cli("start", name)
    assert ("Anyone can read" in started.stderr) == bool(secret_names)
    assert all(item in started.stderr for item in secret_names)
    assert "Anyone can read" not in started.stdout


def test_the_warning_follows_the_numbers_and_not_the_name():
    data = load_setup("raid").to_minimal_dict()
    boss = next(item for item in data["fighters"] if item.get("secret"))
    boss["name"] = "Khan"
    assert "Khan in the bundled fight raid" in get_bundled_secret_warning(read_setup(data))
    boss["hp"] += 1
    assert get_bundled_secret_warning(read_setup(data)) is None
