"""Two fourth-level burlies: a sword in leather against an axe in chain."""

import random
from itertools import product

import icepool

from benchmarks.baselines import pools

BURLY = {"level": 4, "hp": 18, "tactics": "basic"}
FIGHT = INDEPENDENT_FIGHT = {
    "system": "searchers",
    "order": "listed",
    "fighters": [
        {**BURLY, "name": "Sword", "armor": "leather", "weapon": "sword"},
        {**BURLY, "name": "Axe", "armor": "chain", "weapon": "axe"},
    ],
}
HP, ARMOR_CLASS, BONUS = (18, 18), (8, 6), 2
ROUNDS = 75
FACES = list(range(1, 7))
TOTALS = [sum(faces) for faces in product(FACES, repeat=3)]


def count_damage_dice(roll, armor_class):
    if roll > armor_class + BONUS:
        return 0
    return 3 if roll <= armor_class - 4 else 2 if roll <= armor_class - 2 else 1


def get_damage(faces):
    return max((face * faces.count(face) for face in faces), default=0)


# The damage of every outcome, indexed by the number of damage dice.
DAMAGES = [[get_damage(faces) for faces in product(FACES, repeat=dice)] for dice in range(4)]


def play_plain_fight():
    hp, defender = list(HP), 1
    while True:
        roll, armor_class = random.choice(TOTALS), ARMOR_CLASS[defender]
        if roll <= armor_class + BONUS:
            dice = 3 if roll <= armor_class - 4 else 2 if roll <= armor_class - 2 else 1
            hp[defender] -= random.choice(DAMAGES[dice])
            if hp[defender] <= 0:
                return defender == 1
        defender = 1 - defender


def _enumerate_damages(armor_class):
    """Return an attack's damage for each of the 6 ** 6 outcomes of its dice."""
    damage_tables = [DAMAGES[count_damage_dice(roll, armor_class)] for roll in TOTALS]
    return [dealt for table in damage_tables for dealt in table * (216 // len(table))]


DAMAGE_TAKEN = [_enumerate_damages(armor_class) for armor_class in ARMOR_CLASS]


def play_tuned_fight(uniform=random.random):
    (first, second), (first_takes, second_takes) = HP, DAMAGE_TAKEN
    while True:
        second -= second_takes[int(uniform() * 46656)]
        if second <= 0:
            return True
        first -= first_takes[int(uniform() * 46656)]
        if first <= 0:
            return False


def _build_damage_dice():
    damage_tables = [icepool.Die([0])]
    damage_tables += [icepool.d6.pool(dice).expand().map(get_damage, star=False) for dice in (1, 2, 3)]
    return [
        (3 @ icepool.d6).map(lambda roll, against=against: damage_tables[count_damage_dice(roll, against)])
        for against in reversed(ARMOR_CLASS)
    ]


def solve_by_map():
    dice = [pools.to_loss_die(attacker, damage_die) for attacker, damage_die in enumerate(_build_damage_dice())]
    return pools.solve_by_turns(lambda attacker, _: dice[attacker], *HP, ROUNDS)


def solve_by_time_to_sum():
    return pools.solve_by_time_to_sum(*_build_damage_dice(), *HP, ROUNDS)
