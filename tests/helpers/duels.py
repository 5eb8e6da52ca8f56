"""Small fights whose odds can be worked out by hand."""

from statplay.lab.snapshot import BattleSnapshot
from statplay.parsing.fight_file import read_setup
from tests.helpers.support import build_npc

# Of the 216 throws of 3d6, those of at least 10: a hit by a Spix NPC on another.
HIT_PROBABILITY = 135 / 216
NO_DAMAGE_TABLES = {"weapons": {"unarmed": {"base": 0, "max": 0}}}


def build_snapshot(system, *fighters, order="listed", tables=None, **switches):
    data = {"system": system, "order": order, "rules": switches, "tables": tables or {}}
    return BattleSnapshot(read_setup({**data, "fighters": list(fighters)}))


def build_first_blood_duel(**options):
    """Any hit wins."""
    return build_snapshot("spix", build_npc("Ann", hp=1), build_npc("Bob", hp=1), **options)


def build_hero(name, class_name, spec, **fields):
    return {"name": name, "class": class_name, "spec": spec, **fields}
