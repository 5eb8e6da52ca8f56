import copy
from contextlib import suppress
from random import Random

import pytest

from statplay.errors import Invalid, StatplayError
from statplay.parsing.fight_file import read_rules, read_setup
from statplay.referee.fight import Fight
from statplay.registry import get_system, iter_starters
from statplay.rendering.manual import render_manual
from tests.helpers.guild_systems import DUELS, read_definition
from tests.helpers.support import play_moves, start_fight

ROWS = ("actions", "attack", "outcomes")


def build_definition(*rows, **action):
    attack = {"roll": "d20", "outcomes": list(rows), **action}
    return {"title": "Test", "hp": 5, "stats": {"might": 0}, "actions": {"attack": attack}}


def start_duel(definition):
    return start_fight(definition, {"name": "Mira"}, {"name": "Ogre"})


@pytest.mark.parametrize(
    ("definition", "path", "message"),
    [
        (build_definition({"damage": "mihgt"}), (*ROWS, 0, "damage"), 'Did you mean "might"'),
        (build_definition({"damage": "might / 0"}), (*ROWS, 0, "damage"), "division by zero"),
        (build_definition({"damage": "(might)d(1 - 1)"}), (*ROWS, 0, "damage"), "sides, not 0"),
        (build_definition({"when": "roll > d6"}), (*ROWS, 0, "when"), "rolls dice"),
        (build_definition({"when": "11+"}, {"when": "20"}), (*ROWS, 1, "when"), "never apply"),
        (build_definition({"when": "natural 21"}), (*ROWS, 0, "when"), "never apply"),
        (build_definition({}, {"when": "20"}), (*ROWS, 1), "never apply"),
        (build_definition({"effect": "dazed"}), (*ROWS, 0, "effect"), "no effect"),
        (build_definition({"damgae": 1}), (*ROWS, 0, "damgae"), 'Did you mean "damage"'),
        (build_definition(like="attack"), ("actions", "attack", "like"), "like itself"),
        (build_definition(roll="1000d10000"), ("actions", "attack", "roll"), "too many outcomes"),
        (build_definition() | {"stats": {"side": 0}}, ("stats", "side"), "in use"),
        (build_definition() | {"hp": 0}, ("hp",), "from 1"),
        (build_definition() | {"summary": "x" * 200_000}, (), "at most 100,000 bytes"),
    ],
)
def test_an_error_has_the_path_of_its_key(definition, path, message):
    with pytest.raises(Invalid, match=message) as error:
        get_system(definition)
    assert error.value.details[0].path == path


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        (build_definition({"when": "1-6"}, {"when": "11+", "damage": 1}), "no row covers roll = 7 to 10"),
        (build_definition({"when": "21+", "damage": 2}, {"damage": 1}), "never apply without a modifier"),
        (build_definition({"heal": 1}), "cannot end"),
        (build_definition({"damage": "6 / might"}), "division by zero, with might = 0"),
    ],
)
def test_a_probable_mistake_gives_one_warning(definition, message):
    (warning,) = get_system(definition).list_warnings(read_rules({"system": definition}))
    assert message in str(warning)


def test_the_starters_have_no_warnings():
    assert not [
        warning for system in iter_starters() for warning in system.list_warnings(read_rules({"system": system.id}))
    ]


def test_a_division_by_zero_refuses_the_move():
    fight = start_duel(build_definition({"damage": "6 / might"}, uses=1))
    expected_state = fight.fight_state.dump()
    with pytest.raises(StatplayError, match=r"Test: actions.attack.outcomes.1.damage: division by zero"):
        fight.play("Mira attack Ogre [5]")
    assert fight.fight_state.dump() == expected_state


def test_both_fighters_can_fall():
    fight = start_duel(build_definition({"damage": "hp", "self_damage": "target.hp"}))
    assert fight.odds().draw == 1
    assert "It is a draw" in play_moves(fight, "Mira attack Ogre")


def test_random_takes_the_face_that_the_player_saw():
    fight = start_duel(build_definition({"when": 0, "damage": 2}, roll="random(0, 999)"))
    fight.play("Mira attack Ogre [0]")
    assert fight["Ogre"].hp == 3


def test_action_order_survives_sorted_keys():
    definition = build_definition()
    definition["actions"] = {"zap": {}, "bash": {}}
    stored = get_system(definition).get_reference(is_frozen=True)
    stored["actions"] = dict(sorted(stored["actions"].items()))
    assert get_system(stored).verbs[0].name == "zap"


def test_smart_heals_when_that_is_worth_more_than_an_attack():
    definition = build_definition({"when": "11+", "damage": 1})
    definition["actions"]["mend"] = {"target": "ally", "outcomes": [{"heal": 3}]}
    fight = start_fight(definition, {"name": "Mira", "start_hp": 1}, {"name": "Ogre"})
    assert next(fight.play_out()).entry.canonical_text == "Mira mend Mira"


def _list_slots(node):
    items = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [slot for key, value in items for slot in [(node, key), *_list_slots(value)]]


def test_mutated_definitions_play_or_raise_statplay_error():
    rng, played_count = Random(14), 0
    corpus = [*map(read_definition, DUELS), *(system.get_definition() for system in iter_starters())]
    odd_values = [
        None,
        "",
        -1,
        0,
        10**18,
        1.5,
        True,
        [],
        {},
        "d0",
        "1/0",
        "hp",
        "all",
        "self",
        "any",
        "\0",
        "-5",
        "1-6",
    ]
    for _ in range(300):
        definition = copy.deepcopy(rng.choice(corpus))
        node, key = rng.choice(_list_slots(definition))
        donor, donor_key = rng.choice(_list_slots(rng.choice(corpus)))
        value = copy.deepcopy(rng.choice([donor[donor_key], rng.choice(odd_values)]))
        node[donor_key if isinstance(node, dict) and isinstance(donor_key, str) and rng.random() < 0.5 else key] = value
        with suppress(StatplayError):
            setup = read_setup({"system": definition, "fighters": [{"name": "Mira"}, {"name": "Ogre", "npc": True}]})
            setup.system.list_warnings(setup)
            render_manual(setup.system)
            played_count += bool(list(Fight.start(setup, 1).play_out(2)))
    assert played_count > 20
