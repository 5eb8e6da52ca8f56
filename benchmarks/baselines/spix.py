"""A paladin's war hammer against a warrior's great sword, with exhaustion."""

import random
from functools import cache
from itertools import product

import icepool

from benchmarks.baselines import pools

INDEPENDENT_FIGHT = {
    "system": "spix",
    "order": "listed",
    "fighters": [
        {"name": "Paladin", "preset": "retribution paladin", "tactics": "basic"},
        {"name": "Warrior", "preset": "arms warrior", "tactics": "basic"},
    ],
}
FIGHT = {**INDEPENDENT_FIGHT, "rules": {"exhaustion": True}}
HP, EXHAUSTED_AT = (20, 22), (5, 4)
MIGHT, DEFENSE, BASE_DAMAGE, MAX_DAMAGE = 2, 13, 5, 10
ROUNDS = 30
TOTALS = [sum(faces) for faces in product(range(1, 7), repeat=3)]


def get_damage(natural, modifier):
    """`modifier` is what exhaustion adds to the margin."""
    margin = natural + MIGHT + modifier - DEFENSE
    if natural == 3 or (margin < 0 and natural != 18):
        return 0
    dealt = min(BASE_DAMAGE + max(margin, 0), MAX_DAMAGE)
    return dealt * 3 // 2 if natural == 18 else dealt


def play_plain_fight():
    hp, attacker = list(HP), 0
    while True:
        defender = 1 - attacker
        natural = random.choice(TOTALS)
        margin = natural + MIGHT - DEFENSE
        margin += hp[defender] <= EXHAUSTED_AT[defender]
        margin -= hp[attacker] <= EXHAUSTED_AT[attacker]
        if natural == 18 or (margin >= 0 and natural != 3):
            dealt = min(BASE_DAMAGE + max(margin, 0), MAX_DAMAGE)
            hp[defender] -= dealt * 3 // 2 if natural == 18 else dealt
            if hp[defender] <= 0:
                return attacker == 0
        attacker = defender


# Indexed by the modifier, so -1 is the last.
DAMAGES = [[get_damage(natural, modifier) for natural in TOTALS] for modifier in (0, 1, -1)]


def play_tuned_fight(uniform=random.random, damages=DAMAGES):
    first, second = HP
    while True:
        second -= damages[(second <= 4) - (first <= 5)][int(uniform() * 216)]
        if second <= 0:
            return True
        first -= damages[(first <= 5) - (second <= 4)][int(uniform() * 216)]
        if first <= 0:
            return False


def solve_by_map():
    @cache
    def build_loss_die(attacker, modifier):
        return pools.to_loss_die(attacker, (3 @ icepool.d6).map(lambda roll: get_damage(roll, modifier)))

    def get_loss_die(attacker, hp):
        is_exhausted = [hp[index] <= EXHAUSTED_AT[index] for index in (0, 1)]
        return build_loss_die(attacker, is_exhausted[1 - attacker] - is_exhausted[attacker])

    return pools.solve_by_turns(get_loss_die, *HP, ROUNDS)


def solve_by_time_to_sum():
    damage_die = (3 @ icepool.d6).map(lambda roll: get_damage(roll, 0))
    return pools.solve_by_time_to_sum(damage_die, damage_die, *HP, ROUNDS)
