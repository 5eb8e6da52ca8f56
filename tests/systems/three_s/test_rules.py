import pytest

from statplay.engine.legality import list_legal_moves
from statplay.errors import Illegal
from statplay.parsing.moves import format_move
from tests.helpers.support import play_moves
from tests.helpers.three_s import BOW, CLUB, FIREBALL, GUST, build_ann, build_bob, build_cal, start_grid_fight


def test_a_post_shows_every_step_of_the_damage():
    ray = {"name": "ray", "element": "fire", "type": "linear", "piercing": True}
    fight = start_grid_fight(
        ".c.", build_bob("c1", occult=4, endurance=1, weak=["fire"]), build_ann("a1", spells=[ray])
    )
    post = play_moves(fight, "Bob guard", "Ann cast ray Bob +1")
    assert "Ann casts ray (fire) at Bob for 5 MP (5 left)." in post
    breakdown = "2 base +1 piercing +1 GM +4 weakness -2 MR -1 crate +2 pierced -1 guard"
    assert f"Bob takes 6 damage ({breakdown}). Bob 4/10." in post


def test_secret_npc_shows_no_breakdown_and_no_mp():
    fight = start_grid_fight("....", build_ann("a1", spells=[GUST], occult=7, secret=True), build_bob("b1", occult=2))
    post = play_moves(fight, "cast gust Bob")
    assert "Bob takes 1 damage. " in post
    assert "MP" not in post
    assert "mp" not in fight.status(gm=False)["fighters"]["Ann"]
    assert fight.status(gm=False)["fighters"]["Ann"]["at"] == "a1"


def test_a_modifier_cannot_turn_a_hit_into_a_heal():
    fight = start_grid_fight("..", build_ann("a1"), build_bob("b1", start_hp=5))
    assert "no damage" in play_moves(fight, "attack Bob -9")
    assert fight["Bob"].hp == 5


def test_a_bare_target_is_an_attack_with_the_first_weapon():
    fight = start_grid_fight("...", build_ann("a1", weapons=[BOW, CLUB]), build_bob("c1"))
    assert fight.play("bob").entry.canonical_text == "Ann attack Bob bow"


def test_the_prompt_counts_the_actions():
    fight = start_grid_fight(None, build_ann("a1"), build_bob("h8"))
    assert "Next: Ann (1 action left)" in play_moves(fight, "move b2")
    assert "Next: Bob (2 actions)" in play_moves(fight, "pass")
    assert "Next: Bob (2 actions, after a step)" in play_moves(fight, "step h7")


def test_an_opened_door_ends_a_squeeze_and_undo_shuts_it_again():
    fight = start_grid_fight("d. .X", build_ann("a1", security=2), build_bob("b2"))
    assert "Ann attack Bob fists" not in fight.legal_moves()
    play_moves(fight, "unlock a2")
    assert "Ann attack Bob fists" in fight.legal_moves()
    fight.undo()
    assert "Ann attack Bob fists" not in fight.legal_moves()


def test_started_turn_finishes_first_in_sides_order():
    fight = start_grid_fight(None, build_ann("a1", side="A"), build_cal("c1", side="A"), build_bob("h8"), order="sides")
    play_moves(fight, "Cal step c2")
    assert fight.status()["waiting_for"] == ["Cal"]
    play_moves(fight, "Cal pass", "Ann move a4")
    assert fight["Ann"].at == "a4"


def test_house_rules_change_the_numbers():
    tables = {"numbers": {"fists_damage": 4, "exhausting_cells": 1}, "shapes": {"linear": {"mp": 1}}}
    fight = start_grid_fight(None, build_ann("a1"), build_bob("d1", spells=[GUST]), tables=tables)
    post = play_moves(fight, "charge Bob", "cast gust Ann", "pass")
    assert (fight["Bob"].hp, fight["Bob"].mp) == (4, 9)
    assert "Ann is too exhausted to act." in post
    assert fight.status()["waiting_for"] == ["Bob"]


def test_a_house_rule_adds_an_element():
    spell = {"name": "mend", "element": "Nature", "type": "touch"}
    tables = {"elements": {"nature": {"heals": "living"}}}
    fight = start_grid_fight(None, build_ann("a1", spells=[spell], start_hp=1), build_bob("h8"), tables=tables)
    play_moves(fight, "cast mend Ann")
    assert fight["Ann"].hp == 2


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("move b1", r"b1 is not floor \(pit\)"),
        ("move a3", "Cal is at a3"),
        ("move h1", "no path of at most 6 cells to h1"),
        ("step a4", "a4 is not adjacent"),
        ("jump a2", "a2 is not a pit"),
        ("unlock a2", "a2 is not a locked door"),
        ("unlock b2", "takes security 2"),
        ("attack Bob", "Bob is not adjacent"),
        ("attack Bob bow", "beyond the range of bow"),
        ("charge Bob", "a pit or cover is between"),
        ("charge Bob bow", "needs a touch weapon"),
        ("cast gust", "gust needs a target"),
        ("cast gust Ann", "only a touch spell"),
        ("cast fireball c2", "not on a row, column or diagonal"),
        ("cast", r"needs its SPELL \(gust, fireball\)"),
        ("spend", "has prepared no action"),
        ("heal Ann", "has no heal skill"),
    ],
)
def test_illegal_move_reports_its_reason_and_changes_nothing(move, reason):
    armed = build_ann("a1", weapons=[CLUB, BOW], spells=[GUST, FIREBALL])
    fight = start_grid_fight("........ ........ .d...... .O......", armed, build_bob("e1"), build_cal("a3"))
    before = fight.fight_state.dump()
    with pytest.raises(Illegal, match=reason):
        fight.play(move)
    assert fight.fight_state.dump() == before


@pytest.mark.parametrize(
    ("move", "cells"),
    [
        ("Ann move a3", "a2 a3"),
        ("Ann step b2", "b2"),
        ("Ann charge Bob fists", "b1 c1 d1"),
        ("Ann attack Bob rifle", "b1 c1 d1 e1"),
        ("Ann cast fireball b1", "b1 a1 c1 d1 a2 b2 a3 b3 c3 d2"),
        ("Ann guard", ""),
    ],
)
def test_footprint_lists_the_cells_that_a_move_crosses_or_hits(move, cells):
    rifle = {**BOW, "name": "rifle", "range": 4, "piercing": True}
    fight = start_grid_fight(
        "...X.. ..X... ......", build_ann("a1", weapons=[rifle], spells=[FIREBALL]), build_bob("d1")
    )
    battle = fight.fight_state.battle
    moves = {
        format_move(battle, legal_move): legal_move
        for legal_move in list_legal_moves(battle, battle.get_deciding_fighter())
    }
    assert sorted(fight.fight_state.build_narrator(gm=False).list_affected_cells(moves[move])) == sorted(cells.split())


def test_damage_below_resistance_does_not_heal():
    fight = start_grid_fight("..", build_ann("a1", melee=1), build_bob("b1", dr=3, start_hp=5))
    fight.play("Ann attack Bob")
    assert fight["Bob"].hp == 5


def test_piercing_more_armor_than_there_is_adds_no_damage():
    spear = {"name": "spear", "damage": 3, "piercing": True}
    fight = start_grid_fight("..", build_ann("a1", weapons=[spear]), build_bob("b1", dr=1))
    fight.play("Ann attack Bob")
    assert fight["Bob"].hp == 10 - (3 + 1)
