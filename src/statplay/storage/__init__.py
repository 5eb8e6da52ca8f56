"""The database: its connection, tables, migrations and backups, and stored fights."""
