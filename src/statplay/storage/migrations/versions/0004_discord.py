"""The Discord bot's channels, what is shared with each server, and its recent logins."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "discord_games",
        sa.Column("channel", sa.String(20), primary_key=True),
        sa.Column("guild", sa.String(20), nullable=False),
        sa.Column("key", sa.String(8), nullable=False),
        sa.Column("gm", sa.String(20), nullable=False),
        sa.Column("fight", sa.String(32), sa.ForeignKey("fights.id", ondelete="CASCADE")),
        sa.Column("gathering", sa.JSON, nullable=False),
        sa.Column("players", sa.JSON, nullable=False),
        sa.Column("seats", sa.JSON, nullable=False),
        sa.Column("counts", sa.Boolean, nullable=False),
        sa.Column("tactics", sa.Boolean, nullable=False),
        sa.Column("latecomers", sa.Boolean, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("shown_revision", sa.Integer, nullable=False),
        sa.Column("shown_entry", sa.Integer, nullable=False),
        sa.Column("status_message", sa.String(20)),
        sa.Column("prompt_message", sa.String(20)),
        sa.Column("pinged", sa.JSON, nullable=False),
    )
    op.create_table(
        "discord_shares",
        sa.Column("guild", sa.String(20), primary_key=True),
        sa.Column("item", sa.String(32), primary_key=True),
    )
    op.create_table("discord_logins", sa.Column("at", sa.BigInteger, nullable=False))
