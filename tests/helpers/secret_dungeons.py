"""Dungeons whose last encounter has a secret boss."""

ANN = {"name": "Ann", "preset": "warrior"}
LICH = {"hp": 7919, "phy": 9}
BOSSES = {
    "secret preset": ({"lich": {**LICH, "secret": True, "npc": True}}, {"preset": "lich"}),
    "plain preset": ({"lich": LICH}, {"preset": "lich", "secret": True}),
    "changed preset": ({"lich": {**LICH, "secret": True}}, {"preset": "lich", "phy": 8}),
    "overridden bundled preset": ({"mage": LICH}, {"preset": "mage", "secret": True}),
    "no preset": ({}, {**LICH, "secret": True}),
}


def build_dungeon(presets, boss):
    encounters = [{"fighters": [{"name": "Rat", "hp": 3}]}, {"fighters": [{"name": "Lich", **boss}]}]
    tables = {"presets": presets}
    return {"system": "adventurer", "tables": tables, "party": [ANN], "encounters": encounters}
