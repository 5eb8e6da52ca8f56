"""For each system, two fights that differ only in secret values and have the same public log."""

import re
from typing import NamedTuple

from statplay.parsing.fight_file import read_rules
from statplay.registry import get_system


class FightPair(NamedTuple):
    """`moves` have the same public results against either of `bosses`."""

    hero: dict
    bosses: tuple[dict, dict]
    moves: list[str]


PAIRS = {
    "spix": FightPair(
        {"preset": "warrior"},
        (
            {"hp": 900, "defense": 11, "might": 1, "weapon": "axe", "ranged": "bow"},
            {"hp": 950, "defense": 12, "might": 2, "weapon": "axe"},
        ),
        ["Ann attack Boss [1 1 2]", "Boss attack Ann [1 1 2]"],
    ),
    "pool": FightPair(
        {"preset": "knight"},
        (
            {"hp": 900, "power": 4, "spells": [{"name": "blight", "power": 2}]},
            {"hp": 950, "power": 6, "spells": [{"name": "wither", "power": 3}]},
        ),
        ["Ann pass", "Boss pass"],
    ),
    "searchers": FightPair(
        {"preset": "fighter", "hp": 20},
        (
            {"statline": "AC 5, MV 9, HD 4, #AT 1, D 1d8", "hp": 900},
            {"statline": "AC 3, MV 12, HD 6, #AT 1, D 1d10", "hp": 950},
        ),
        ["Ann attack Boss [6 6 6]", "Boss attack Ann [6 6 6]"],
    ),
    "adventurer": FightPair(
        {"preset": "warrior"},
        ({"hp": 900, "phy": 6, "arc": 1}, {"hp": 950, "phy": 8, "arc": 4}),
        ["Ann pass", "Boss attack Ann phy [3]"],
    ),
    "3s": FightPair(
        {"preset": "knight"},
        (
            {"hp": 900, "melee": 1, "weapons": [{"name": "club", "damage": 2}]},
            {"hp": 950, "melee": 3, "dr": 1, "weapons": [{"name": "pike", "damage": 3}]},
        ),
        ["Ann pass", "Boss pass"],
    ),
}
# Lines that a player or a spectator may not play, before or after `Pair.moves`.
REJECTED_MOVES = [
    *(
        f"{actor} {verb} {argument}".strip()
        for actor in ("Boss", "Nobody")
        for verb in ("attack", "cast", "shoot", "xyzzy")
        for argument in ("", "Ann", "Ann xyzzy", "Ann club", "blight Ann", "Ann [1]")
    ),
    "Ann attack Boss xyzzy",
    "Ann attack Boss [1]",
    "Ann heal Boss",
    "attack xyzzy",
    "cast xyzzy",
    "gm set Boss hp 920",
    "gm add Imp lurker",
]
# The random suffixes of names, then ids, hashes, commitments and times.
_VOLATILE = re.compile(r"#[0-9a-f]{4}\b|\b[0-9a-f]{6,}\b|\d{4}-\d\d-\d\dT[\d:]+(\+00:00|Z)?")


def redact_volatile(response):
    return _VOLATILE.sub("*", str(response))


def build_wave_fight(system_id, variant):
    """Ann and an ordinary Boss. The waves differ in number, names, sides and presets, and none has `secret`."""
    pair, rules = PAIRS[system_id], {"system": system_id, "order": "listed"}
    fighters = [{"name": name, **pair.hero} for name in ("Ann", "Boss")]
    name = ("Lurker", "Stalker")[variant]
    wave = {
        "name": f"{name}s",
        "fighters": [{"name": name, "side": f"{name} Den", "preset": name, "count": 2 + variant}],
    }
    return {
        **rules,
        "tables": {"presets": {name: {"npc": True, **pair.bosses[variant]}}},
        "fighters": get_system(system_id).placed(read_rules(rules), fighters),
        "waves": [wave] * (1 + variant),
    }


def build_fight(system_id, variant, *, is_boss_present=True):
    """A fight file's data. The boss is the secret preset `lurker`, in the fight or held back."""
    pair = PAIRS[system_id]
    boss = {"npc": True, "secret": True, **pair.bosses[variant]}
    enemy = {"preset": "lurker"} if is_boss_present else pair.hero
    fighters = [{"name": "Ann", **pair.hero}, {"name": "Boss", **enemy}]
    aura = {"shield": 1 - variant, "damage_reduction": 1 + variant, "roll_bonus": 1 + variant, "turns": 8 + variant}
    tables = {"presets": {"lurker": boss}, "gm_effects": {"aura": aura}}
    rules = {"system": system_id, "order": "listed", "tables": tables}
    return {**rules, "fighters": get_system(system_id).placed(read_rules(rules), fighters)}
