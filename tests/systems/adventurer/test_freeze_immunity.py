"""A14: the `freeze_immunity_turns` switch."""

import pytest

from tests.helpers.adventurer_sheets import RIME, get_pending_names, start_dungeon
from tests.helpers.support import play_moves

FREEZING_ATTACK = "Rime attack Bear arc [5]"


def start_and_wait_for_thaw(immunity_turns):
    fight = start_dungeon(RIME, freeze_immunity_turns=immunity_turns)
    return fight, play_moves(fight, FREEZING_ATTACK, "Rime pass")


def test_by_default_a_freeze_can_follow_a_freeze():
    fight = start_dungeon(RIME)
    play_moves(fight, FREEZING_ATTACK, "Rime pass")
    assert "Bear is frozen for 2 turns" in play_moves(fight, FREEZING_ATTACK)
    assert not any("freeze_immunity" in name for name in fight.fight_state.dump())


@pytest.mark.parametrize("immunity_turns", [1, 3])
def test_a_thawed_fighter_is_immune_for_the_configured_turns(immunity_turns):
    fight, post = start_and_wait_for_thaw(immunity_turns)
    assert f"Bear is immune to freezing for {immunity_turns} turn" in post
    for _ in range(immunity_turns):
        play_moves(fight, FREEZING_ATTACK)
        assert get_pending_names(fight) == ["Bear"]
        post = play_moves(fight, "Bear pass")
    assert "Bear is no longer immune to freezing" in post
    assert "Bear is frozen for 2 turns" in play_moves(fight, FREEZING_ATTACK)


def test_undo_restores_the_immunity():
    fight, _ = start_and_wait_for_thaw(1)
    play_moves(fight, "Rime pass", "Bear pass")
    assert fight["Bear"].effects == []
    fight.undo()
    assert fight["Bear"].effects == ["immune to freezing for 1 turn"]
