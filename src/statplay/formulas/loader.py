"""Builds and caches the system of a definition or a starter."""

import json
import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from statplay.errors import Invalid
lazy from statplay.formulas.definition import MAX_DEFINITION_BYTES
lazy from statplay.formulas.system import FormulaSystem
lazy from statplay.formulas.validation import read_definition

STARTER_IDS = ("bands", "opposed", "dc", "tracker")
STARTER_DIRECTORY = Path(__file__).parent / "starters"
MAX_CACHED_SYSTEMS = 64
# Distinguishes a definition's id from that of a starter or an installed system.
CUSTOM_SUFFIX = "-custom"


def read_starter_text(starter_id: str) -> str:
    return (STARTER_DIRECTORY / f"{starter_id}.toml").read_text(encoding="utf-8")


@cache
def load_starter(starter_id: str) -> FormulaSystem:
    data = _read_starter_data(starter_id)
    return FormulaSystem(starter_id, read_definition(data), data, is_starter=True)


def load_definition(data: Mapping[str, Any], reserved_ids: tuple[str, ...] = ()) -> FormulaSystem:
    """Return the system of `data`, or raise `Invalid`. Its id is none of `reserved_ids`."""
    try:
        text = json.dumps(dict(data), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        byte_count = len(text.encode())
    except TypeError, ValueError, RecursionError:
        raise Invalid(["a definition may hold only text, whole numbers, true, false, lists and tables"]) from None
    if byte_count > MAX_DEFINITION_BYTES:
        raise Invalid([f"a definition may have at most {MAX_DEFINITION_BYTES:,} bytes"])
    return _load_json(text, reserved_ids)


@cache
def _read_starter_data(starter_id: str) -> dict[str, Any]:
    return tomllib.loads(read_starter_text(starter_id))


@lru_cache(maxsize=MAX_CACHED_SYSTEMS)
def _load_json(text: str, reserved_ids: tuple[str, ...]) -> FormulaSystem:
    data = json.loads(text)
    definition = read_definition(data)
    data.pop("action_order", None)
    if isinstance(data.get("actions"), dict) and data["actions"].keys() == definition.actions.keys():
        data["actions"] = {name: data["actions"][name] for name in definition.actions}
    for starter_id in STARTER_IDS:
        starter_data = _read_starter_data(starter_id)
        if data == starter_data and list(definition.actions) == list(starter_data["actions"]):
            return load_starter(starter_id)
    system_id = "-".join(re.findall(r"[^\W_]+", definition.title.casefold())) or "untitled"
    if system_id.replace("-", "") in (*STARTER_IDS, *reserved_ids):
        system_id += CUSTOM_SUFFIX
    return FormulaSystem(system_id, definition, data, is_starter=False)
