"""Seats at fights, and the per-fight options that the GM sets."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "seats",
        sa.Column("id", sa.String(16), primary_key=True),
        sa.Column("fight", sa.String(32), sa.ForeignKey("fights.id", ondelete="CASCADE"), index=True),
        sa.Column("key_hash", sa.String(64), nullable=False, unique=True),
        sa.Column("role", sa.String(10), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("fighters", sa.Text, nullable=False),
        sa.Column("application", sa.Text),
        sa.Column("issued", sa.String(32), nullable=False),
    )
    for name in ("reported_dice", "npcs_by_tactics"):
        fight = sa.ForeignKey("fights.id", ondelete="CASCADE")
        op.create_table(name, sa.Column("fight", sa.String(32), fight, primary_key=True))
