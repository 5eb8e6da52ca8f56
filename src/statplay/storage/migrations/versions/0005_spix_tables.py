"""Keep the `spix` table values of 0.1.0 for stored data that would follow the new defaults.

Rosters and Discord lobbies store only their differences from the default tables. Fights,
tournaments and dungeons store complete tables, and need no change.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

# The 0.1.0 value of every field that 0.2.0 changes.
PREVIOUS_TABLES: dict[str, Any] = {
    "classes": {"hunter": {"hp": 20, "extended_hp": 30}},
    "specs": {"paladin": {"protection": {"intelligence": 1}}},
    "weapons": {"bow": {"base": 5}, "crossbow": {"base": 6}, "gun": {"base": 6}},
    "large_scale": {
        "warrior": {"might": 2, "sufferance": 1},
        "paladin": {"might": 1, "sufferance": 1},
        "death knight": {"might": 2, "sufferance": 1},
        "druid": {"intelligence": 1},
        "rogue": {"agility": 1},
        "priest": {"agility": 1, "intelligence": 2},
        "mage": {"agility": 2},
        "warlock": {"agility": 1},
    },
    "presets": {
        "protection warrior": {"weapon": "sword"},
        "holy paladin": {"shield": "metal"},
        "protection paladin": {"sufferance": 1, "intelligence": 1, "weapon": "sword"},
        "marksmanship hunter": {"agility": 3, "sufferance": 0},
        "elemental shaman": {"shield": "metal"},
        "balance druid": {"agility": 1, "intelligence": 2},
        "assassination rogue": {"might": 3, "weapon": "short sword", "agility": 0},
        "combat rogue": {"sufferance": 1, "agility": 0},
        "subtlety rogue": {"weapon": "short sword"},
        "holy priest": {"intelligence": 3, "agility": 0},
        "shadow priest": {"agility": 1, "intelligence": 2},
        "arcane mage": {"agility": 1, "intelligence": 2},
        "fire mage": {"agility": 2, "intelligence": 1},
        "affliction warlock": {"agility": 1, "intelligence": 2},
        "destruction warlock": {"agility": 2, "intelligence": 1},
    },
}


def upgrade() -> None:
    upgrade_data(op.get_bind())


def upgrade_data(connection: sa.Connection) -> None:
    _pin_tables(connection, "rosters", sa.column("id"), sa.column("house", sa.JSON))
    _pin_tables(connection, "discord_games", sa.column("channel"), sa.column("gathering", sa.JSON))


def _pin_tables(
    connection: sa.Connection, table_name: str, key_column: sa.ColumnClause[Any], rules_column: sa.ColumnClause[Any]
) -> None:
    table = sa.table(table_name, key_column, rules_column)
    for key, rules in connection.execute(sa.select(key_column, rules_column)).all():
        if rules.get("system") == "spix":
            pinned = {**rules, "tables": _merge_tables(PREVIOUS_TABLES, rules.get("tables", {}))}
            connection.execute(table.update().where(key_column == key).values({rules_column: pinned}))


def _merge_tables(defaults: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Merge recursively. A migration imports no application code, which later releases change."""
    merged = defaults | overrides
    for name in defaults.keys() & overrides.keys():
        if isinstance(defaults[name], dict):
            merged[name] = _merge_tables(defaults[name], overrides[name])
    return merged
