"""Spix behavior outside the conformance cases: roll breakdowns, initiative and tactics."""

from pathlib import Path

import pytest

from tests.helpers.playthroughs import load_expected_lines, play_next_move, run_playthrough
from tests.helpers.support import build_npc, play_moves, start_fight

OLD_PALADIN = {
    "name": "Paladin",
    "class": "paladin",
    "spec": "retribution",
    "age": "old",
    "might": 4,
    "weapon": "war hammer",
}
SHIELD_WARRIOR = {
    "name": "Warrior",
    "class": "warrior",
    "spec": "protection",
    "armor": "plate",
    "weapon": "sword",
    "shield": "metal",
}


def build_preset_sheet(preset, **fields):
    return {"name": preset.title(), "preset": preset, **fields}


def test_playthrough_matches_snapshot():
    assert run_playthrough(Path(__file__).parent) == load_expected_lines(Path(__file__).parent)


def test_overflow_from_a_war_hammer_dents_a_metal_shield():
    fight = start_fight("spix", OLD_PALADIN, SHIELD_WARRIOR, shield_breaking=True)
    assert "Warrior's shield is dented." in play_moves(fight, "Paladin attack Warrior [=17]")
    assert fight["Warrior"].defense == 14


def test_no_modifier_totals_more_than_five():
    fight = start_fight("spix", OLD_PALADIN, SHIELD_WARRIOR)
    assert "+4 Might +3 situation -2 over the cap = 14" in play_moves(fight, "Warrior +3 3 3 3")


def test_a_post_names_every_penalty():
    fight = start_fight("spix", build_preset_sheet("mage"), build_preset_sheet("rogue", start_hp=5), advanced=True)
    post = play_moves(fight, "Mage cast Rogue frost [=15]", "Rogue attack Mage [6 6 6 1 1 1]")
    assert "6+6+6 +2 Might -2 dual wield -1 exhausted -2 hindered = 15 vs Defense 13" in post
    assert "Critical hit for 7 (3 base +2 margin; 5 × 1.5 for a natural 18)" in post
    assert "Miss: a natural 3." in post
    assert "Rogue is no longer hindered." in play_moves(fight, "pass", "pass")


@pytest.mark.parametrize(
    ("start_hp", "note"),
    [
        (20, "A solid blow: Warrior is only shaken."),
        (13, "A solid blow: Warrior is only shaken."),
        (12, "A solid blow: Warrior takes a physical wound; it may scar."),
        (11, "A solid blow: Warrior is really injured, with a physical wound; it may scar."),
    ],
)
def test_scarring_describes_the_severity_of_a_hit(start_hp, note):
    fight = start_fight("spix", OLD_PALADIN, {**SHIELD_WARRIOR, "start_hp": start_hp}, scarring=True)
    assert note in play_moves(fight, "Paladin attack Warrior [=12]")


def test_a_heal_shows_its_formula():
    fight = start_fight("spix", build_npc("Orc"), build_preset_sheet("priest", start_hp=1))
    post = play_moves(fight, "Orc attack Priest [=3]", "Priest heal Priest [5 5 4]")
    assert "= 15. Heals 5 (5 above 10, 1 each in melee). Priest 6/12." in post


def test_an_initiative_tie_goes_to_the_more_agile_and_a_pet_follows_its_owner():
    pet = {"name": "Cat", "class": "pet", "owner": "Hunter"}
    fight = start_fight("spix", pet, build_npc("Orc"), build_preset_sheet("hunter"), order="rolled")
    assert "Order: Hunter, Cat, Orc." in play_moves(fight, "orc =12", "hunter =10")


def test_a_full_tie_is_drawn_by_lot():
    def get_first_fighter(seed):
        fight = start_fight("spix", build_npc("Ann"), build_npc("Bob"), order="rolled", seed=seed)
        play_moves(fight, "ann =10", "bob =10")
        return fight.status()["waiting_for"][0]

    assert {get_first_fighter(seed) for seed in range(20)} == {"Ann", "Bob"}


def test_a_house_rule_adds_a_school_and_its_effect():
    tables = {"schools": {"blood": {"effect": "bleeding"}}, "effects": {"bleeding": {"damage": 3}}}
    fight = start_fight("spix", build_preset_sheet("mage"), build_npc("Orc", hp=20), tables=tables, advanced=True)
    assert "Orc is bleeding: 3 damage. Orc 14/20." in play_moves(fight, "cast Orc blood =12")


def test_smart_heals_when_badly_hurt_and_basic_never_does():
    def choose_move(tactics):
        priest = build_preset_sheet("priest", hp=40, start_hp=9, tactics=tactics)
        return play_next_move(start_fight("spix", priest, build_npc("Orc", hp=40, weapon="dagger")))

    assert (choose_move("smart"), choose_move("basic")) == ("Priest heal Priest", "Priest cast Orc")


def test_smart_drops_the_offhand_against_heavy_armor():
    def choose_move(defense):
        return play_next_move(
            start_fight("spix", build_preset_sheet("rogue"), build_npc("Orc", hp=40, defense=defense))
        )

    assert (choose_move(8), choose_move(16)) == ("Rogue attack Orc", "Rogue attack Orc single")
