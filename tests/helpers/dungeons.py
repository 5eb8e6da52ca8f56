"""Starting dungeons and opening their encounters."""

from statplay.campaign.dungeon_service import DungeonService

PARTY_NAMES = ["Wall", "Dawn", "Ivy", "Sly", "Cat"]
PARTY = [{"character": name} for name in PARTY_NAMES]


def build_encounter(name, hp, **fields):
    return {"title": name, "fighters": [{"name": name, "hp": hp, **fields}]}


def start_dungeon(store, party, *encounters):
    dungeons = DungeonService(store)
    dungeons.start_dungeon("Mine", {"system": "adventurer", "party": party, "encounters": [*encounters]})
    return dungeons


def open_encounter(dungeons):
    return dungeons.store.open(dungeons.open_next_encounter().data["fight"])


def get_progress(dungeons):
    status = dungeons.get_status().data
    return status["attempt"], status["cleared"]
