"""Database contents in a form that tests can compare."""

from sqlalchemy import MetaData, select


def dump_rows(store):
    """Return every row, except the data that a restore changes: each open fight's new commitment."""
    tables = MetaData()
    with store.database.connect() as connection:
        tables.reflect(connection)
        queries = {name: select(table) for name, table in tables.tables.items()}
        fights, entries = tables.tables["fights"], tables.tables["entries"]
        queries["entries"] = select(entries).where(~entries.c.body.contains('"kind":"commit"'))
        queries["fights"] = select(*(column for column in fights.c if column.name not in ("last", "hash", "secret")))
        return {name: sorted(map(repr, map(tuple, connection.execute(query)))) for name, query in queries.items()}
