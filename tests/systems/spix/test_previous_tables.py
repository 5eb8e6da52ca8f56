"""Data stored by 0.1.0 keeps the spix table values of that release."""

import gzip
import json
import shutil

from sqlalchemy import MetaData, create_engine, insert, select

from statplay.bot.lobby import parse_lobby
from statplay.campaign.roster_service import RosterService
from statplay.parsing.fight_file import merge_tables, read_rules, read_stored_setup
from statplay.storage.backup import restore_backup
from statplay.storage.schema import discord_games
from statplay.storage.store import Store
from tests.frozen.freeze import FROZEN_DIRECTORY
from tests.helpers.conformance import SPIX_0_1_0_RULES

RELEASE = FROZEN_DIRECTORY / "0.1.0"
CUSTOM_RULES = {"system": "spix", "tables": {"weapons": {"bow": {"base": 7}}}}
HOUSE_RULES = {"plain": {"system": "spix"}, "custom": CUSTOM_RULES, "other": {"system": "pool"}}
GAME_ROW = {
    **dict.fromkeys(["channel", "guild", "key", "gm"], "1"),
    **dict.fromkeys(["counts", "tactics", "latecomers"], False),
    **dict.fromkeys(["revision", "shown_revision", "shown_entry"], 0),
    **dict.fromkeys(["fight", "status_message", "prompt_message"]),
    "players": {},
    "seats": {},
    "pinged": [],
    "gathering": CUSTOM_RULES,
}
ADDED_ROWS = {
    "rosters": [
        {"id": name, "name": name, "name_key": name, "house": house_rules} for name, house_rules in HOUSE_RULES.items()
    ],
    "discord_games": [GAME_ROW],
}


def get_effective_tables(setup):
    """Return the tables without the preset fields that are 0, which is their default."""
    tables = setup.tables.model_dump(mode="json")
    tables["presets"] = {
        name: {field: value for field, value in preset.items() if value} for name, preset in tables["presets"].items()
    }
    return tables


def load_previous_tables():
    record = json.loads((RELEASE / "spix-open.json").read_text(encoding="utf-8"))
    return get_effective_tables(read_stored_setup(record["entries"][0]["data"]["fight"]))


def assert_tables_are_pinned(store):
    previous = load_previous_tables()
    customized = merge_tables(previous, CUSTOM_RULES["tables"])
    rosters = {name: RosterService(store).load_characters(name)[0] for name in HOUSE_RULES}
    assert get_effective_tables(rosters["plain"].base_setup) == previous
    assert get_effective_tables(rosters["custom"].base_setup) == customized
    assert rosters["other"].house_rules == HOUSE_RULES["other"]
    with store.database.connect() as connection:
        lobby = connection.scalar(select(discord_games.c.gathering))
    assert get_effective_tables(parse_lobby(lobby)) == customized


def test_the_pinned_house_rules_reproduce_the_previous_tables():
    assert get_effective_tables(read_rules(SPIX_0_1_0_RULES)) == load_previous_tables()
    assert get_effective_tables(read_rules({"system": "spix"})) != load_previous_tables()


def test_a_migrated_database_keeps_the_previous_tables(tmp_path):
    url = f"sqlite:///{shutil.copy(RELEASE / 'statplay.db', tmp_path)}"
    engine, schema = create_engine(url), MetaData()
    with engine.begin() as connection:
        schema.reflect(connection)
        for table_name, rows in ADDED_ROWS.items():
            connection.execute(insert(schema.tables[table_name]), rows)
    engine.dispose()
    store = Store(url)
    assert_tables_are_pinned(store)
    store.close()


def test_a_restored_backup_keeps_the_previous_tables(store, tmp_path):
    items = []
    for line in gzip.decompress((RELEASE / "backup.gz").read_bytes()).splitlines():
        items.append(item := json.loads(line))
        if isinstance(item, dict):
            rows = ADDED_ROWS.get(item.get("table"), [])
            items += [[row[column] for column in item["columns"]] for row in rows]
    for table_name, rows in ADDED_ROWS.items():
        items[-1]["end"][table_name] += len(rows)
    path = tmp_path / "backup.gz"
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, items)).encode()))
    restore_backup(store.database, path)
    assert_tables_are_pinned(store)
