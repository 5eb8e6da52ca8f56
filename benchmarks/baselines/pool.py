"""A swordsman against a brawler, both of the first rank."""

import random
from itertools import product

import icepool

from benchmarks.baselines import pools

SWORD = {"name": "sword", "power": 2, "speed": 1}
FISTS = {"name": "gauntlets", "power": 2, "speed": 2}
FIGHT = INDEPENDENT_FIGHT = {
    "system": "pool",
    "fighters": [
        {"name": "Swordsman", "power": 4, "weapons": [SWORD], "tactics": "basic"},
        {"name": "Brawler", "weapons": [FISTS], "tactics": "basic"},
    ],
}
# A fighter is out at 1 of its 150 wound points.
HP, DAMAGE, ATTACK_DICE, DODGE_DICE = (149, 149), (30, 20), (4, 5), 3
ROUNDS = 42
ATTACKS = [[sum(hits) for hits in product((0, 1), repeat=dice)] for dice in ATTACK_DICE]
DODGES = [sum(hits) for hits in product((0, 1), repeat=DODGE_DICE)]


def play_plain_fight():
    hp, attacker = list(HP), 0
    while True:
        if random.choice(ATTACKS[attacker]) > random.choice(DODGES):
            hp[1 - attacker] -= DAMAGE[attacker]
            if hp[1 - attacker] <= 0:
                return attacker == 0
        attacker = 1 - attacker


HIT_PROBABILITIES = [
    sum(attack > dodge for attack in pool for dodge in DODGES) / len(pool) / len(DODGES) for pool in ATTACKS
]


def play_tuned_fight(uniform=random.random):
    (first, second), (first_hits, second_hits) = HP, HIT_PROBABILITIES
    while True:
        if uniform() < first_hits:
            second -= 30
            if second <= 0:
                return True
        if uniform() < second_hits:
            first -= 20
            if first <= 0:
                return False


def _build_damage_dice():
    success = icepool.coin(1, 2)
    return [
        (dice @ success > DODGE_DICE @ success).if_else(dealt, 0).simplify()
        for dice, dealt in zip(ATTACK_DICE, DAMAGE, strict=True)
    ]


def solve_by_map():
    dice = [pools.to_loss_die(attacker, damage_die) for attacker, damage_die in enumerate(_build_damage_dice())]
    return pools.solve_by_turns(lambda attacker, _: dice[attacker], *HP, ROUNDS)


def solve_by_time_to_sum():
    return pools.solve_by_time_to_sum(*_build_damage_dice(), *HP, ROUNDS)
