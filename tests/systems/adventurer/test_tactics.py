"""`smart` uses what the sheet has, and `use_basic_tactics` does not."""

from itertools import product

import pytest

from statplay.systems.adventurer.evaluation import compute_contest_probability
from tests.helpers.adventurer_sheets import (
    BEAR,
    CAT,
    DAWN,
    GARR,
    IVY,
    OGRE,
    SLY,
    WALL,
    build_sheet,
    start_adventurer,
    start_dungeon,
)
from tests.helpers.playthroughs import play_next_move
from tests.helpers.support import play_moves

UTHER = build_sheet("Uther", "paladin", "retribution", arc=5)


def use_basic_tactics(sheet):
    return {**sheet, "tactics": "basic"}


def test_smart_avoids_the_trait_that_is_countered_double():
    attacker = build_sheet("Ann", "warrior", "arms", points=13, arc=7, phy=6)
    assert play_next_move(start_adventurer(attacker, {**UTHER, "points": 9, "skl": 4})) == "Ann attack Uther phy"
    assert play_next_move(start_adventurer(use_basic_tactics(attacker), UTHER)) == "Ann attack Uther arc"


@pytest.mark.parametrize(("face", "trait"), [(1, "skl"), (10, "phy")])
def test_smart_counters_a_weak_attack_and_blocks_a_strong_one(face, trait):
    fight = start_adventurer(OGRE, GARR)
    assert play_next_move(fight, f"Ogre attack Garr skl [{face}]") == f"Garr defend {trait}"


@pytest.mark.parametrize(("face", "expected"), [(2, "reroll"), (8, "keep")])
def test_smart_rerolls_an_attack_below_the_mean(face, expected):
    fight = start_adventurer({**CAT, "phy": 0}, OGRE)
    assert play_next_move(fight, f"Cat attack Ogre phy [{face}]") == f"Cat {expected}"


@pytest.mark.parametrize(("attack", "expected"), [("phy [10]", "reroll"), ("arc [2]", "keep")])
def test_smart_rerolls_a_defense_only_if_that_helps(attack, expected):
    fight = start_adventurer(OGRE, CAT)
    assert play_next_move(fight, f"Ogre attack Cat {attack}", "Cat defend phy [1]") == f"Cat {expected}"


def test_smart_hides_for_its_one_sneak_attack():
    fight = start_adventurer(SLY, OGRE)
    assert play_next_move(fight) == "Sly hide Ogre"
    play_moves(fight, "gm undo", "Sly hide Ogre [9 1]", "Ogre pass")
    assert play_next_move(fight) == "Sly attack Ogre skl"
    assert play_next_move(fight, "Ogre defend [10]", "Ogre pass") == "Sly attack Ogre skl"


def test_smart_does_not_hide_from_higher_skl():
    assert play_next_move(start_adventurer(GARR, SLY)) == "Garr attack Sly phy"


def test_smart_does_not_attack_when_its_burn_would_finish_it():
    fight = start_adventurer(IVY, {**GARR, "start_hp": 2})
    assert " attack " not in play_next_move(fight, "Ivy attack Garr [6]", "Garr defend [5]")


def test_smart_heals_a_party_that_is_losing_the_race():
    party = [{**sheet, "start_hp": 8} for sheet in (DAWN, GARR, IVY)]
    assert play_next_move(start_dungeon(*party, foes=[{**BEAR, "hp": 200}])) == "Dawn heal Garr"
    assert play_next_move(start_dungeon(*party, foes=[{**BEAR, "hp": 10}])) == "Dawn attack Bear arc"


@pytest.mark.parametrize(
    ("tank", "expected"),
    [
        (WALL, "Wall intercept phy"),
        ({**WALL, "start_hp": 2}, "Ivy defend arc"),
        (use_basic_tactics(WALL), "Ivy defend arc"),
    ],
)
def test_a_smart_tank_intercepts_while_it_has_less_to_lose(tank, expected):
    assert play_next_move(start_dungeon(IVY, tank), "Ivy pass", "Wall pass", "Bear attack Ivy [17]") == expected


def test_basic_passes_or_stays_when_every_enemy_is_hidden():
    hidden = {**SLY, "hidden": True}
    assert play_next_move(start_adventurer(use_basic_tactics(GARR), hidden)) == "Garr pass"
    assert play_next_move(start_adventurer(use_basic_tactics({**GARR, "hidden": True}), hidden)) == "Garr stay Sly"


def test_the_chance_to_hide_agrees_with_counting():
    for lead in range(-12, 13):
        wins = sum(face + lead > other_face for face, other_face in product(range(10), repeat=2))
        assert compute_contest_probability(lead, 10) == pytest.approx(wins / 100)
