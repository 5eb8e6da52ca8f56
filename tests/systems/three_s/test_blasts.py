"""T14's burst on contact, and T19's radius weapons and piercing blasts."""

import pytest

from statplay.engine.legality import list_legal_moves
from statplay.errors import Illegal, Invalid
from statplay.parsing.moves import format_move
from tests.helpers.support import play_moves
from tests.helpers.three_s import (
    CLUB,
    FIREBALL,
    GUST,
    build_ann,
    build_bob,
    build_cal,
    build_grid_setup,
    start_grid_fight,
)

EXCEPTIONS = {"rules": {"gm_exceptions": True}}
FLAIL = {"name": "flail", "damage": 2, "type": "radius", "range": 2}
NOVA = {"name": "nova", "element": "fire", "type": "radius"}


def get_damage(fight):
    return [fight[name].max_hp - fight[name].hp for name in ("Ann", "Bob", "Cal")]


@pytest.mark.parametrize("aim", ["Cal", "g1"])
@pytest.mark.parametrize("piercing", [False, True])
def test_an_explosion_bursts_at_the_first_fighter_and_pays_to_its_aim(aim, piercing):
    caster = build_ann("a1", occult=1, spells=[FIREBALL | {"piercing": piercing}])
    fight = start_grid_fight("........", caster, build_bob("d1"), build_cal("g1"), **EXCEPTIONS)
    assert "for 11 MP (0 left). It bursts early, at d1." in play_moves(fight, f"cast fireball {aim}")
    assert get_damage(fight) == [0, 4 if piercing else 3, 0]


@pytest.mark.parametrize("obstacle", ["X", "d"])
@pytest.mark.parametrize("aim", ["e1", "Cal"])
def test_an_explosion_bursts_before_a_wall_or_a_closed_door(obstacle, aim):
    rows = f"....X... ....{obstacle}..."
    fight = start_grid_fight(rows, build_ann("a1", spells=[FIREBALL]), build_bob("d2"), build_cal("f1"))
    assert "It bursts early, at d1." in play_moves(fight, f"cast fireball {aim}")
    assert get_damage(fight) == [0, 3, 0]


@pytest.mark.parametrize(("rows", "aim"), [(".X.. .X..", "d1"), ("X... .X..", "b2")])
def test_an_explosion_blocked_at_once_bursts_on_its_caster(rows, aim):
    fight = start_grid_fight(rows, build_ann("a1", spells=[FIREBALL]), build_bob("d1"), build_cal("d2"))
    assert "It bursts early, at a1." in play_moves(fight, f"cast fireball {aim}")
    assert get_damage(fight) == [3, 0, 0]


def test_an_explosion_requires_a_straight_line():
    fight = start_grid_fight("", build_ann("a1", spells=[FIREBALL]), build_bob("b3"))
    with pytest.raises(Illegal, match="not on a row, column or diagonal"):
        fight.play("cast fireball Bob")


@pytest.mark.parametrize(
    "gear", [{"weapons": [FLAIL]}, {"spells": [NOVA | {"piercing": True}]}, {"spells": [FIREBALL | {"piercing": True}]}]
)
def test_the_exceptions_require_the_switch(gear):
    with pytest.raises(Invalid, match="needs gm_exceptions = true"):
        build_grid_setup("", build_ann("a1", **gear), build_bob("h8"))
    assert build_grid_setup("", build_ann("a1", **gear), build_bob("h8"), **EXCEPTIONS).rules.gm_exceptions


@pytest.mark.parametrize("move", ["attack", "attack flail", "Ann attack with flail"])
def test_radius_weapon_adds_melee_and_hits_all_others_in_range(move):
    attacker = build_ann("a1", melee=3, ranged=1, weapons=[FLAIL], side="Red")
    fight = start_grid_fight("", attacker, build_bob("b3", dr=1, side="Red"), build_cal("d1"), **EXCEPTIONS)
    assert "Ann attacks all around (flail)." in play_moves(fight, move)
    assert get_damage(fight) == [0, 4, 0]


def test_only_a_radius_weapon_omits_the_target():
    fight = start_grid_fight("", build_ann("a1", weapons=[CLUB, FLAIL]), build_bob("b1"), **EXCEPTIONS)
    for move, error in (("attack", "club needs a target"), ("attack Bob flail", "with no target")):
        with pytest.raises(Illegal, match=error):
            fight.play(move)
    battle = fight.fight_state.battle
    moves = [format_move(battle, move) for move in list_legal_moves(battle, battle.fighters[0])]
    assert [move for move in moves if " attack" in move] == [
        "Ann attack flail",
        "Ann attack Bob club",
        "Ann attack Bob fists",
    ]


def test_a_piercing_radius_spell_adds_the_piercing_terms():
    caster = build_ann("a1", spells=[NOVA | {"piercing": True}])
    fight = start_grid_fight("", caster, build_bob("b1", occult=4), build_cal("c2", occult=6), **EXCEPTIONS)
    play_moves(fight, "cast nova")
    assert get_damage(fight) == [0, 3, 2]


@pytest.mark.parametrize("tactics", ["basic", "smart"])
def test_tactics_approach_and_use_a_radius_weapon(tactics):
    attacker = build_ann("a1", melee=3, weapons=[FLAIL], tactics=tactics)
    fight = start_grid_fight("", attacker, build_bob("h7", tactics="basic"), **EXCEPTIONS)
    posts = [str(post) for post in fight.play_out()]
    assert fight["Bob"].out
    assert any("attacks all around (flail)" in post for post in posts)


def test_radius_weapon_round_trips_through_the_forum_sheet():
    setup = build_grid_setup("", build_ann("a1", weapons=[FLAIL]), build_bob("h8"), **EXCEPTIONS)
    text = setup.system.write_sheet(setup, setup.sheets[0])
    assert setup.system.read_sheet(text)["weapons"] == [FLAIL]


@pytest.mark.parametrize(("rows", "error"), [("....", "Cal is in the way"), ("..X.", "a wall is")])
def test_linear_spell_is_rejected_if_its_line_is_blocked(rows, error):
    fight = start_grid_fight(rows, build_ann("a1", spells=[GUST]), build_bob("d1"), build_cal("b1"))
    with pytest.raises(Illegal, match=error):
        fight.play("cast gust Bob")
