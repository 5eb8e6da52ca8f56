"""Results follow fighters and sides through renames, side changes and one-fight overrides."""

import pytest
from sqlalchemy import insert

from statplay.campaign.pending_results import link_characters
from statplay.campaign.repository import lock_campaign
from statplay.campaign.roster_join import join_as_character
from statplay.campaign.roster_service import RosterService
from statplay.campaign.tournament_service import TournamentService
from statplay.errors import Illegal, Invalid
from statplay.referee.exports import export, verify
from statplay.referee.gm_commands import add_fighter_entries
from statplay.storage import schema
from tests.helpers.dungeons import PARTY, build_encounter, get_progress, open_encounter, start_dungeon
from tests.helpers.rosters import (
    WOLF,
    get_results,
    import_demo,
    import_roster,
    load_sheet,
    parametrize_system,
    play_moves,
    play_roster_fight,
    start_roster_fight,
)

RAT = {"name": "Rat", "npc": True, "hp": 5}


def get_hp(store, name):
    return RosterService(store).load_character(name).state.hp


def test_a_renamed_character_is_not_confused_with_a_namesake(store, guild):
    fight = start_roster_fight(store, "duel", {"character": "Sly", "side": "Guild"}, WOLF)
    play_moves(fight, "gm set Sly name Fox", "gm add Sly npc=true hp=3", "gm end Guild")
    assert get_results(store, "Sly") == {"won": 1}
    assert (load_sheet(store, "Sly")["points"], get_hp(store, "Sly")) == (6, 22)


@parametrize_system
@pytest.mark.parametrize("kind", ["elimination", "round robin"])
def test_swapped_names_do_not_change_a_match_result(store, system, kind):
    first, second = import_demo(store, system)
    fighters = [{"character": first}, {"character": second}]
    TournamentService(store).start_tournament("Cup", {"fighters": fighters, "tournament": {"kind": kind}})
    play_moves(store.open("Cup R1 M1"), f"gm set {first} name Fox", f"gm set {second} name {first}", f"gm end {first}")
    assert TournamentService(store).get_bracket(chances=False).data["champion"] == first
    assert (get_results(store, first), get_results(store, second)) == ({"won": 1}, {"lost": 1})


@pytest.mark.parametrize(
    "moves",
    [
        ["gm set Sly name Fox", "gm add Sly npc=true hp=3 side=Ivy", "gm end Sly"],
        ["gm set Sly side Red", "gm end Red"],
        ["gm set Ivy side Sly", "gm end Sly"],
    ],
)
def test_a_won_final_is_not_replayed(store, guild, moves):
    TournamentService(store).start_tournament("Cup", {"fighters": [{"character": "Sly"}, {"character": "Ivy"}]})
    play_moves(store.open("Cup R1 M1"), *moves)
    assert TournamentService(store).get_bracket(chances=False).data["champion"] == "Sly"
    assert (get_results(store, "Sly"), get_results(store, "Ivy")) == ({"won": 1}, {"lost": 1})


def test_a_deadline_forfeit_follows_renamed_sides(store, guild, clock):
    tournaments, fighters = TournamentService(store), [{"character": "Sly"}, {"character": "Ivy"}]
    terms = {"deadline_hours": 1}
    tournaments.start_tournament("Cup", {"fighters": fighters, "order": "listed", "tournament": terms})
    play_moves(store.open("Cup R1 M1"), "gm set Sly side Red", "gm set Ivy side Blue")
    clock.advance(hours=2)
    tournaments.forfeit_match("Cup", "Sly")
    assert tournaments.get_bracket(chances=False).data["champion"] == "Ivy"


def test_a_scar_follows_its_fighter_through_renames(store):
    import_roster(store, "name,class,spec\nVol,mage,frost\nUna,mage,frost", "spix")
    orc = {"name": "Orc", "npc": True, "might": 5, "weapon": "war hammer"}
    moves = "gm set Vol hp 12", "Orc attack Vol [=17]", "gm set Vol name Fox", "gm set Una name Vol"
    options = {"order": "listed", "rules": {"scarring": True}}
    play_roster_fight(store, "ambush", [orc, "Vol", "Una"], *moves, "gm end", **options)
    assert len(load_sheet(store, "Vol")["scars"]) == 1
    assert "scars" not in load_sheet(store, "Una")


@parametrize_system
def test_a_character_listed_twice_is_rejected(store, system):
    first, second = import_demo(store, system)
    fighters = [{"character": first}, {"character": second}, {"character": first, "name": "Twin"}]
    with pytest.raises(Invalid, match=f"{first} is listed more than once, as {first} and Twin"):
        start_roster_fight(store, "duel", *fighters)
    with pytest.raises(Invalid, match="listed more than once"):
        TournamentService(store).start_tournament("Cup", {"fighters": fighters})
    assert store.fights() == []


def test_a_renamed_character_cannot_join_again(store, guild):
    fight = play_roster_fight(store, "duel", ["Sly", WOLF], "gm set Sly name Fox")
    with pytest.raises(Illegal, match="Sly is in this fight already, as Fox"):
        join_as_character(store, fight, "Sly")


def test_an_undone_join_pays_no_namesake(store, guild):
    fight = start_roster_fight(store, "duel", {**WOLF, "name": "Sly"}, RAT, system="adventurer")
    fight.play("gm set Sly name Fox")
    join_as_character(store, fight, "Sly")
    play_moves(fight, "gm undo", "gm add Sly npc=true hp=3", "gm end Rat")
    assert get_results(store, "Sly") == {}
    assert verify(export(fight)).secret is not None


@pytest.mark.parametrize("is_legacy", [False, True])
def test_a_joined_character_is_rewarded_despite_reused_names(store, guild, is_legacy):
    fight = start_roster_fight(store, "duel", {**WOLF, "name": "Sly"}, RAT, system="adventurer")
    fight.play("gm set Sly name Wolf")
    if is_legacy:
        # The rows and the entry that 0.1.0 wrote for a join.
        character = guild.load_character("Sly")
        with lock_campaign(store) as connection:
            connection.execute(insert(schema.pending_results), {"fight": fight.id})
            link_characters(connection, fight.id, {"Sly": character.id}, store.clock())
        fight.commit([lambda builder: add_fighter_entries([character.state.sheet], builder)], "join as Sly")
    else:
        join_as_character(store, fight, "Sly")
    play_moves(fight, "gm set Sly name Fox", "gm add Sly npc=true hp=3", "gm end Fox")
    assert (get_results(store, "Sly"), get_hp(store, "Sly")) == ({"won": 1}, 22)


@pytest.mark.parametrize(
    ("moved", "side", "winner", "expected"),
    [
        (["Wall"], "Enemies", "Party", (1, 1)),
        (["Wall"], "Enemies", "Enemies", (2, 0)),
        (["Wall"], "Traitors", "Traitors", (2, 0)),
        (["Wall", "Dawn"], "Heroes", "Heroes", (1, 1)),
        (["Wall", "Dawn"], "Enemies", "Enemies", (2, 0)),
    ],
)
def test_a_dungeon_follows_the_party_side(store, guild, moved, side, winner, expected):
    dungeons = start_dungeon(store, PARTY[:2], build_encounter("Rat", 8), build_encounter("Ogre", 40))
    moves = [f"gm set {name} side {side}" for name in moved]
    play_moves(open_encounter(dungeons), *moves, f"gm end {winner}")
    assert get_progress(dungeons) == expected


@pytest.mark.parametrize("override", [{"hp": 777}, {"level": 10}])
def test_an_override_is_not_stored_as_rolled_hp(store, override):
    import_roster(store, "name,level\nHrolf,1", "searchers")
    play_roster_fight(store, "first", [{"character": "Hrolf", **override}, WOLF], "gm end Hrolf")
    assert load_sheet(store, "Hrolf").keys() <= {"name", "level"}
    fight = start_roster_fight(store, "second", {"character": "Hrolf", "side": "Guild"}, WOLF)
    rolled_hp = fight["Hrolf"].max_hp
    play_moves(fight, "gm set Hrolf max_hp 99", "gm end Guild")
    assert load_sheet(store, "Hrolf")["hp"] == rolled_hp


@pytest.mark.parametrize(
    ("roster_hp", "override", "moves", "expected_hp"),
    [
        (20, {"hp": 5}, [], 20),
        (20, {"hp": 5}, ["gm damage Ivy 2"], 18),
        (20, {"hp": 5}, ["gm damage Ivy 5"], 15),
        (20, {"hp": 777}, ["gm damage Ivy 7"], 13),
        (20, {"hp": 777}, ["gm damage Ivy 100"], 1),
        (20, {"start_hp": 4}, ["gm damage Ivy 1"], 19),
        (9, {"start_hp": 20}, ["gm damage Ivy 1"], 8),
        (9, {"hp": 5}, ["gm damage Ivy 1"], 8),
        (9, {"hp": 777}, ["gm damage Ivy 1"], 8),
        (20, {}, ["gm set Ivy max_hp 5", "gm damage Ivy 1"], 19),
        (9, {}, ["gm heal Ivy 4"], 13),
    ],
)
def test_a_character_keeps_roster_hp_less_damage(store, guild, roster_hp, override, moves, expected_hp):
    guild.correct_character("Ivy", {"start_hp": str(roster_hp)})
    play_roster_fight(store, "duel", [{"character": "Ivy", **override}, WOLF], *moves, "gm end draw")
    assert get_hp(store, "Ivy") == expected_hp


@parametrize_system
def test_an_hp_override_leaves_the_roster_sheet_unchanged(store, system):
    first, second = import_demo(store, system)
    expected = load_sheet(store, first)
    play_roster_fight(store, "duel", [{"character": first, "hp": 2}, second], "gm end draw")
    assert load_sheet(store, first) == expected


def test_wounds_carry_over_under_a_dungeon_hp_override(store, guild):
    party = [{"character": "Ivy", "hp": 50}]
    dungeons = start_dungeon(store, party, build_encounter("Rat", 8), build_encounter("Ogre", 40))
    play_moves(open_encounter(dungeons), "gm damage Ivy 3", "gm end Party")
    fight = open_encounter(dungeons)
    assert fight["Ivy"].hp == 47
    play_moves(fight, "gm damage Ivy 2", "gm end Party")
    assert get_hp(store, "Ivy") == 15


@parametrize_system
@pytest.mark.parametrize("damage", [0, 1, 999])
def test_a_match_never_heals_a_roster_wound(store, system, damage):
    first, second = import_demo(store, system)
    RosterService(store).correct_character(first, {"hp": "26", "start_hp": "3"})
    TournamentService(store).start_tournament("Cup", {"fighters": [{"character": first}, {"character": second}]})
    fight = store.open("Cup R1 M1")
    assert fight[first].hp == fight[first].max_hp
    play_moves(fight, f"gm damage {first} {damage}", f"gm end {second}")
    assert 1 <= get_hp(store, first) <= 3
    assert damage or get_hp(store, first) == 3
