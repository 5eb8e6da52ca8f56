"""Which of a dungeon's secret NPCs are defeated, and so may be disclosed to players."""

import re
from typing import Any

from sqlalchemy import Row, func, select

from statplay.campaign.dungeons.progress import compute_progress
from statplay.kit.sheet import Sheet
from statplay.referee.disclosure import DungeonSecrets
from statplay.referee.fight import Fight
from statplay.storage.schema import dungeons, rosters
from statplay.storage.store import StoredFight

# Stored: a closed encounter refers to its dungeon only by the name from `open_next_encounter`.
_ENCOUNTER_SUFFIX = r" (?P<number>\d+)( try \d+)?( \(\d+\))?"


def find_dungeon_secrets(fight: Fight) -> DungeonSecrets | None:
    """Return None if `fight` is not an encounter of a stored dungeon."""
    if not isinstance(fight, StoredFight):
        return None
    name_prefix = func.substr(fight.name, 1, func.length(dungeons.c.name))
    query = (
        select(dungeons, rosters.c.house, rosters.c.name_key.label("roster_key"))
        .join(rosters)
        .where(name_prefix == dungeons.c.name)
    )
    with fight.record.database.connect() as connection:
        runs = connection.execute(query.order_by(dungeons.c.name)).all()
    for run in runs:
        parsed = re.fullmatch(re.escape(run.name) + _ENCOUNTER_SUFFIX, fight.name)
        if parsed and run.plan["frame"]["system"] == fight.setup.system.id:
            return _collect_secrets(run, int(parsed["number"]), fight.setup.system.sheet)
    return None


def _collect_secrets(run: Row[Any], encounter_number: int, model: type[Sheet]) -> DungeonSecrets:
    encounters = run.plan["encounters"]
    # A wipe restarts the dungeon, but NPCs defeated before it stay disclosed.
    won_count = max(compute_progress(run.results[:count]).cleared for count in range(len(run.results) + 1))
    secret_sheets = [
        (index, model.model_validate(sheet))
        for index, encounter in enumerate(encounters)
        for sheet in encounter["fighters"]
        if sheet["secret"]
    ]
    # A roster without a key belongs to this dungeon alone.
    house_presets = run.house.get("tables", {}).get("presets", {}) if run.roster_key else {}
    dungeon_presets = run.plan["frame"]["tables"]["presets"].keys() - house_presets.keys()
    return DungeonSecrets(
        defeated=[sheet for index, sheet in secret_sheets if index < won_count],
        undefeated=[sheet for index, sheet in secret_sheets if index >= won_count],
        is_encounter_pending=encounter_number > won_count,
        released_presets=dungeon_presets if won_count == len(encounters) else (),
    )
