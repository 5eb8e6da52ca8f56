"""Lulls, the lab's reserves, `gm round`, and emotes that take no turn."""

import pytest

from statplay.errors import Forbidden, Illegal, Unreadable
from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.parsing.fight_file import read_setup
from statplay.referee.fight import Fight
from statplay.referee.principal import Principal
from tests.helpers.adventurer_sheets import DAWN, GARR, OGRE, get_pending_names, start_adventurer
from tests.helpers.support import build_npc, play_moves, start_fight

SYSTEM_IDS = ["spix", "adventurer", "pool", "searchers", "3s"]
ORDERS = ["listed", "rolled", "sides"]


def build_wave_setup(system_id, order, *, has_initial_enemy=True):
    guild = [build_npc(name, side="Guild", hp=9) for name in ("Ann", "Bob")]
    enemies = [build_npc(name, side="Crypt", hp=3) for name in ("Rat", "Bat", "Imp")]
    if system_id == "3s":
        for fighter, cell in zip(guild + enemies, ("A1", "A2", "C1", "C2", "C3"), strict=True):
            fighter["at"] = cell
    waves = [{"fighters": [enemy]} for enemy in enemies[1:]]
    fighters = guild + (enemies[:1] if has_initial_enemy else [])
    return read_setup({"system": system_id, "order": order, "fighters": fighters, "waves": waves})


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("system_id", SYSTEM_IDS)
def test_every_legal_move_in_a_lull_keeps_the_lull(system_id, order):
    fight = Fight.start(build_wave_setup(system_id, order), 1)
    play_moves(fight, "gm round", "gm damage Rat 99")
    moves = [move for move in fight.legal_moves("Bob") if not move.endswith(("yield", "morale"))]
    for move in moves[:2] + moves[-2:]:
        fight.play(move)
        status = fight.status()
        assert (status["over"], status["round"], status["waiting_for"]) == (False, 2, ["Ann", "Bob"])
        fight.undo()
    for command in ("gm auto", "gm auto Ann", "gm skip"):
        with pytest.raises(Illegal, match="no enemy stands"):
            fight.play(command)
    assert fight.odds(fights=20, method="simulate").draw < 1
    fight.play("gm wave")
    assert fight.status()["round"] == 3


@pytest.mark.parametrize("has_initial_enemy", [True, False])
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("system_id", SYSTEM_IDS)
def test_the_lab_plays_every_wave(system_id, order, has_initial_enemy):
    setup = build_wave_setup(system_id, order, has_initial_enemy=has_initial_enemy)
    odds = compute_odds(BattleSnapshot(setup), fights=10, method="simulate")
    assert odds.win["Guild"] > 0
    assert odds.mean_rounds >= 3


def test_a_healer_heals_repeatedly_in_a_scene():
    fight = start_adventurer({**DAWN, "side": "Guild"}, {**GARR, "side": "Guild", "start_hp": 5})
    play_moves(fight, "Dawn heal Garr", "Dawn heal Garr")
    assert (fight.over, fight.status()["round"]) == (False, 1)
    assert fight["Garr"].hp >= 7
    fight.play("gm add Ogre Den npc=true hp=5")
    assert (fight.status()["round"], get_pending_names(fight)) == (2, ["Dawn"])


def test_an_away_fighter_is_not_pending_in_a_lull():
    fight = start_adventurer({**DAWN, "side": "Guild"}, {**GARR, "side": "Guild"})
    fight.play("gm away Dawn")
    assert get_pending_names(fight) == ["Garr"]
    fight.play("gm away Garr")
    with pytest.raises(Illegal, match="away"):
        fight.play("Dawn heal Garr")


def test_a_defeated_party_loses_although_waves_remain():
    fight = Fight.start(build_wave_setup("spix", "sides"), 1)
    fight.play("gm damage Guild 99")
    assert fight.status()["winner"] == "Crypt"


@pytest.mark.parametrize("order", ["listed", "sides"])
def test_gm_round_restarts_the_order(order):
    fight = start_fight("spix", build_npc("Ann"), build_npc("Bob"), build_npc("Cal"), order=order)
    assert "Round 2 begins" in play_moves(fight, "Ann pass", "gm round")
    assert get_pending_names(fight) == ["Ann"]


@pytest.mark.parametrize("earlier_moves", [(), ("Garr attack Ogre",), ("gm damage Garr 99",)])
def test_an_emote_takes_no_turn(earlier_moves):
    fight = start_adventurer(GARR, OGRE)
    for move in earlier_moves:
        fight.play(move)
    fields = fight.fight_state.battle.get_fields()
    assert "Garr groans" in str(fight.play("emote -- groans", Principal("Player", fighters=frozenset([0]))))
    assert "Ogre laughs" in str(fight.play("ogre emote -- laughs"))
    assert fight.fight_state.battle.get_fields() == fields


def test_an_emote_does_not_finish_initiative():
    fight = start_fight("spix", build_npc("Ann"), build_npc("Bob"), order="rolled")
    fight.play("Ann emote -- waves")
    assert fight.fight_state.battle.is_initiative_phase


@pytest.mark.parametrize(
    ("move", "error_type"),
    [("Garr emote", Unreadable), ("Garr emote waves", Unreadable), ("Ogre emote -- laughs", Forbidden)],
)
def test_invalid_emotes_are_rejected(move, error_type):
    with pytest.raises(error_type):
        start_adventurer(GARR, OGRE).play(move, Principal("Player", fighters=frozenset([0])))
