"""Rosters and their characters, tournaments, dungeons, and the fights that count towards them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ID = sa.String(32)


def _build_required_column(name: str, column_type: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, column_type, nullable=False, **options)


def _build_parent_column(table: str, **options: Any) -> sa.Column[str]:
    owner = sa.ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return sa.Column(table, ID, owner, nullable=False, **options)


def _build_name_columns(*, optional: bool = False) -> list[sa.Column[str]]:
    return [
        sa.Column("id", ID, primary_key=True),
        _build_required_column("name", sa.Text),
        sa.Column("name_key", sa.Text, nullable=optional, unique=True),
    ]


def _build_fight_column() -> sa.Column[str]:
    return sa.Column("fight", ID, sa.ForeignKey("fights.id", ondelete="SET NULL"), index=True)


def upgrade() -> None:
    op.create_table("rosters", *_build_name_columns(optional=True), _build_required_column("house", sa.JSON))
    op.create_table(
        "characters",
        sa.Column("id", ID, primary_key=True),
        _build_parent_column("roster"),
        *(_build_required_column(name, sa.Text) for name in ("name", "name_key")),
        sa.Column("leader_key", sa.Text, index=True),
        *(_build_required_column(name, sa.JSON) for name in ("sheet", "progress", "earned", "results")),
        _build_required_column("rested", sa.String(32)),
        _build_required_column("deeds", sa.Integer),
        sa.UniqueConstraint("roster", "name_key", name="characters_name"),
    )
    op.create_table(
        "history",
        _build_parent_column("character", primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        _build_required_column("at", sa.String(32)),
        _build_required_column("text", sa.Text),
        _build_required_column("changes", sa.JSON),
    )
    op.create_table("stakes", sa.Column("fight", ID, sa.ForeignKey("fights.id"), primary_key=True))
    op.create_table(
        "links",
        sa.Column("fight", ID, sa.ForeignKey("stakes.fight", ondelete="CASCADE"), primary_key=True),
        _build_parent_column("character", primary_key=True, index=True),
        _build_required_column("fighter", sa.Text),
        sa.Column("start_hp", sa.Integer),
    )
    op.create_table(
        "tournaments",
        *_build_name_columns(),
        *(_build_required_column(name, sa.JSON) for name in ("frame", "terms")),
        _build_required_column("size", sa.Integer),
    )
    op.create_table(
        "entrants",
        _build_parent_column("tournament", primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        _build_required_column("name", sa.Text),
        sa.Column("seed", sa.Integer),
        _build_required_column("withdrawn", sa.Boolean),
        *(_build_required_column(name, sa.JSON) for name in ("sheets", "characters")),
        sa.UniqueConstraint("tournament", "seed", name="entrants_seed"),
    )
    op.create_table(
        "matches",
        _build_parent_column("tournament", primary_key=True),
        *(sa.Column(name, sa.Integer, primary_key=True) for name in ("round", "slot")),
        *(sa.Column(name, sa.Integer) for name in ("first", "second", "winner")),
        _build_required_column("outcome", sa.String(10)),
        _build_required_column("games", sa.Integer),
        *(_build_required_column(name, sa.JSON) for name in ("names", "confirmed")),
        _build_fight_column(),
    )
    op.create_table(
        "forecasts",
        _build_parent_column("tournament", primary_key=True),
        sa.Column("subject", sa.String(80), primary_key=True),
        _build_required_column("figures", sa.JSON),
    )
    op.create_table(
        "dungeons",
        *_build_name_columns(),
        _build_parent_column("roster"),
        *(_build_required_column(name, sa.JSON) for name in ("plan", "results")),
        _build_fight_column(),
    )
    op.create_table(
        "passes",
        sa.Column("key_hash", sa.String(64), primary_key=True),
        *(
            sa.Column(column_type, ID, sa.ForeignKey(f"{column_type}s.id", ondelete="CASCADE"), index=True)
            for column_type in ("roster", "dungeon", "tournament")
        ),
        _build_required_column("holder", sa.String(32)),
    )
    seat = sa.ForeignKey("seats.id", ondelete="CASCADE")
    link_foreign_key = sa.ForeignKey("passes.key_hash", ondelete="CASCADE")
    op.create_table(
        "pass_seats",
        sa.Column("seat", sa.String(16), seat, primary_key=True),
        sa.Column("pass", sa.String(64), link_foreign_key, nullable=False, index=True),
    )
