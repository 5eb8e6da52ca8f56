"""Applying closed fights to the campaign, exactly once.

A campaign fight has a row in `pending_results`. Closing the fight changes only its record. One
later transaction deletes the row and applies the result, so a crash leaves both or neither, and
only one of two concurrent callers finds the row. Every query applies pending results first.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, delete, select

from statplay.campaign.dungeons import progress
from statplay.campaign.pending_results import apply_to_characters, discard_pending_result
from statplay.campaign.repository import lock_campaign, to_name_key
from statplay.campaign.rewards import ClosedFight
from statplay.campaign.tournaments import scheduler
from statplay.campaign.tournaments.repository import find_tournament_of_match
from statplay.errors import Illegal, NotFound
from statplay.kit.text import Line, line
from statplay.storage import schema
from statplay.storage.schema import fights
from statplay.storage.store import Store

_PENDING_FIGHTS = select(fights.c.id, fights.c.stage).join(schema.pending_results)
_CLOSED_FIGHTS = _PENDING_FIGHTS.where(fights.c.stage == "closed").order_by("updated", "id")


def apply_fight_results(store: Store, announced_fight_id: str | None = None) -> list[Line]:
    """Apply every closed fight with a pending result, and return the public messages.

    With `announced_fight_id`, return only the messages of that fight.
    """
    with store.database.connect() as connection:
        fight_ids = connection.scalars(_CLOSED_FIGHTS).all()
    announcements: list[str] = []
    for fight_id in fight_ids:
        try:
            closed = ClosedFight(store.open_by_id(fight_id))
        except NotFound:
            continue
        with lock_campaign(store, derived=True) as connection:
            if connection.execute(_PENDING_FIGHTS.where(fights.c.id == fight_id)).first():
                messages = apply_to_characters(connection, closed)
                discard_pending_result(connection, fight_id)
                messages += progress.record_encounter_result(connection, closed)
                messages += scheduler.record_match_result(store, connection, closed)
                if announced_fight_id in (None, fight_id):
                    announcements += messages
    return [line(message) for message in announcements]


@contextmanager
def read_campaign(store: Store) -> Iterator[Connection]:
    apply_fight_results(store)
    with store.database.connect() as connection:
        yield connection


@contextmanager
def write_campaign(store: Store) -> Iterator[Connection]:
    apply_fight_results(store)
    with lock_campaign(store) as connection:
        yield connection


def delete_fight(store: Store, name: str) -> None:
    """Delete any stored fight. The pending result of an open fight is discarded."""
    apply_fight_results(store)
    with lock_campaign(store) as connection:
        query = _PENDING_FIGHTS.where(fights.c.name_key == to_name_key(name))
        pending = connection.execute(query.with_for_update(of=fights)).first()
        if pending and pending.stage != "closed":
            if find_tournament_of_match(connection, pending.id):
                raise Illegal(f"{name} is a match; close it with gm end, or delete its tournament")
            discard_pending_result(connection, pending.id)
            connection.execute(delete(fights).where(fights.c.id == pending.id))
            return
    apply_fight_results(store)
    store.delete(name)
