"""Rosters that were created without the host's authority, whose GM key starts no fights."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

# 0.1.0 appended this to the name of each roster that was created without the host's key.
RANDOM_SUFFIX = re.compile(r" #[0-9a-f]{4}$")


def upgrade() -> None:
    roster = sa.ForeignKey("rosters.id", ondelete="CASCADE")
    op.create_table("guest_rosters", sa.Column("roster", sa.String(32), roster, primary_key=True))
    upgrade_data(op.get_bind())


def upgrade_data(connection: sa.Connection) -> None:
    rosters = sa.table("rosters", sa.column("id"), sa.column("name"))
    guest_rosters = sa.table("guest_rosters", sa.column("roster"))
    for row in connection.execute(sa.select(rosters)).all():
        if RANDOM_SUFFIX.search(row.name):
            connection.execute(sa.insert(guest_rosters).values(roster=row.id))
