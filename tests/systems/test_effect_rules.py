"""What the three bonuses and `rolls` mean in each system, with scripted dice."""

from collections import Counter
from importlib.metadata import EntryPoint
from math import comb

import pytest

from statplay import registry
from statplay.lab.loops.dice import EnumeratingDice
from statplay.lab.move_odds import compute_move_odds
from tests.helpers.example_plugin import EXAMPLE, PLUGIN_ID
from tests.helpers.support import build_npc, play_moves, start_fight

BUFF = "gm effect Ann aura roll_bonus=2 damage_bonus=3 rolls=1"
WARD = "gm effect Bo ward defense_bonus=1 damage_reduction=1"


def start_duel(system_id, sheet, **options):
    return start_fight(system_id, build_npc("Ann", **sheet), build_npc("Bo", **sheet), **options)


@pytest.fixture
def embers_plugin(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    entry_point = EntryPoint(PLUGIN_ID, "statplay_embers:SYSTEM", registry.ENTRY_POINT)
    monkeypatch.setitem(registry._load_entry_points(), PLUGIN_ID, entry_point)


def test_spix_attack():
    fight = start_duel("spix", {"hp": 30, "defense": 12, "might": 1, "weapon": "great sword"})
    post = play_moves(fight, BUFF, WARD, "Ann attack Bo [3 3 4]")
    assert "3+3+4 +1 Might +2 aura = 13 vs Defense 13 (12 +1 ward). Hit for 5." in post
    assert "Bo takes 7 damage (5 +3 aura -1 ward). Bo 23/30." in post
    assert "The effect aura on Ann ends." in post
    assert "Miss." in play_moves(fight, "Bo pass", "Ann attack Bo [3 3 4]")


def test_spix_caps_the_roll_bonus_but_not_the_defense_bonus():
    tables = {"numbers": {"defense_cap": 12, "modifier_cap": 3}}
    fight = start_duel("spix", {"hp": 30, "defense": 12, "might": 2, "weapon": "axe"}, tables=tables)
    post = play_moves(fight, BUFF, WARD, "Ann attack Bo [1 2 3]")
    assert "+2 aura -1 over the cap = 9 vs Defense 13" in post


def test_adventurer_effect_lasts_until_the_exchange_resolves():
    fight = start_duel("adventurer", {"hp": 30, "phy": 2})
    assert "+2 aura = 9" in play_moves(fight, BUFF, WARD, "Ann attack Bo phy [5]")
    post = play_moves(fight, "Bo defend phy [3]")
    assert "+1 ward = 6" in post
    assert "Bo takes 5 damage (3 +3 aura -1 ward)" in post
    assert "The effect aura on Ann ends." in post


def test_adventurer_counter_gets_both_bonuses():
    fight = start_duel("adventurer", {"hp": 30, "phy": 2})
    play_moves(fight, BUFF, "Ann pass", "Bo attack Ann phy [5]", "Ann defend phy [4]")
    assert fight["Bo"].hp == 30 - (4 + 2 - 5) - 3


def test_adventurer_npc_without_a_defense_roll_keeps_its_defense_bonus():
    fight = start_fight("adventurer", build_npc("Bo", hp=30), {"name": "Ann", "preset": "warrior"}, dungeon=True)
    play_moves(fight, "Ann attack Bo [5]")
    unprotected_hp = fight["Bo"].hp
    play_moves(fight, "gm undo", "gm effect Bo protected", "Ann attack Bo [5]")
    assert fight["Bo"].hp == unprotected_hp + 2


POOL_SHEET = {"hp": 30, "agility": 2, "power": 2, "toughness": 1}


def test_pool_attack():
    fight = start_duel("pool", POOL_SHEET)
    post = play_moves(fight, BUFF, f"{WARD} rolls=1", "Ann attack Bo [6 6 6 6 1 1 1]")
    assert "+2 aura) vs 0 successes (1 1 1; 2 Agility +1 ward)" in post
    assert "Bo takes 12 damage (10 +3 aura -1 ward)" in post
    assert post.count("ends.") == 2


def test_pool_defense_does_not_consume_a_roll_bonus():
    fight = start_duel("pool", POOL_SHEET)
    assert "ends." not in play_moves(fight, BUFF, "Ann pass", "Bo attack Ann [1 1 6 6]")


def test_searchers_attack():
    fight = start_duel("searchers", {"statline": "AC 7, MV 9, HD 1, #AT 1, D 1d6", "hp": 30}, to_hit="d20")
    post = play_moves(fight, BUFF, WARD, "Ann attack Bo [9 4]")
    assert "needing 9 or less (AC 7 +1 level +2 aura -1 ward)" in post
    assert (fight["Bo"].hp, fight["Bo"].ac) == (30 - (4 + 3 - 1), 6)
    assert "Miss." in play_moves(fight, "Bo pass", "Ann attack Bo [9]")


@pytest.mark.parametrize("keys", ["roll_bonus=2 defense_bonus=1", "damage_bonus=4 damage_reduction=1 shield=1"])
@pytest.mark.parametrize(
    ("system_id", "sheet"), [("pool", POOL_SHEET), ("searchers", {"statline": "AC 9, HD 2, D 1d6", "hp": 30})]
)
def test_folded_roll_equals_recorded_rolls(system_id, sheet, keys):
    fight = start_duel(system_id, sheet)
    battle = fight.fight_state.battle
    move = battle.choose_next_move()
    unaffected = compute_move_odds(battle, move).damage
    play_moves(fight, f"gm effect all aura {keys}")
    folded = compute_move_odds(battle, move).damage
    assert folded != pytest.approx(unaffected)
    assert folded == pytest.approx(enumerate_recorded_damage(battle, move))


def enumerate_recorded_damage(battle, move):
    distribution, initial_hp, saved = Counter(), move.target.hp, battle.save_state()
    battle.dice = dice = EnumeratingDice()
    while True:
        battle.perform(move)
        distribution[initial_hp - move.target.hp] += dice.probability
        battle.restore_state(saved)
        if not dice.advance_outcome():
            return dict(distribution)


def test_three_s_attack():
    sheet = {"hp": 30, "weapons": [{"name": "club", "damage": 2}]}
    fight = start_fight("3s", build_npc("Ann", at="a1", **sheet), build_npc("Bo", at="a2", **sheet))
    post = play_moves(fight, BUFF, WARD, "Ann attack Bo")
    assert "(2 base +2 aura +3 aura -1 ward)" in post
    assert fight["Bo"].hp == 25
    play_moves(fight, "Ann attack Bo")
    assert fight["Bo"].hp == 25


@pytest.mark.usefixtures("embers_plugin")
def test_unedited_plugin_gets_effects():
    fight = start_duel(PLUGIN_ID, {"hp": 30, "skill": 2})
    post = play_moves(fight, BUFF, f"{WARD} shield=1", "gm effect Bo stunned turns=1", "Ann strike Bo [6 6]")
    assert "Bo takes 2 damage (2 +3 aura -1 ward -1 ward -1 ward)" in post
    assert "The effect aura on Ann ends." in post
    assert "Bo's turn is skipped (stunned)." in post
    assert "Ann passes." in play_moves(fight, "gm away Bo", "gm auto Ann")


def compute_hit_probability(attack_dice, defense_dice):
    """Return the probability of more successes, when each die succeeds with probability 1/2."""
    pairs = [(attack, defense) for attack in range(attack_dice + 1) for defense in range(min(attack, defense_dice + 1))]
    outcome_count = sum(comb(attack_dice, attack) * comb(defense_dice, defense) for attack, defense in pairs)
    return outcome_count / 2 ** (attack_dice + defense_dice)


def compute_reference_win_probability():
    """Propagate probability round by round through the duel of the next test, without the engine."""
    win_probability, states = 0.0, {(30, 30 + 15): 1.0}
    for round_number in range(1, 200):
        after_ann, after_bo = Counter(), Counter()
        ann_hit = compute_hit_probability(2 + (2 if round_number <= 2 else 0), 3)
        ann_damage = 10 + (5 if round_number <= 2 else 0)
        for (ann_hp, bo_hp), probability in states.items():
            after_ann[ann_hp, bo_hp] += probability * (1 - ann_hit)
            if bo_hp - ann_damage <= 1:
                win_probability += probability * ann_hit
            else:
                after_ann[ann_hp, bo_hp - ann_damage] += probability * ann_hit
        bo_hit = 0 if round_number == 1 else compute_hit_probability(2, 2)
        for (ann_hp, bo_hp), probability in after_ann.items():
            after_bo[ann_hp, bo_hp] += probability * (1 - bo_hit)
            if ann_hp - 7 > 1:
                after_bo[ann_hp - 7, bo_hp] += probability * bo_hit
        states = after_bo
    return win_probability


def test_duel_odds_equal_an_independent_calculation():
    fight = start_duel("pool", POOL_SHEET, success_on=4)
    play_moves(
        fight,
        "gm effect Ann aura roll_bonus=2 damage_bonus=5 rolls=2",
        "gm effect Ann hide damage_reduction=3",
        "gm effect Bo ward shield=15 defense_bonus=1",
        "gm effect Bo stunned turns=1",
    )
    expected = compute_reference_win_probability()
    assert 0.1 < expected < 0.9
    assert fight.odds(method="exact").win["Ann"] == pytest.approx(expected, abs=1e-9)
    assert fight.odds(method="simulate", fights=2000, seed=1).win["Ann"] == pytest.approx(expected, abs=0.05)
