"""Validation errors carry their fighter, field and location as data."""

import pickle

import pytest

from statplay.errors import Invalid
from statplay.kit.problems import convert_fight_message, convert_message
from statplay.parsing.fight_file import read_setup


def get_error(*fighters):
    with pytest.raises(Invalid) as caught:
        read_setup({"system": "spix", "fighters": list(fighters)}, "duel.toml")
    return caught.value


def test_details_identify_the_fighter_and_the_field():
    error = get_error(
        {"name": "Mira: the Bold", "npc": True, "AGILITY": -1, "wepon": "axe"},
        {"npc": True},
        {"name": "Bastu", "class": "paladin", "spec": "retribution", "might": 4},
    )
    assert [(p.entry_index, p.fighter_name, p.field) for p in error.details] == [
        (0, "Mira: the Bold", "agility"),
        (0, "Mira: the Bold", None),
        (1, "", "name"),
        (None, "Bastu", None),
        (None, "Bastu", "might"),
    ]
    assert {problem.location for problem in error.details} == {"duel.toml"}
    assert error.problems[2] == "duel.toml: fighter 2: name is missing"


def test_details_survive_a_worker_process():
    error = get_error({"npc": True})
    restored = pickle.loads(pickle.dumps(error))
    assert (restored.details, str(restored)) == (error.details, str(error))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("level is too high, unless npc = true", "level is too high, unless “NPC” is ticked"),
        ("needs dungeon = true under [rules]", "needs a tick in “DUNGEON”"),
        ('no rank "${x} $". Choose from a or b.', 'no rank "${x} $".'),
        ("no rank. Add your own under [tables.ranks].", "no rank."),
        ('no rank "né = true"', 'no rank "né = true"'),
    ],
)
def test_a_form_gets_no_advice_on_file_syntax(message, expected):
    problem = convert_message(message)
    assert (problem.format_for_form(str.upper), str(problem)) == (expected, message)


def test_a_fight_message_may_name_a_fighter():
    problem = convert_fight_message("Orc 2: at is a wall", ["at"], ["Orc", "Orc 2"])
    assert (problem.fighter_name, problem.field) == ("Orc 2", "at")
    assert str(problem) == "Orc 2: at is a wall"
