"""`gm timer`: a time limit per turn, which front ends display. Its expiry changes no state."""

from datetime import datetime

from statplay.errors import Illegal, Unreadable
from statplay.kit.formatting import quote_value
from statplay.kit.name_matching import normalize_name
from statplay.referee.entry import Entry
from statplay.referee.entry_builder import EntryBuilder
from statplay.referee.fight_state import FightState
from statplay.referee.gm_command import GmCommand
from statplay.referee.record import Record

MIN_SECONDS, MAX_SECONDS = 10, 3600
_STATE_NAME = "timer"
# A change to one of these state keys, or to a fighter's `due`, restarts the timer.
_RESTART_KEYS = frozenset({f"referee.{_STATE_NAME}", "fight.round", "position", "asked", "opening", "over"})
_BATCH_SIZE = 8


def get_timer_seconds(fight_state: FightState) -> int:
    """Return the time limit per turn, or 0 if there is none."""
    seconds: int = fight_state.extra_state.get(_STATE_NAME, 0)
    return seconds


def find_turn_start(record: Record, last_number: int) -> datetime:
    """Return the time of the latest entry, up to `last_number`, that restarted the timer."""
    for stop in range(last_number + 1, 0, -_BATCH_SIZE):
        entries = list(record.iter_entries(max(stop - _BATCH_SIZE, 0), stop))
        if entry := next(filter(_is_timer_restart, reversed(entries)), None):
            return datetime.fromisoformat(entry.timestamp)
    raise AssertionError("entry 0 restarts the timer")


def _is_timer_restart(entry: Entry) -> bool:
    return entry.number == 0 or any(key in _RESTART_KEYS or key.endswith(".due") for key in entry.changes)


def _parse_seconds(text: str) -> int:
    if normalize_name(text) == "off":
        return 0
    if text.isdecimal() and MIN_SECONDS <= int(text) <= MAX_SECONDS:
        return int(text)
    suffix = f", not {quote_value(text)}" if text else ""
    raise Unreadable(f"gm timer takes off, or SECONDS from {MIN_SECONDS} to {MAX_SECONDS}{suffix}")


def _set_timer(builder: EntryBuilder, text: str) -> None:
    seconds = _parse_seconds(text)
    description = f"{seconds} seconds" if seconds else "off"
    if seconds == get_timer_seconds(builder.fight_state):
        raise Illegal(f"the turn timer is already {description}")
    builder.fight_state.extra_state[_STATE_NAME] = seconds
    builder.canonical_moves.append(f"gm timer {seconds or 'off'}")
    builder.add_gm_line(f"the turn timer is now {description}.")


COMMANDS = (GmCommand("timer", "SECONDS|off", _set_timer, "Show a countdown for each turn at the web table."),)
