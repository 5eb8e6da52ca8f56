"""Parses the argument of `gm add` to a fight-file entry."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, takewhile
from typing import Any

from statplay.errors import Unreadable
from statplay.kit.name_matching import find_choice, normalize_name_keeping_accents
from statplay.kit.system_setup import AnySetup
from statplay.parsing.files import parse_toml, parse_value
from statplay.parsing.sheet_text import add_default_name, read_native_sheet
from statplay.parsing.sheets import read_sheets, resolve_entry_key, validate_sheet

PLAYERS_SIDE = "Players"
USAGE = "gm add NAME PRESET SIDE, then any KEY=VALUE, as in: gm add Grom grunt Horde hp=20"
# Quoted text and bracketed lists match first, so that a key inside them is ignored.
_KEY = re.compile(r"""["“][^"”]*["”]|\[.*?\](?=,?\s+[\w-]+\s*=|$)|\{.*?\}|(?P<key>[\w-]+)\s*=""")


def find_default_side(setup: AnySetup, *, npc: bool = False) -> str | None:
    """Return an added fighter's side if players fight NPCs or are one named side; None means a side of its own."""
    players = [setup.get_side(sheet) for sheet in setup.sheets if not sheet.npc]
    enemy_sides = {setup.get_side(sheet) for sheet in setup.sheets if sheet.npc} - set(players)
    if npc:
        return enemy_sides.pop() if players and len(enemy_sides) == 1 else None
    # Before an enemy has entered, a side of its own would make the latecomer one.
    is_scene = bool(setup.hidden_waves) or (len(setup.sides) == 1 and any(sheet.side for sheet in setup.sheets))
    return next(iter(players), PLAYERS_SIDE) if enemy_sides or is_scene else None


def parse_fighter_entry(text: str, setup: AnySetup) -> dict[str, Any]:
    """Parse an inline TOML table verbatim, or the short form with the default side."""
    if text.startswith("{"):
        return dict(parse_toml(f"fighter = {text}", "gm add")["fighter"])
    entry = _parse_short_form(text, setup)
    if _is_implicit_npc(entry, setup):
        entry["npc"] = True
    sheets, _ = read_sheets(setup, [entry])
    if not sheets or sheets[0].get_leader_name():
        return entry
    side = find_default_side(setup, npc=sheets[0].npc)
    return {"side": side, **entry} if side else entry


def _parse_short_form(text: str, setup: AnySetup) -> dict[str, Any]:
    keys = [match for match in _KEY.finditer(text) if match["key"]]
    # A stat line may hold `=` too, as in `D=1d6`; only the trailing keys of an entry are options.
    options = list(takewhile(lambda match: resolve_entry_key(setup, match["key"]), reversed(keys)))
    for candidates in (options[::-1], keys):
        head, entry = _split_options(text, candidates)
        if native_entry := read_native_sheet(setup.system, head):
            return add_default_name(setup.system, native_entry | entry, len(setup.sheets) + 1)
    head, entry = _split_options(text, keys)
    words = head.strip(" ,:").split()
    has_preset_key = "preset" in entry
    for field, choices in (("side", setup.sides), ("preset", setup.tables.presets)):
        if field not in entry:
            words = _take_trailing_choice(words, choices, entry, field)
    if not entry.keys() & {"side", "name"} and (has_preset_key or "preset" not in entry):
        words = _take_new_side(words, setup, entry)
    name = " ".join(words).strip('"“”') or entry.get("name")
    if not (name or entry.get("preset")):
        raise Unreadable(f"say who joins. The form is {USAGE}")
    return {**entry, "name": name or _find_unused_name(str(entry["preset"]).title(), setup)}


def _split_options(text: str, keys: list[re.Match[str]]) -> tuple[str, dict[str, Any]]:
    """Return the text before the first of `keys`, and the value of each key."""
    ends = [match.start() for match in keys] + [len(text)]
    return text[: ends[0]], {
        match["key"].lower(): parse_value(text[match.end() : end].strip(" ,"))
        for match, end in zip(keys, ends[1:], strict=True)
    }


def _take_trailing_choice(words: list[str], choices: Iterable[str], entry: dict[str, Any], field: str) -> list[str]:
    """Move a trailing member of `choices` to `entry[field]`, and return the remaining `words`."""
    for start in range(len(words)):
        if choice := find_choice(" ".join(words[start:]), choices):
            entry[field] = choice
            return words[:start]
    return words


def _take_new_side(words: list[str], setup: AnySetup, entry: dict[str, Any]) -> list[str]:
    """Move a side that is not in the fight yet, and a preset before it, from `words` to `entry`."""
    name_length = next((count for count, word in enumerate(words, 1) if word.endswith(('"', "”"))), 0)
    for side_start in range(len(words) - 1, name_length, -1) if "preset" not in entry else ():
        preset_entry: dict[str, Any] = {}
        name_words = _take_trailing_choice(words[name_length:side_start], setup.tables.presets, preset_entry, "preset")
        if preset_entry and not words[side_start].isdigit():
            entry |= preset_entry | {"side": " ".join(words[side_start:])}
            return words[:name_length] + name_words
    side_start = name_length or len(words) - 1
    # A trailing number is part of the name, as in `Goblin 4`.
    if not 0 < side_start < len(words) or words[side_start].isdigit():
        return words
    entry["side"] = " ".join(words[side_start:])
    return words[:side_start]


def _is_implicit_npc(entry: dict[str, Any], setup: AnySetup) -> bool:
    """Return whether `entry` sets `hp`, and is otherwise blank, or an enemy that is no legal player character."""
    keys = {resolve_entry_key(setup, key) for key in entry}
    if "hp" not in keys or keys & {"npc", "preset"}:
        return False
    if keys <= {"name", "side", "hp", "start_hp", "count", "secret", "tactics"}:
        return True
    if any(setup.get_side(sheet) == entry.get("side") for sheet in setup.sheets if not sheet.npc):
        return False
    sheets, _ = read_sheets(setup, setup.system.placed(setup, [entry]))
    return "side" in keys and any(validate_sheet(setup, sheet) for sheet in sheets)


def _find_unused_name(name: str, setup: AnySetup) -> str:
    if is_name_unused(name, setup) and is_name_unused(f"{name} 1", setup):
        return name
    return next(iter_numbered_names(name, setup, 2))


def iter_numbered_names(name: str, setup: AnySetup, first: int = 1) -> Iterator[str]:
    """Yield the unused names `{name} {n}`, with `n` counting from `first`."""
    return (f"{name} {n}" for n in count(first) if is_name_unused(f"{name} {n}", setup))


def is_name_unused(name: str, setup: AnySetup) -> bool:
    key = normalize_name_keeping_accents(name)
    return key not in setup.name_keys
