"""Boolean options that the GM sets on a stored fight. They are not part of its record."""

from enum import Enum

from sqlalchemy import delete, insert, select

from statplay.storage import schema
from statplay.storage.sql_record import lock_fight_state
from statplay.storage.store import Store


class FightOption(Enum):
    """Each value names a table, in which a fight has a row while the option is enabled."""

    REPORTED_DICE = schema.reported_dice.name
    NPCS_BY_TACTICS = schema.npcs_by_tactics.name


def is_option_enabled(store: Store, fight_id: str, option: FightOption) -> bool:
    table = schema.metadata.tables[option.value]
    with store.database.connect() as connection:
        return connection.scalar(select(table).filter_by(fight=fight_id)) is not None


def set_option(store: Store, fight_id: str, option: FightOption, enabled: bool) -> None:
    table = schema.metadata.tables[option.value]
    with store.database.begin() as connection:
        lock_fight_state(connection, fight_id)
        connection.execute(delete(table).filter_by(fight=fight_id))
        if enabled:
            connection.execute(insert(table), {"fight": fight_id})
