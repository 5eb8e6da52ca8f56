"""Data migrations for a restored backup, whose rows are inserted into the current schema."""

from pathlib import Path

from sqlalchemy import Connection
lazy from alembic.script import ScriptDirectory


def upgrade_restored_data(connection: Connection, backup_revision: str) -> None:
    """Call `upgrade_data(connection)` of each migration after `backup_revision` that has one."""
    scripts = ScriptDirectory(Path(__file__).parent).walk_revisions()
    for script in sorted(scripts, key=lambda script: script.revision):
        if script.revision > backup_revision and hasattr(script.module, "upgrade_data"):
            script.module.upgrade_data(connection)
