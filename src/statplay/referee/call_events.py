"""The events of calls and of the GM's dice. The referee writes their lines; no narrator gets them."""

from statplay.engine.events import Event
from statplay.engine.fighter import Fighter
from statplay.referee.entry_builder import EntryBuilder
from statplay.referee.event_serialization import serialize_event


class CallOpened(Event, stored_name="CallOpened"):
    label: str
    expression: str
    fighters: tuple[Fighter, ...]


class CallAnswered(Event, stored_name="CallAnswered"):
    """`passed` is None if the call has no target number."""

    fighter: Fighter
    total: int
    passed: bool | None


class CallClosed(Event, stored_name="CallClosed"):
    """Both tuples are empty if the call has no target number."""

    label: str
    passed: tuple[Fighter, ...]
    failed: tuple[Fighter, ...]


class GmDamaged(Event, stored_name="GmDamaged"):
    """`damage` is the amount before any reduction or shield."""

    fighter: Fighter
    damage: int


class GmHealed(Event, stored_name="GmHealed"):
    fighter: Fighter
    amount: int


def record_event(builder: EntryBuilder, event: Event) -> None:
    """Append `event` to the entry, after the battle's pending events."""
    builder.flush_events()
    builder.events.append(serialize_event(event))
