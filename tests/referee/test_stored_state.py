from dataclasses import replace

import pytest

import statplay
from statplay.errors import Invalid
from statplay.referee.fight import Fight


@pytest.mark.parametrize("key", ["0.hp", "fight.round", "order"])
def test_a_renamed_state_key_is_an_error(key):
    fight = statplay.load("paladin-and-mage", seed=1)
    fight.play("gm auto")
    state = dict(fight.head.state)
    state[f"{key}_renamed"] = state.pop(key)
    fight.record._head = replace(fight.head, state=state)
    with pytest.raises(Invalid, match=f"{key}_renamed"):
        Fight(fight.record)
