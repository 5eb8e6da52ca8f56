"""Tentative changes to a battle."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from statplay.engine.battle import Battle
from statplay.engine.dice import Dice


@contextmanager
def roll_back_on_exit(battle: Battle[Any], dice: Dice | None = None) -> Iterator[None]:
    """Run the block on `dice` and an empty event list, then undo every change to `battle`."""
    saved = battle.save_state()
    previous = battle.round, battle.dice, battle.events, battle.recording
    battle.dice, battle.events = dice or battle.dice, []
    try:
        yield
    finally:
        battle.restore_state(saved)
        battle.round, battle.dice, battle.events, battle.recording = previous
