"""Parses a sheet that is given as text, for every front end."""

from collections.abc import Mapping
from typing import Any

from statplay.errors import Invalid, Unreadable
from statplay.kit.name_matching import normalize_name
from statplay.kit.system import AnySystem
from statplay.parsing.files import parse_toml
from statplay.registry import iter_systems

type RawSheet = dict[str, Any]


def read_native_sheet(system: AnySystem, text: str, source: str = "") -> RawSheet | None:
    """Parse a sheet in the system's native format; return None if `text` is in another."""
    try:
        return system.read_sheet(text)
    except ValueError as error:
        raise Invalid(str(error).splitlines(), source) from None


def detect_native_sheet(text: str, source: str) -> tuple[AnySystem, RawSheet] | None:
    """Return the first installed system that can parse `text` as a sheet, and the entry."""
    for system in iter_systems():
        if entry := read_native_sheet(system, text, source):
            return system, entry
    return None


def read_sheet_text(system: AnySystem, text: str, *, as_player: bool = False) -> RawSheet:
    """Parse one fighter's TOML, or a sheet in the system's native format.

    With `as_player`, a format that implies an NPC, such as a stat line, gives a player's character.
    """
    try:
        return parse_toml(text.replace("[[fighters]]", "", 1), "the sheet")
    except Unreadable as error:
        entry = read_native_sheet(system, text)
        if entry is None:
            summary = f"that is not a sheet of {system.title}, nor lines from a fight file"
            raise Invalid([summary, str(error)]) from None
    return {name: value for name, value in entry.items() if not (as_player and name == "npc")}


def add_default_name(system: AnySystem, entry: Mapping[str, Any], number: int) -> RawSheet:
    """Return `entry`, named `Fighter {number}` unless it or its stat line has a name."""
    try:
        fields = system.copies(dict(entry), None)[0]
    except ValueError:
        fields = dict(entry)  # `read_sheets` reports the error.
    if any(normalize_name(name) == "name" for name in fields):
        return dict(entry)
    return {"name": f"Fighter {number}", **entry}
