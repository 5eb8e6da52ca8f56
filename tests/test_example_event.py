"""The bundled example event is played to its recap on the command line."""

import json

import pytest

from statplay.storage.store import Store
from tests.helpers.example_event import (
    EVENT_NAME,
    EVENT_STEPS,
    MAX_GM_COMMANDS,
    PLAYER_NAMES,
    SECRET_TEXT,
    assert_recap_is_complete,
    iter_step_lines,
)
from tests.helpers.support import run_cli


@pytest.mark.parametrize("step", EVENT_STEPS, ids=lambda step: step.name)
def test_a_step_takes_at_most_two_gm_commands(step):
    assert 1 <= sum(text.startswith("gm ") for text in step.lines) <= MAX_GM_COMMANDS


def test_the_event_is_played_to_its_recap():
    assert run_cli("start", EVENT_NAME).exit_code == 0
    store = Store()
    for step in EVENT_STEPS:
        output = ""
        for text in iter_step_lines(step, lambda: store.open(EVENT_NAME)):
            result = run_cli("do", EVENT_NAME, text)
            assert result.exit_code == 0, f"{text}: {result.stderr}"
            output += result.stdout
        assert step.expected_text in output
        assert SECRET_TEXT not in output
        assert ("Winner" in output) == (step in EVENT_STEPS[-2:])
    store.close()
    assert_recap_is_complete(run_cli("recap", EVENT_NAME).stdout)
    players = json.loads(run_cli("recap", EVENT_NAME, "-f", "json", "--gm").stdout)["players"]
    assert [player["name"] for player in players] == [*PLAYER_NAMES, "Finn"]
    # Six ghouls, the miller and three wisps.
    assert sum(player["damage_dealt"] for player in players) == 6 * 20 + 200 + 3 * 14
    assert sum(player["knockout_count"] for player in players) == 10
