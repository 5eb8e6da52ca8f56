"""Recompute the keys of names that hold invisible characters, which keys now ignore.

Such a name is cleaned, and numbered if it would collide with another. The application's own key
function is imported, since a stored key must equal the one that a lookup computes.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

from statplay.kit.invisible import has_invisible, remove_stray_invisible
from statplay.kit.name_matching import normalize_name_keeping_accents, normalize_spelling
from statplay.parsing.invisible_names import create_unique_name, map_names, replace_names

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    upgrade_data(op.get_bind())


def upgrade_data(connection: sa.Connection) -> None:
    for table_name in ("fights", "rosters", "tournaments", "dungeons"):
        table = _describe_table(table_name)
        query = sa.select(table).where(table.c.name_key.is_not(None)).order_by(table.c.id)
        _rename_rows(connection, table, connection.execute(query).all())
    _upgrade_characters(connection)


def _describe_table(name: str, *extra_columns: sa.ColumnClause[Any]) -> sa.TableClause:
    return sa.table(name, *map(sa.column, ("id", "name", "name_key")), *extra_columns)


def _rename_rows(connection: sa.Connection, table: sa.TableClause, rows: Sequence[sa.Row[Any]]) -> dict[str, str]:
    """Return each new name, by the `normalize_spelling` of the previous one."""
    # The previous keys of other rows are reserved, since the unique constraint is immediate.
    taken_keys = {row.name_key for row in rows}
    replacements = {}
    for row in rows:
        if has_invisible(row.name):
            taken_keys.remove(row.name_key)
            name = create_unique_name(row.name, taken_keys)
            taken_keys.add(normalize_name_keeping_accents(name))
            replacements[normalize_spelling(row.name)] = name
            statement = table.update().where(table.c.id == row.id)
            connection.execute(statement.values(name=name, name_key=normalize_name_keeping_accents(name)))
    return replacements


def _upgrade_characters(connection: sa.Connection) -> None:
    columns: list[sa.ColumnClause[Any]] = [sa.column("roster"), sa.column("leader_key"), sa.column("sheet", sa.JSON)]
    table = _describe_table("characters", *columns)
    rows_by_roster = defaultdict(list)
    for row in connection.execute(sa.select(table).order_by(table.c.id)):
        rows_by_roster[row.roster].append(row)
    for rows in rows_by_roster.values():
        replacements = _rename_rows(connection, table, rows)
        for row in rows:
            sheet = _clean_sheet(replace_names(row.sheet, replacements))
            leader_key = row.leader_key
            if leader_key in replacements:
                leader_key = normalize_name_keeping_accents(replacements[leader_key])
            if (sheet, leader_key) != (row.sheet, row.leader_key):
                statement = table.update().where(table.c.id == row.id)
                connection.execute(statement.values(sheet=sheet, leader_key=leader_key))


def _clean_sheet(sheet: dict[str, Any]) -> dict[str, Any]:
    if "aliases" in sheet:
        sheet = {**sheet, "aliases": [alias for alias in sheet["aliases"] if normalize_name_keeping_accents(alias)]}
    return dict(
        map_names(
            sheet, lambda name: remove_stray_invisible(name) if normalize_name_keeping_accents(name) else "Unnamed"
        )
    )
