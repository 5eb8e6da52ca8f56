"""Sheets that the Adventurer tests share."""

from tests.helpers.support import build_npc, start_fight


def build_sheet(name, class_, spec, **fields):
    return {"name": name, "class": class_, "spec": spec, **fields}


GARR = build_sheet("Garr", "warrior", "arms", phy=5)
WALL = build_sheet("Wall", "warrior", "protection", phy=5)
IVY = build_sheet("Ivy", "mage", "fire", arc=5)
RIME = build_sheet("Rime", "mage", "frost", arc=5)
CAT = build_sheet("Cat", "druid", "feral", phy=5)
SLY = build_sheet("Sly", "rogue", "assassination", skl=5)
DAWN = build_sheet("Dawn", "priest", "holy", arc=5)
OGRE = build_npc("Ogre", hp=30, phy=3)
BEAR = build_npc("Bear", hp=60)


def start_adventurer(*fighters, **options):
    return start_fight("adventurer", *fighters, **options)


def assign_side(name, *sheets):
    return [{**sheet, "side": name} for sheet in sheets]


def start_dungeon(*party, foes=(BEAR,), **options):
    return start_adventurer(*assign_side("Party", *party), *assign_side("Den", *foes), dungeon=True, **options)


def get_pending_names(fight):
    return fight.status()["waiting_for"]
