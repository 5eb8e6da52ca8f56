"""Adventurer behavior outside the conformance cases: posts, secrets, GM commands, house rules."""

from pathlib import Path

import pytest

import statplay
from statplay.errors import StatplayError
from statplay.parsing.fight_file import read_rules, read_setup
from statplay.registry import get_system
from statplay.systems.adventurer import fighter
from statplay.systems.adventurer.tables import KINDS
from tests.helpers.adventurer_sheets import (
    BEAR,
    CAT,
    DAWN,
    GARR,
    IVY,
    OGRE,
    RIME,
    SLY,
    WALL,
    assign_side,
    build_sheet,
    get_pending_names,
    start_adventurer,
    start_dungeon,
)
from tests.helpers.playthroughs import load_expected_lines, run_playthrough
from tests.helpers.support import play_moves, run_cli

DIRECTORY = Path(__file__).parent


def test_playthrough_matches_snapshot():
    assert run_playthrough(DIRECTORY) == load_expected_lines(DIRECTORY)
    fight = statplay.load(DIRECTORY / "playthrough.toml")
    list(fight.play_lines((DIRECTORY / "playthrough.moves").read_text(encoding="utf-8")))
    assert fight.status()["winner"] == "Party"


def test_a_post_names_every_bonus():
    assert "9 +5 PHY +1 Honed Edge +1 DPS -2 situation = 14" in play_moves(start_dungeon(GARR), "bear -2 9")


def test_the_prompt_shows_the_attack_value():
    fight = start_adventurer({**SLY, "hidden": True}, OGRE)
    play_moves(fight, "ogre 4")
    assert fight.status()["prompt"] == "defend against Sly's sneak SKL attack of 9"


def test_a_secret_npcs_values_reach_no_player():
    fight = start_adventurer({**OGRE, "phy": 7, "secret": True}, CAT)
    visible_text = ""
    for move in ("Ogre attack Cat [6]", "Cat defend [1]", "Cat keep", "ogre 10", "Ogre defend [6]"):
        visible_text += str(fight.play(move).data()["lines"]) + fight.status(gm=False)["prompt"]
    assert "PHY attack" in visible_text
    assert "13" not in visible_text
    assert "+7" not in visible_text
    assert "phy" not in fight.status(gm=False)["fighters"]["Ogre"]


def test_the_gms_modifier_carries_over_to_a_reroll():
    post = play_moves(start_adventurer(CAT, OGRE), "Cat attack Ogre +2 [1]", "Cat reroll [6]")
    assert "6 +5 PHY +2 situation = 13" in post


def test_a_sneak_attack_below_zero_never_heals():
    fight = start_adventurer({**SLY, "hidden": True}, OGRE)
    play_moves(fight, "Sly attack Ogre -10 [1]", "Ogre defend -10 [1]")
    assert fight["Ogre"].hp == 28


@pytest.mark.parametrize("fighters", [(RIME, OGRE), (OGRE, RIME)], ids=["before", "after"])
def test_a_freeze_costs_two_turns_in_either_turn_order(fighters):
    fight = start_adventurer(*fighters)
    if get_pending_names(fight) == ["Ogre"]:
        play_moves(fight, "Ogre pass")
    play_moves(fight, "Rime attack Ogre [6]", "Ogre defend [1]", "Rime pass", "Rime pass")
    assert get_pending_names(fight) == ["Ogre"]


@pytest.mark.parametrize(("face", "result"), [(7, "Success."), (6, "Failure.")])
def test_a_perk_check_succeeds_on_the_number_and_takes_no_turn(face, result):
    fight = start_adventurer(GARR, IVY)
    play_moves(fight, "Garr attack Ivy [5]")
    assert f"{face} +5 ARC = {face + 5}. {result}" in play_moves(fight, f"Ivy check focus 12 [{face}]")
    assert fight.status()["prompt"] == "defend against Garr's PHY attack of 11"


def test_a_random_target_is_standing_and_visible():
    fight = start_dungeon(GARR, {**SLY, "hidden": True}, IVY, CAT)
    play_moves(fight, "gm damage Cat 99")
    targets = set()
    for _ in range(20):
        play_moves(fight, "gm skip", "gm skip", "gm skip", "Bear attack [1]")
        targets.update(get_pending_names(fight))
        play_moves(fight, "gm skip void")
    assert targets == {"Garr", "Ivy"}


@pytest.mark.parametrize("order", ["listed", "rolled", "sides"])
def test_the_party_acts_before_the_npcs_in_every_order(order):
    sheets = [*assign_side("Den", BEAR), *assign_side("Party", GARR, IVY)]
    fight = start_adventurer(*sheets, dungeon=True, order=order)
    for _ in range(2):
        assert "Bear" not in get_pending_names(fight)
        play_moves(fight, f"{get_pending_names(fight)[0]} pass")
    assert get_pending_names(fight) == ["Bear"]


def test_an_intercepting_tank_may_reroll():
    fight = start_dungeon(IVY, {**CAT, "role": "tank"})
    play_moves(fight, "Ivy pass", "Cat pass", "Bear attack Ivy [12]", "Cat intercept [1]", "reroll [9]")
    assert (fight["Ivy"].hp, fight["Cat"].hp, fight["Bear"].hp) == (20, 22, 58)


def test_a_role_counts_for_nothing_outside_a_dungeon():
    fight = start_adventurer({**GARR, "role": "healer", "start_hp": 5}, OGRE)
    assert fight["Garr"].hp == 5
    assert not [move for move in fight.legal_moves() if " heal " in move]


@pytest.mark.parametrize("gm_command", ["gm remove Ogre", "gm damage Garr 99", "gm set Ogre side Red", "gm skip void"])
def test_the_gm_voids_an_exchange_by_taking_a_fighter_from_it(gm_command):
    fight = start_adventurer(*assign_side("Red", GARR, IVY), *assign_side("Blue", OGRE, BEAR))
    play_moves(fight, "Garr attack Ogre [10]", gm_command)
    assert (get_pending_names(fight), fight["Ogre"].hp) == (["Ivy"], 30)


def test_a_tank_added_during_an_exchange_joins_the_party_and_may_intercept():
    fight = start_dungeon(IVY)
    play_moves(fight, "Ivy pass", "Bear attack [15]", "gm add Wall tank", "gm add wolf")
    assert (fight["Wall"].side, fight["Wolf"].side) == ("Party", "Den")
    play_moves(fight, "Wall intercept [5]")
    assert (fight["Ivy"].hp, fight["Wall"].hp) == (20, 21)


def test_the_revived_are_free_of_effects():
    fight = start_adventurer(IVY, OGRE)
    play_moves(fight, "ogre 10", "ogre 1", "gm damage Ogre 99", "gm heal Ogre 5")
    assert fight["Ogre"].effects == []


def test_a_fighter_frozen_by_the_gm_loses_the_current_turn():
    fight = start_adventurer(OGRE, RIME)
    play_moves(fight, "gm set Ogre frozen 1")
    assert get_pending_names(fight) == ["Rime"]


def test_a_finished_exchange_leaves_no_trace_in_the_state():
    keys = set()
    for attack, defense in (("phy [1]", "arc [9]"), ("skl [2]", "phy [7]")):
        fight = start_adventurer(GARR, OGRE)
        play_moves(fight, f"Garr attack Ogre {attack}", f"Ogre defend {defense}")
        keys.add(fight.fight_state.battle.pack_state())
    assert len(keys) == 1


def test_house_rules_change_the_die_and_add_a_class():
    tables = {
        "numbers": {"die": 12, "poison_damage": 4},
        "classes": {"Bard": {"armor": "Leather"}},
        "specs": {"bard": {"dirge": {"ability": "Sour Note", "kind": "Poison", "trait": "ARC"}}},
    }
    fight = start_adventurer(build_sheet("Lute", "bard", "dirge"), OGRE, tables=tables)
    assert "(Sour Note)" in play_moves(fight, "Lute attack Ogre arc [12]", "Ogre defend [8]")
    play_moves(fight, "Ogre attack Lute [1]")
    assert (fight["Lute"].max_hp, fight["Ogre"].hp) == (22, 25)


def test_a_house_rule_delays_the_round_in_which_npcs_block():
    fight = start_dungeon(GARR, npc_blocks=True, tables={"numbers": {"npc_blocks_from_round": 3}})
    play_moves(fight, "bear 1", "Bear pass", "bear 1", "Bear pass", "bear 1")
    assert (get_pending_names(fight), fight["Bear"].hp) == (["Bear"], 44)


def test_all_39_specs_contend_with_five_points():
    contenders = get_system("adventurer").contenders(read_rules({"system": "adventurer"}))
    fighters = [{"name": name, **sheet} for name, sheet in contenders.items()]
    setup = read_setup({"system": "adventurer", "fighters": fighters})
    assert [setup.system.points(setup, sheet) for sheet in setup.sheets] == [(5, 5)] * 39
    assert contenders["subtlety rogue"]["phy"] == contenders["holy priest"]["arc"] == 5


def test_every_ability_kind_has_a_constant_equal_to_its_index():
    names = {"none": "NO_ABILITY", "reroll": "ANY_REROLL"}
    constants = [getattr(fighter, names.get(kind, kind.upper().replace(" ", "_"))) for kind in KINDS]
    assert constants == list(range(fighter.POISON + 1))


def test_check_shows_hp_role_and_ability():
    output = run_cli("check", "deadmines").stdout
    assert all(fact in output for fact in ("126", "tank", "Flurry (reroll PHY)", "a bare d20"))


@pytest.mark.parametrize(
    ("party", "moves", "reason"),
    [
        ([GARR], ["Garr attack phy"], "needs its TARGET"),
        ([GARR], ["Garr attack Bear luck"], 'no trait "luck"'),
        ([GARR], ["Garr stay Bear"], "Garr is not hidden"),
        ([GARR], ["Garr defend"], "nothing to answer"),
        ([GARR], ["Garr check strength"], "needs its NUMBER"),
        ([GARR], ["Garr hide Bear [4]"], "d10"),
        ([GARR], ["Garr pass", "Bear hide Garr"], "never hides"),
        ([GARR], ["Garr pass", "Bear attack Garr arc"], "name no trait"),
        ([GARR], ["Garr pass", "Bear attack [21]"], "d20"),
        ([GARR], ["Garr pass", "Bear attack", "Garr reroll"], "no roll to reroll"),
        ([GARR], ["Garr hide Bear [9 1]", "Bear attack"], "everyone is hidden"),
        ([CAT], ["bear 1", "Cat defend"], "reroll or keep"),
        ([{**DAWN, "hidden": True}], ["Dawn heal Dawn"], "must attack, stay or yield"),
        ([WALL], ["Wall pass", "Bear attack", "Wall intercept"], "must defend"),
        ([IVY, WALL], ["pass", "pass", "Bear attack Ivy", "Wall defend"], "may intercept"),
        ([IVY, WALL], ["pass", "pass", "Bear attack Ivy", "4"], "can be read as"),
    ],
)
def test_a_bad_move_is_refused_with_its_reason(party, moves, reason):
    fight = start_dungeon(*party)
    for move in moves[:-1]:
        fight.play(move)
    before = fight.fight_state.dump()
    with pytest.raises(StatplayError, match=reason):
        fight.play(moves[-1])
    assert fight.fight_state.dump() == before
