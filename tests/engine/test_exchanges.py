"""Several open exchanges under `sides` order."""

import random

import pytest

from statplay.engine.battle import PASS, SIDES, Battle
from statplay.engine.fighter import NO_FIGHTER, Entrant, Fighter
from statplay.engine.legality import get_rejection_reason, list_legal_moves
from statplay.engine.moves import ANSWER, ENEMY, NUMBER, Move, Parameter, Verb
from statplay.errors import Illegal
from statplay.referee.fight import Fight
from statplay.referee.move_builder import ATTACKER, MoveBuilder, get_choice_label
from statplay.referee.pastes.paste import confirm
from tests.helpers.adventurer_sheets import (
    CAT,
    GARR,
    IVY,
    RIME,
    SLY,
    WALL,
    assign_side,
    build_sheet,
    get_pending_names,
    start_adventurer,
    start_dungeon,
)
from tests.helpers.support import build_npc, play_moves

ORCS = [build_npc(f"Orc {number}", hp=12) for number in (1, 2, 3)]
TANK = {**WALL, "role": "tank"}
ATTACKS = ("Orc 1 attack Ivy [11]", "Orc 2 attack Cat [12]", "Orc 3 attack Ivy [15]")


def start_enemy_phase(*party, attacks=ATTACKS, **options):
    fight = start_dungeon(*(party or (IVY, CAT)), foes=ORCS, order="sides", **options)
    play_moves(fight, "gm skip", *attacks)
    return fight


def get_hp_by_name(fight):
    return {name: fighter["hp"] for name, fighter in fight.status()["fighters"].items()}


def count_exchanges(fight):
    return len(fight.fight_state.battle.list_exchanges())


@pytest.mark.parametrize("answer_order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_answers_in_any_order_equal_sequential_exchanges(answer_order):
    answers = ("Ivy defend arc against Orc 1 [1]", "Cat defend skl [2]", "Ivy defend Orc 3 arc [3]")
    sequential = start_enemy_phase(attacks=[move for pair in zip(ATTACKS, answers, strict=True) for move in pair])
    fight = start_enemy_phase()
    assert get_pending_names(fight) == ["Ivy", "Cat"]
    for index in answer_order:
        fight = Fight(fight.record)
        fight.play(answers[index])
    assert fight.fight_state.battle.get_fields() == sequential.fight_state.battle.get_fields()
    assert fight.status()["round"] == 2
    assert fight["Ivy"].hp < fight["Ivy"].max_hp


def test_an_answer_without_an_attacker_takes_the_oldest_exchange():
    fight = start_enemy_phase(attacks=ATTACKS[::-1])
    assert fight.status()["prompt"].startswith("Ivy: defend against Orc 3's")
    fight.play("Ivy defend [1]")
    assert [exchange.attacker_index for exchange in fight.fight_state.battle.list_exchanges()] == [3, 2]


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ("Orc 1 attack Cat", "Ivy or Cat must answer first"),
        ("Ivy attack Orc 1", "Ivy or Cat must answer first"),
        ("Cat defend against Orc 1", "Cat has no attack of Orc 1 to answer"),
        ("Orc 3 defend", "Orc 3 has nothing to answer"),
        ("gm round", "Ivy and Cat must answer first"),
        ("gm skip Orc 3 void", "no attack on or by Orc 3"),
    ],
)
def test_rejected_moves_change_nothing(move, message):
    fight = start_enemy_phase(attacks=ATTACKS[:2])
    state = fight.fight_state.dump()
    with pytest.raises(Illegal, match=message):
        fight.play(move)
    assert fight.fight_state.dump() == state
    assert get_pending_names(fight) == ["Ivy", "Cat", "Orc 3"]


def test_menus_offer_the_attacker_only_if_there_are_several():
    battle = start_enemy_phase().fight_state.battle
    defend = next(verb for verb in battle.verbs if verb.name == "defend")
    ivy_row, cat_row = (next(MoveBuilder(battle, defend, f).iter_parameter_choices()) for f in battle.fighters[:2])
    assert [get_choice_label(battle, *choice) for choice in ivy_row[1].items()] == ["Orc 1", "Orc 3"]
    assert (ivy_row[0], cat_row[0].label) == (ATTACKER, "TRAIT")


def test_gm_auto_makes_every_attack_and_undo_restores_exchanges():
    fight = start_enemy_phase(attacks=["gm auto"])
    assert count_exchanges(fight) == 3
    fields = fight.fight_state.battle.get_fields()
    fight.play("gm skip")
    assert (count_exchanges(fight), fight.status()["round"]) == (0, 2)
    assert "suspended" not in fight.fight_state.dump()
    fight.undo()
    assert fight.fight_state.battle.get_fields() == fields


@pytest.mark.parametrize(
    ("command", "attacker_indexes"),
    [
        ("gm damage Ivy 99", [3]),
        ("gm remove Orc 3", [2, 3]),
        ("gm skip Ivy", [3]),
        ("gm skip Ivy void", [3]),
        ("gm skip Orc 2 void", [2, 4]),
        ("gm skip void", []),
        ("gm away Ivy", [3]),
    ],
)
def test_gm_commands_close_only_the_affected_exchanges(command, attacker_indexes):
    fight = start_enemy_phase()
    fight.play(command)
    assert [exchange.attacker_index for exchange in fight.fight_state.battle.list_exchanges()] == attacker_indexes


def test_a_knockout_drops_the_other_attacks_on_its_target():
    fight = start_enemy_phase({**IVY, "start_hp": 1}, CAT)
    fight.play("Ivy defend skl against Orc 3 [1]")
    assert (fight["Ivy"].out, get_pending_names(fight), count_exchanges(fight)) == (True, ["Cat"], 1)


@pytest.mark.parametrize("name", ["Orc 2", "Cat"])
def test_a_tank_intercepts_the_attack_that_it_names(name):
    fight = start_enemy_phase(IVY, CAT, TANK)
    assert get_pending_names(fight) == ["Ivy", "Cat", "Wall"]
    fight.play(f"Wall intercept {name} [1]")
    assert get_pending_names(fight) == ["Ivy", "Wall"]


@pytest.mark.parametrize("order", ["listed", "sides"])
@pytest.mark.parametrize(
    ("command", "is_hurt"), [("gm skip", True), ("gm skip Ivy", True), ("gm skip Ivy void", False)]
)
def test_gm_skip_defends_unless_it_voids(order, command, is_hurt):
    fight = start_dungeon(IVY, order=order)
    play_moves(fight, "Ivy pass", "Bear attack Ivy [20]", command)
    assert (fight["Ivy"].hp < fight["Ivy"].max_hp, fight.status()["round"]) == (is_hurt, 2)


def test_odds_and_advice_include_suspended_exchanges():
    fight = start_enemy_phase({**IVY, "start_hp": 1}, attacks=["Orc 1 attack Ivy [1]", "Orc 2 attack Ivy +20 [20]"])
    assert fight.odds().win["Party"] == 0
    advice = fight.advise("Ivy")
    assert {option.move.partition("against ")[2] for option in advice.options} == {'"Orc 1"', '"Orc 2"'}
    assert {option.win for option in advice.options} == {0}


def test_pasted_rolls_and_emotes_answer_suspended_exchanges():
    fight = start_enemy_phase()
    confirm(fight, "Ivy rolls 3 (1-10)\nIvy rolls 4 (1-10)\nCat defends with skl.\nCat rolls 2 (1-10)")
    assert get_pending_names(fight) == ["Ivy"]
    confirm(fight, "Ivy defends against Orc 3.")
    assert [exchange.attacker_index for exchange in fight.fight_state.battle.list_exchanges()] == [2]
    assert fight.play("gm skip").entry.canonical_text.endswith("[4]")


@pytest.mark.parametrize("seed", range(6))
def test_random_legal_moves_keep_the_stored_state_consistent(seed):
    generator = random.Random(seed)
    rerolling = [build_sheet(name, "warrior", "fury", phy=5, hp=14) for name in ("Fury", "Rage")]
    sheets = [*assign_side("Red", GARR, IVY, SLY, rerolling[0]), *assign_side("Blue", RIME, CAT, rerolling[1])]
    fight, max_exchange_count = start_adventurer(*sheets, order="sides", seed=seed), 0
    for _ in range(70):
        if fight.over:
            break
        moves = [move for move in fight.legal_moves() if "yield" not in move]
        assert all(not fight[name].out for name in get_pending_names(fight))
        fight.play(generator.choice(moves))
        assert fight.fight_state.dump() == fight.head.state == Fight(fight.record).fight_state.dump()
        max_exchange_count = max(max_exchange_count, count_exchanges(fight))
    assert max_exchange_count > 1


class Strike(Verb):
    def perform(self, battle, move):
        battle.asked, battle.incoming_damage = move.target.index, move.number


class Endure(Verb):
    def perform(self, battle, move):
        battle.asked = NO_FIGHTER
        battle.hurt(move.actor, battle.incoming_damage)


STRIKE = Strike("strike", "", (Parameter("TARGET", ENEMY), Parameter("DAMAGE", NUMBER)))
ENDURE = Endure("endure", "", (), ANSWER)


class PluginBattle(Battle):
    """Uses `asked`, and knows nothing of suspension."""

    def __init__(self, is_field_conditional):
        sides = (0, 0, 0, 1, 1)
        fighters = [Fighter(Entrant(i, f"F{i}", side, False, False, 9, None, -1), 9) for i, side in enumerate(sides)]
        super().__init__(fighters, SIDES, [STRIKE, ENDURE, PASS])
        self.is_field_conditional, self.incoming_damage = is_field_conditional, 0

    def keep(self, state):
        super().keep(state)
        if self.asked != NO_FIGHTER or not self.is_field_conditional:
            self.incoming_damage = state.number("incoming", self.incoming_damage, 0, 9)


@pytest.mark.parametrize("is_field_conditional", [True, False])
def test_a_plugin_gets_suspension_unedited(is_field_conditional):
    battle = PluginBattle(is_field_conditional)
    battle.begin()
    for attacker, target_index, damage in zip(battle.fighters, (3, 4, 4), (2, 9, 1), strict=False):
        move = Move(STRIKE, attacker, battle.fighters[target_index], number=damage)
        assert get_rejection_reason(battle, move) is None
        battle.play(move)
    key = battle.pack_state()
    for _ in range(2):
        battle.unpack_state(key)
        for defender in (battle.fighters[4], battle.fighters[3]):
            battle.play(list_legal_moves(battle, defender)[0])
        assert [fighter.hp for fighter in battle.fighters[3:]] == [7, 0]
        assert battle.get_pending_fighters() == [battle.fighters[3]]


def test_malformed_stored_exchanges_are_reported():
    battle = start_enemy_phase().fight_state.battle
    fields = battle.get_fields()
    fields["suspended"] = [{**fields["suspended"][0], "defenders": [99]}]
    assert list(battle.set_fields(fields)) == ["suspended"]
