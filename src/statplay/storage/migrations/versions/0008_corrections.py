"""What each tournament match paid to roster characters, and the organiser's corrections."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "payouts",
        _build_parent_column("character", primary_key=True),
        sa.Column("deed", sa.Integer, primary_key=True),
        _build_parent_column("tournament", index=True),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("slot", sa.Integer, nullable=False),
        sa.Column("game", sa.Integer, nullable=False),
        sa.Column("result", sa.String(4), nullable=False),
        sa.Column("changes", sa.JSON, nullable=False),
    )
    op.create_table(
        "corrections",
        _build_parent_column("tournament", primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("at", sa.String(32), nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    upgrade_data(op.get_bind())


def upgrade_data(connection: sa.Connection) -> None:
    """Derive the payouts of settled matches from the characters' history.

    A history row has no fight id, but it has the fight's name and its closing time.
    """
    metadata = sa.MetaData()
    matches, fights, entrants, history, payouts = (
        sa.Table(name, metadata, autoload_with=connection)
        for name in ("matches", "fights", "entrants", "history", "payouts")
    )
    characters = {
        (row.tournament, row.name): row.characters.values() for row in connection.execute(sa.select(entrants))
    }
    query = sa.select(matches, fights.c.name, fights.c.updated).join(fights)
    for match in connection.execute(query.where(matches.c.outcome != "open")).all():
        ids = [character_id for name in match.names for character_id in characters[match.tournament, name]]
        history_query = sa.select(history).where(history.c.character.in_(ids), history.c.at == match.updated)
        rows = [
            {
                "character": history_row.character,
                "deed": history_row.number,
                "tournament": match.tournament,
                "round": match.round,
                "slot": match.slot,
                "game": match.games,
                "result": result,
                "changes": history_row.changes,
            }
            for history_row in connection.execute(history_query)
            for result in ("won", "lost", "drew")
            if history_row.text.startswith(f"{match.name}: {result} against ")
        ]
        if rows:
            connection.execute(sa.insert(payouts), rows)


def _build_parent_column(name: str, *, primary_key: bool = False, index: bool = False) -> sa.Column[str]:
    parent = sa.ForeignKey(f"{name}s.id", ondelete="CASCADE")
    return sa.Column(name, sa.String(32), parent, nullable=False, primary_key=primary_key, index=index)
