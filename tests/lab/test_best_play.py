"""`tactics = "best"`, against a minimax search that shares no code with the lab."""

from functools import cache

import pytest

from statplay.engine.dice import Dice
from statplay.engine.legality import list_tactical_moves
from statplay.lab.budget import AnalysisLimitError, ComputeBudget
from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.parsing.fight_file import load_setup
from statplay.parsing.moves import format_move
from tests.helpers.duels import NO_DAMAGE_TABLES, build_first_blood_duel, build_hero, build_snapshot
from tests.helpers.support import build_npc, play_moves, start_fight

DEPTH = 80
DUELS = {
    "spix": [
        {"name": "Ann", "preset": "retribution paladin", "hp": 4, "start_hp": 1},
        build_npc("Bob", hp=6, might=2, weapon="dagger"),
    ],
    "adventurer": [
        build_hero("Ann", "warrior", "arms", phy=3, skl=2, hp=2),
        build_hero("Bob", "priest", "shadow", arc=5, hp=2),
    ],
    "pool": [{"name": "Ann", "preset": "enchanter", "hp": 50}, {"name": "Bob", "preset": "brawler", "hp": 50}],
    "searchers": [{"name": "Ann", "preset": "fighter", "hp": 4}, {"name": "Bob", "preset": "bear", "hp": 4}],
}


class UnscriptedRollError(Exception):
    pass


class ScriptedValueDice(Dice):
    def __init__(self, values):
        super().__init__()
        self.values = list(values)

    def roll(self, roll, roller_index, purpose):
        if not self.values:
            raise UnscriptedRollError(roll.count_outcomes())
        return self.values.pop(0)


def compute_minimax(duel):
    """The first side's chance of winning within DEPTH moves, less the second's."""
    battle = duel.build_battle()
    battle.begin()

    def list_outcomes(state, move, rolled=()):
        battle.unpack_state(state)
        battle.dice = ScriptedValueDice(rolled)
        try:
            battle.play(move)
        except UnscriptedRollError as error:
            outcome_counts = error.args[0]
            return [
                (after, probability * count / sum(outcome_counts.values()))
                for value, count in outcome_counts.items()
                for after, probability in list_outcomes(state, move, (*rolled, value))
            ]
        return [(battle.pack_state(), 1)]

    @cache
    def list_choices(state):
        battle.unpack_state(state)
        if battle.over:
            return {0: 1, 1: -1}.get(battle.get_winning_side(), 0), None
        fighter = battle.get_deciding_fighter()
        plays_best = duel.tactics[fighter.index] == "best"
        moves = list_tactical_moves(battle, fighter) if plays_best else [battle.choose_next_move()]
        return (max, min)[fighter.side], [list_outcomes(state, move) for move in moves]

    @cache
    def compute_value(state, depth):
        choose, moves = list_choices(state)
        if moves is None or not depth:
            return choose if moves is None else 0
        return choose([sum([p * compute_value(after, depth - 1) for after, p in outcomes]) for outcomes in moves])

    return compute_value(battle.pack_state(), DEPTH)


def compute_lead(duel):
    first, second = compute_odds(duel, method="exact", include_lengths=False).win.values()
    return first - second


@pytest.mark.parametrize("system", DUELS)
@pytest.mark.parametrize("tactics", [("best", "best"), ("basic", "best")], ids="-".join)
def test_best_play_matches_minimax(system, tactics):
    duel = build_snapshot(system, *DUELS[system]).replace_tactics(tactics)
    assert compute_lead(duel) == pytest.approx(compute_minimax(duel), abs=1e-6)


def test_best_play_gains_on_basic_for_either_side():
    duel = build_snapshot("spix", *(build_npc(name, hp=4, weapon="dagger") for name in ("Ann", "Bob")))
    pairs = [("basic", "best"), ("basic", "basic"), ("best", "basic")]
    leads = [compute_lead(duel.replace_tactics(pair)) for pair in pairs]
    assert leads[0] < leads[1] < leads[2]


def test_certain_winner_takes_the_fastest_win():
    armed = build_npc("Ann", hp=1, weapon="sword", tactics="best")
    result = compute_odds(build_snapshot("spix", armed, build_npc("Bob", hp=1), tables=NO_DAMAGE_TABLES))
    assert (result.win["Ann"], result.mean_rounds) == pytest.approx((1, 216 / 135))


def test_endless_fight_counts_as_half_a_win():
    ann = build_hero("Ann", "priest", "shadow", arc=1, hp=1, tactics="best")
    bob = build_hero("Bob", "priest", "shadow", points=15, phy=5, arc=5, skl=5, hp=1)
    duel = build_snapshot("adventurer", ann, bob)
    assert compute_lead(duel) == pytest.approx(compute_minimax(duel), abs=1e-6)
    assert (
        compute_odds(build_first_blood_duel(tables=NO_DAMAGE_TABLES).replace_tactics(["best", "best"])).never_ends == 1
    )


def test_best_play_can_be_simulated():
    duel = build_snapshot("spix", *DUELS["spix"]).replace_tactics(["best", "best"])
    simulated = compute_odds(duel, method="simulate", fights=1_000, workers=2)
    assert simulated.win == pytest.approx(compute_odds(duel).win, abs=0.06)


def test_referee_plays_the_best_move_after_a_gm_edit():
    # Her last resort, which no other tactic tries, is to throw the dagger.
    ann = build_npc("Ann", hp=1, weapon="dagger", tactics="best")
    fight = start_fight("spix", ann, build_npc("Bob", hp=9, might=5))
    play_moves(fight, "gm auto", "gm undo", "gm set Bob max_hp 10", "gm set Bob hp 4")
    assert next(fight.play_out()).entry.canonical_text == "Ann throw Bob"


def test_best_play_and_advice_exclude_rulings():
    fight = start_fight("spix", *DUELS["spix"])
    battle = fight.fight_state.battle
    assert "Ann heal Ann clear" in fight.legal_moves()
    candidates = [format_move(battle, move) for move in list_tactical_moves(battle, battle.get_deciding_fighter())]
    for moves in (candidates, [option.move for option in fight.advise().options]):
        assert [move for move in moves if " heal " in move] == ["Ann heal Ann"]


@pytest.mark.parametrize(
    ("fight", "reason"), [("barrens", "for a duel"), ("alley-duel", "on a map"), ("shield-wall", "out of reach")]
)
def test_unsolvable_best_play_is_rejected(fight, reason):
    snapshot = BattleSnapshot(load_setup(fight))
    with pytest.raises(AnalysisLimitError, match=f'{reason}.*Use tactics = "smart"'):
        compute_odds(
            snapshot.replace_tactics(["best"] * len(snapshot.tactics)), budget=ComputeBudget(max_best_states=100)
        )
