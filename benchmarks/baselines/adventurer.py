"""An arms warrior against a vengeance demon hunter, who counter each other's physical attacks."""

import random

import icepool

from benchmarks.baselines import pools

WARRIOR = {"name": "Warrior", "class": "warrior", "spec": "arms", "phy": 5, "tactics": "basic"}
HUNTER = {"name": "Hunter", "class": "demon hunter", "spec": "vengeance", "tactics": "basic"}
FIGHT = {"system": "adventurer", "fighters": [WARRIOR, {**HUNTER, "phy": 5}]}
# With different traits, nobody counters.
INDEPENDENT_FIGHT = {"system": "adventurer", "fighters": [WARRIOR, {**HUNTER, "skl": 5}]}
HP, TRAIT = (26, 22), 5
ATTACK, COUNTER_TIMES = (6, 5), (1, 2)
ROUNDS, INDEPENDENT_ROUNDS = 22, 50
FACES = list(range(1, 11))


def get_losses(attacker, attack_die, defense_die):
    attack, defense = attack_die + ATTACK[attacker], defense_die + TRAIT
    lost = [0, 0]
    if attack > defense:
        lost[1 - attacker] = attack - defense
    elif defense > attack:
        lost[attacker] = defense * COUNTER_TIMES[1 - attacker] - attack
    return tuple(lost)


def play_plain_fight():
    hp, attacker = list(HP), 0
    while hp[0] > 0 and hp[1] > 0:
        defender = 1 - attacker
        attack = random.choice(FACES) + ATTACK[attacker]
        defense = random.choice(FACES) + TRAIT
        if attack > defense:
            hp[defender] -= attack - defense
        elif defense > attack:
            hp[attacker] -= defense * COUNTER_TIMES[defender] - attack
        attacker = defender
    return hp[1] <= 0


LOSSES = [[get_losses(attacker, a, d) for a in FACES for d in FACES] for attacker in (0, 1)]


def play_tuned_fight(uniform=random.random, tables=LOSSES):
    first, second = HP
    while True:
        for table in tables:
            first_loses, second_loses = table[int(uniform() * 100)]
            first -= first_loses
            second -= second_loses
            if first <= 0 or second <= 0:
                return second <= 0


def solve_by_map():
    dice = [icepool.map(get_losses, attacker, icepool.d10, icepool.d10) for attacker in (0, 1)]
    return pools.solve_by_turns(lambda attacker, _: dice[attacker], *HP, ROUNDS)


def solve_by_time_to_sum():
    damage_dice = [(icepool.d10 + bonus - icepool.d10 - TRAIT).clip(0) for bonus in ATTACK]
    return pools.solve_by_time_to_sum(*damage_dice, *HP, INDEPENDENT_ROUNDS)
