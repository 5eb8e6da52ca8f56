import tomllib

import pytest

from statplay.rendering.system_file import format_system_file

SOURCE = """\
# House rules, 2026
title = "Storm # watch"  # the name
hp = 5

[actions.attack]  # the main action
roll = "d20"
outcomes = [
    { when = "11+", damage = 1 },  # a hit
    { label = "miss" },  # a miss
]

[actions.mend]
target = "ally"

[[actions.mend.outcomes]]
heal = "d3"  # was d4
"""
COMMENTS = ["# House rules, 2026", "# the name", "# the main action", "# a hit", "# a miss", "# was d4"]
EDITS = {
    "add a top-level key": lambda data: data.update(points=6),
    "add a section": lambda data: data.update(stats={"might": {"default": 0, "max": 5}, "wit": 1}),
    "add a row": lambda data: data["actions"]["attack"]["outcomes"].insert(0, {"when": "20", "damage": 2}),
    "add a row to an array of tables": lambda data: data["actions"]["mend"]["outcomes"].append({"heal": 1}),
    "remove a key of a row": lambda data: data["actions"]["attack"]["outcomes"][0].pop("damage"),
    "remove an action": lambda data: data["actions"].pop("attack"),
    "reorder actions": lambda data: data.update(actions=dict(reversed(data["actions"].items()))),
    "add an empty table": lambda data: data.update(presets={"Old Tom": {}}),
    "use special characters": lambda data: data.update(title='"Ü" \\ \n # \N{RIGHT-TO-LEFT OVERRIDE}'),
}


def test_an_unchanged_definition_gives_the_source_text():
    assert format_system_file(tomllib.loads(SOURCE), SOURCE) == SOURCE


def test_a_changed_value_leaves_other_lines_unchanged():
    definition = tomllib.loads(SOURCE)
    definition["actions"]["attack"]["outcomes"][0]["damage"] = 2
    assert format_system_file(definition, SOURCE) == SOURCE.replace("damage = 1", "damage = 2")


@pytest.mark.parametrize("source_text", [SOURCE, ""], ids=["opened", "new"])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_preserves_data_order_and_comments(edit, source_text):
    definition = tomllib.loads(SOURCE)
    EDITS[edit](definition)
    text = format_system_file(definition, source_text)
    assert tomllib.loads(text) == definition
    assert list(tomllib.loads(text)["actions"]) == list(definition["actions"])
    assert [text.count(comment) for comment in COMMENTS] == [1 if source_text else 0] * len(COMMENTS)
