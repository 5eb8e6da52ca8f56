from datetime import UTC, datetime, timedelta

import pytest

from statplay.errors import StatplayError
from statplay.parsing.fight_file import read_setup
from statplay.referee.fight import Fight
from statplay.referee.gm_timer import find_turn_start, get_timer_seconds
from tests.helpers.web_fights import DUEL

START = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.fixture
def fight():
    """A duel whose entry N is recorded N minutes after START."""
    fight = Fight.start(read_setup(DUEL), seed=1)
    fight.clock = lambda: START + timedelta(minutes=fight.head.number + 1)
    return fight


def get_restart_entry_number(fight):
    return (find_turn_start(fight.record, fight.head.number) - START) // timedelta(minutes=1)


def test_the_timer_restarts_only_when_the_turn_changes(fight):
    fight.play("gm timer 90")
    for _ in range(20):
        fight.play("gm note rain")
    fight.play("gm damage Bo 1")
    assert get_restart_entry_number(fight) == 1
    for move in ("Ann pass", "gm skip", "gm undo", "gm timer 30"):
        fight.play(move)
        assert get_restart_entry_number(fight) == fight.head.number


def test_the_timer_is_disabled_by_off_and_restored_by_undo(fight):
    fight.play("gm timer 90")
    fight.play("gm timer OFF")
    assert get_timer_seconds(fight.fight_state) == 0
    assert "referee.timer" not in fight.head.state
    fight.undo()
    assert get_timer_seconds(fight.fight_state) == 90


@pytest.mark.parametrize("argument", ["", "9", "3601", "-30", "1.5", "60 minutes", "off"])
def test_an_invalid_duration_is_rejected(fight, argument):
    with pytest.raises(StatplayError, match=r"from 10 to 3600|already off"):
        fight.play(f"gm timer {argument}")
    assert fight.head.number == 0
