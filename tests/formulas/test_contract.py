"""Runs the contract tests of every system on the starters, and on generated definitions."""

import inspect
from random import Random
from types import SimpleNamespace

import pytest

from statplay.parsing.fight_file import read_setup
from statplay.registry import list_starter_ids
from tests import test_every_system as contract
from tests.helpers.random_fights import generate_seeded_setup

CONTRACT_TESTS = {name: test for name, test in vars(contract).items() if name.startswith("test_")}
PROPERTIES = {name: test.hypothesis.inner_test for name, test in CONTRACT_TESTS.items() if hasattr(test, "hypothesis")}


def generate_action(rng):
    action = {
        "target": rng.choice(["enemy", "enemy", "ally", "any"]),
        "roll": rng.choice(["d20 + might", "(might + 1)d6"]),
    }
    options = {
        "opposed": "2d6kh1 + target.might",
        "max_targets": rng.choice([2, "all"]),
        "uses": 2,
        "cooldown": 1,
        "free": True,
        "cost": rng.choice([{"mana": 1}, {"hp": 1}]),
    }
    action |= {key: value for key, value in options.items() if rng.random() < 0.4}
    results = {
        "damage": "d3",
        "heal": 1,
        "self_damage": 1,
        "effect": "dazed",
        "self_effect": "keen",
        "set": {"mana": 2},
    }
    rows = [{"when": when, **dict(rng.sample(list(results.items()), 2))} for when in ("12+", "roll > target.hp")]
    return action | {"outcomes": rows, "cover": "opposed" in action and rng.random() < 0.5}


def generate_setup(rng):
    definition = {
        "title": "Generated",
        "hp": "6 + might",
        "initiative": "d6 + might",
        "stats": {"might": 0},
        "resources": {"mana": 3},
        "actions": {name: generate_action(rng) for name in ("jab", "war cry", "blast")},
        "effects": {"dazed": {"skip_turn": True, "turns": 1}, "keen": {"stats": {"might": 2}, "rolls": 2}},
        "presets": {"brute": {"might": 2}},
    }
    fighters = [
        {"name": name, "side": f"Side {index % 2}", "might": rng.randint(0, 2), "turns": rng.choice([1, 1, 2])}
        for index, name in enumerate(["Mira", "Ogre", "Thrum", "Troll"])
    ]
    return read_setup(
        {"system": definition, "order": rng.choice(["listed", "rolled", "sides"]), "fighters": fighters}
    ), rng


@pytest.mark.parametrize("name", PROPERTIES)
@pytest.mark.parametrize("source", [*list_starter_ids(), *range(4)])
def test_contract_property_holds(source, name):
    rng = Random(f"{source} {name}")
    example = generate_seeded_setup(source, rng) if isinstance(source, str) else generate_setup(rng)
    inspect.unwrap(PROPERTIES[name])(source, SimpleNamespace(draw=lambda _: example))


@pytest.mark.parametrize("name", [name for name in CONTRACT_TESTS if name not in PROPERTIES])
@pytest.mark.parametrize("starter_id", list_starter_ids())
def test_contract_example_holds(starter_id, name):
    CONTRACT_TESTS[name](starter_id)
