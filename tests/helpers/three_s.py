"""Builders for 3S fights and sheets."""

from statplay.parsing.fight_file import read_setup
from statplay.referee.fight import Fight

LEGEND = {
    "c": {"name": "crate", "cover": 1, "pierceable": True},
    "s": {"name": "sandbags", "cover": 3},
    "d": {"name": "door", "lock": 2},
}
CLUB = {"name": "club", "damage": 3}
BOW = {"name": "bow", "damage": 3, "type": "linear"}
GUST = {"name": "gust", "element": "air", "type": "linear", "push": 2}
FIREBALL = {"name": "fireball", "element": "fire", "type": "explosion"}
# A forum sheet in the source's layout, with wrapped labels and no line for occult.
FILLED_IN = """[i][b]~Aesthetics~[/b][/i]

Name: Thrüm Oakhand

Sex: Male

Race: Dwarf

Physical

Description: Short, and wide.

Personality:

Gruff.

Biography: Born under the mountain.
His motto: never again.

Important

person/Loved one: (Considered NPC, you may Role-play them until Istate otherwise.) Brynn

[i][b]~Class & Skills~[/b][/i]

Class: Smith

Class Bonuses: +1 Crafting and +2 to Melee Combat, sees in the dark

Available Skill

points: (6) {8 if unemployed}

Heal:

Melee Combat: 3

Ranged Combat: 0

ADR Attack 1: Hammer swing

Endurance: 2

Security:

Crafting: 1

Stamina:

[i][b]~HP and Stats~[/b][/i]

HP: 10

ADR:

DR: 1

LVL: 1

EXP: 0/1
"""


def build_grid_setup(rows, *fighters, **options):
    """Build a setup whose map is `rows`, listed from the top and separated by spaces."""
    map_data = {"map": {"rows": rows.split(), "legend": LEGEND}} if rows else {}
    return read_setup({"system": "3s", **map_data, "fighters": list(fighters), **options})


def start_grid_fight(rows, *fighters, **options):
    return Fight.start(build_grid_setup(rows, *fighters, **options), 1)


def build_ann(at, **fields):
    return {"name": "Ann", "at": at, "npc": True, **fields}


def build_bob(at, **fields):
    return {**build_ann(at, **fields), "name": "Bob"}


def build_cal(at, **fields):
    return {**build_ann(at, **fields), "name": "Cal"}
