"""Nine guilds' systems as definitions, each with a duel that is also modeled in icepool."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import icepool
from icepool import d

DEFINITION_DIRECTORY = Path(__file__).parent.parent / "formulas" / "systems"


class Duel(NamedTuple):
    """A turn maps the first fighter's pending bonus to a die of (damage, self-damage, next bonus)."""

    sheets: tuple[dict, dict]
    hit_points: tuple[int, int]
    first_turn: Callable
    second_turn: Callable
    has_random_order: bool = False


def read_definition(name):
    return tomllib.loads((DEFINITION_DIRECTORY / f"{name}.toml").read_text(encoding="utf-8"))


def build_duel_data(name):
    names = ("Mira", "Ogre")
    fighters = [{"name": n, "tactics": "basic", **sheet} for n, sheet in zip(names, DUELS[name].sheets, strict=True)]
    return {"system": read_definition(name), "fighters": fighters}


def compute_icepool_win(name):
    """Return the probability that the first fighter wins."""
    duel = DUELS[name]
    turn_dice = {}

    def play_turn(first_hp, second_hp, bonus, actor_index):
        if first_hp <= 0 or second_hp <= 0:
            return first_hp, second_hp, bonus, actor_index
        if (actor_index, bonus) not in turn_dice:
            turn_dice[actor_index, bonus] = (duel.first_turn, duel.second_turn)[actor_index](bonus)

        def apply_result(damage, self_damage, next_bonus):
            first_loss, second_loss = (damage, self_damage) if actor_index else (self_damage, damage)
            return max(first_hp - first_loss, 0), max(second_hp - second_loss, 0), next_bonus, 1 - actor_index

        return turn_dice[actor_index, bonus].map(apply_result, star=True)

    start = icepool.Die([(*duel.hit_points, 0, index) for index in range(1 + duel.has_random_order)])
    end = start.map(play_turn, star=True, repeat="inf")
    return float(end.map(lambda state: state[0] > 0, star=False).probability(True))


def _build_turn(function, *dice):
    return lambda _: icepool.map(lambda *faces: (*function(*faces), 0), *dice)


def _roll_next_roll_attack(bonus):
    return d(20).map(lambda face: (3, 0, 1) if face == 20 else ((face + bonus >= 7) + (face + bonus >= 14), 0, 0))


def _roll_next_roll_defense(bonus):
    naturals = {1: (2, 0, -1), 20: (0, 1, 0)}
    return d(20).map(lambda face: naturals.get(face, ((face + bonus <= 6) + (face + bonus <= 13), 0, 0)))


def _build_abilities_turn(might, armor):
    def get_result(face):
        damage = 4 if face == 20 else sum(face + might >= low for low in (8, 14, 19))
        return (0, 1) if face == 1 else (max(damage - armor, 0), 0)

    return _build_turn(get_result, d(20))


_COUNTERS = _build_turn(lambda a, b: ((a > b) + (a > b + 10), int(b > a + 10)), d(20), d(20))
_CLASSES = _build_turn(lambda a, b: (3, 0) if a == 20 else (0, 1) if b == 20 else (int(a > b), 0), d(20), d(20))
_GRINDSTONE = _build_turn(lambda is_hit: (int(is_hit), 0), d(100) > d(100))

DUELS = {
    "flat_d20": Duel(
        ({}, {"npc": True}),
        (5, 5),
        _build_turn(lambda face: ((face > 10) + (face == 20), 0), d(20)),
        _build_turn(lambda face: (int(face <= 10), 0), d(20)),
    ),
    "next_roll": Duel(({"hp": 6}, {"npc": True, "hp": 6}), (6, 6), _roll_next_roll_attack, _roll_next_roll_defense),
    "counters": Duel(({}, {"hp": 5}), (3, 5), _COUNTERS, _COUNTERS),
    "classes": Duel(({}, {"rank": 2}), (5, 6), _CLASSES, _CLASSES),
    "abilities": Duel(({"might": 3}, {"tank": 1}), (6, 6), _build_abilities_turn(3, 1), _build_abilities_turn(0, 0)),
    "thresholds": Duel(
        ({"offense": 2, "defense": 1}, {"npc": True, "stamina": 2}),
        (10, 14),
        _build_turn(lambda face, damage: ((damage + 1) * ((face + 2 >= 12) + (face == 20)), 0), d(20), d(10)),
        _build_turn(lambda face: (4 * (face + 1 < 12), 0), d(20)),
    ),
    "one_d10": Duel(
        ({}, {"npc": True}),
        (10, 10),
        _build_turn(lambda face: (0, face) if face <= 5 else (face, 0), d(10)),
        _build_turn(lambda _: (0, 0), d(1)),
    ),
    "grindstone": Duel(({}, {"hp": 4}), (3, 4), _GRINDSTONE, _GRINDSTONE, has_random_order=True),
    "rank_dice": Duel(
        ({"rank": 3}, {"rank": 2, "hp": 8}),
        (4, 8),
        _build_turn(lambda is_hit: (int(is_hit), 0), 3 @ d(6) > 2 @ d(6)),
        _build_turn(lambda is_hit: (int(is_hit), 0), 2 @ d(6) > 3 @ d(6)),
    ),
}
