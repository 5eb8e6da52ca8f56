import pytest

from statplay.errors import Illegal
from statplay.parsing.fight_file import read_setup
from statplay.referee.exports import export, verify
from statplay.referee.fight import Fight
from tests.helpers.guild_systems import DUELS, build_duel_data, compute_icepool_win, read_definition
from tests.helpers.support import play_moves

# Moves, and the HP of Mira and the Ogre after them.
SCRIPTS = {
    "flat_d20": (["Mira attack Ogre [20]", "Ogre assault", "Mira defend [10]", "Mira attack Ogre [10]"], (4, 3)),
    "next_roll": (
        [
            "Mira attack Ogre [20]",
            "Ogre strike Mira",
            "Mira defend [6]",
            "Mira heal Mira [1]",
            "Ogre strike Mira",
            "Mira defend [1]",
            "Mira attack Ogre [14]",
        ],
        (4, 2),
    ),
    "counters": (["Mira attack Ogre [15]", "Ogre defend [4]", "Ogre attack Mira [2]", "Mira defend [13]"], (3, 2)),
    "classes": (["Mira attack Ogre [20]", "Ogre defend [20]", "Ogre attack Mira [9]", "Mira defend [8]"], (4, 3)),
    "abilities": (
        ["Mira venom Ogre dc=15", "Ogre defend [14]", "Ogre attack Mira [1]", "Mira attack Ogre [16]"],
        (6, 1),
    ),
    "thresholds": (
        [
            "Mira inspire Mira [9]",
            "Ogre strike Mira damage=6",
            "Mira defend [10]",
            "Mira second wind",
            "Mira attack Ogre [5 7]",
        ],
        (7, 6),
    ),
    "one_d10": (["Mira attack Ogre [4]", "Ogre pass", "Mira attack Ogre [10]"], (6, 0)),
    "grindstone": (
        ["Mira initiative [3]", "Ogre initiative [90]", "Ogre attack Mira [51]", "Mira defend [50]"],
        (2, 4),
    ),
    "rank_dice": (
        ["Mira attack Ogre [1 2 3]", "Ogre defend [3 3]", "Ogre attack Mira [6 6]", "Mira defend [=11]"],
        (3, 8),
    ),
}


def start_party_fight(name, **boss_fields):
    party = [{"name": fighter_name, "side": "Guild"} for fighter_name in ("Mira", "Thrum", "Kessa")]
    fighters = [{"name": "Ogre", "npc": True, **boss_fields}, *party]
    return Fight.start(read_setup({"system": read_definition(name), "fighters": fighters}), 1)


def list_hp(fight):
    return tuple(fight[sheet.name].hp for sheet in fight.setup.sheets)


@pytest.mark.parametrize("name", DUELS)
def test_scripted_dice_give_the_expected_hp(name):
    moves, expected_hp = SCRIPTS[name]
    fight = Fight.start(read_setup(build_duel_data(name)), 1)
    play_moves(fight, *moves)
    assert list_hp(fight) == expected_hp
    list(fight.play_out())
    assert fight.over
    fight.play("gm end")
    assert verify(export(fight)).unchecked == 0


@pytest.mark.parametrize("name", DUELS)
def test_exact_odds_equal_icepool(name):
    odds = Fight.start(read_setup(build_duel_data(name)), 1).odds()
    assert odds.method == "exact"
    assert odds.win["Mira"] == pytest.approx(compute_icepool_win(name), abs=1e-9)


def test_all_targets_defend_in_any_order_and_an_ally_may_cover():
    fight = start_party_fight("flat_d20")
    play_moves(fight, "Ogre assault Guild", "Kessa defend [3]")
    fight = Fight(fight.record)
    play_moves(fight, "Kessa defend Mira [2]", "Thrum defend [15]")
    assert list_hp(fight) == (5, 5, 5, 3)


def test_a_boss_has_two_turns_and_a_fixed_defense():
    fight = start_party_fight("classes", turns=2, fixed_defense=12)
    play_moves(fight, "Ogre pass", "Ogre attack Mira [9]", "Mira defend [3]", "Mira attack Ogre [13]", "Ogre defend")
    assert list_hp(fight) == (4, 4, 5, 5)


def test_cooldown_counts_own_turns():
    fight = Fight.start(read_setup(build_duel_data("abilities")), 1)
    play_moves(fight, "Mira venom Ogre", "Ogre defend [20]", "Ogre pass")
    for _ in range(2):
        with pytest.raises(Illegal, match="cooldown"):
            fight.play("Mira venom Ogre")
        play_moves(fight, "Mira pass", "Ogre pass")
    assert "Mira venom Ogre" in fight.legal_moves()
