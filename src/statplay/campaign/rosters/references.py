"""Detecting roster references in a fight file, without importing the database layer."""

from collections.abc import Mapping
from typing import Any

from statplay.kit.name_matching import normalize_name

CHARACTER_KEY = "character"
ROSTER_KEY = "roster"


def extract_key(data: Mapping[str, Any], *spellings: str) -> tuple[Any, dict[str, Any]]:
    """Return the value of the first key that normalises to one of `spellings`, and the rest."""
    raw_key = next((name for name in data if normalize_name(str(name)) in spellings), None)
    rest = {name: value for name, value in data.items() if name != raw_key}
    return None if raw_key is None else data[raw_key], rest


def extract_fighters(data: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    return extract_key(data, "fighters", "fighter")


def has_roster_references(data: Mapping[str, Any]) -> bool:
    if extract_key(data, ROSTER_KEY)[0] is not None:
        return True
    entries, _ = extract_fighters(data)
    return type(entries) is list and any(
        isinstance(entry, dict) and extract_key(entry, CHARACTER_KEY)[0] is not None for entry in entries
    )
