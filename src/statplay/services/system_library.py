"""System files as the editor opens and saves them, and the library of saved systems."""

import re
from dataclasses import replace
from itertools import count
from typing import Any

from pydantic import BaseModel, Field

from statplay import limits
from statplay.errors import Unreadable
from statplay.kit.name_matching import find_choice
from statplay.parsing.files import parse_toml, require_size_limit
from statplay.registry import get_system, list_starter_ids, read_starter_text
from statplay.rendering.system_file import format_system_file
from statplay.services.catalog import list_catalog_names
from statplay.storage.saved_systems import SavedSystem, SavedSystems

MAX_SLUG_LENGTH = 40
# JavaScript rounds larger integers.
MAX_SAFE_INTEGER = 2**53 - 1
MAX_NESTING_DEPTH = 12


class SystemFile(BaseModel):
    definition: dict[str, Any]
    text: str
    id: str | None = Field(default=None, description="Set for a system in the library.")
    revision: int | None = None


def import_system_file(text: str, source: str) -> SystemFile:
    """Parse `text` without validating the definition, so that the editor can repair an invalid one."""
    require_size_limit(len(text), source, limits.MAX_FIGHT_FILE_BYTES)
    definition = parse_toml(text, source)
    if "system" in definition or "fighters" in definition:
        raise Unreadable(f"{source}: is a fight or house rules, not a system. Open it on the page New.")
    if not definition:
        raise Unreadable(f"{source}: is empty")
    _require_portable_value(definition, source)
    return SystemFile(definition=definition, text=text)


def export_system_file(definition: dict[str, Any], source_text: str) -> str:
    _require_portable_value(definition, "the system")
    return format_system_file(definition, source_text)


def load_system_file(library: SavedSystems, system_id: str) -> SystemFile:
    """Load a starter or a saved system."""
    if starter_id := find_choice(system_id, list_starter_ids()):
        # A starter's comments describe its own rules, so they are not carried into an edited copy.
        return SystemFile(definition=parse_toml(read_starter_text(starter_id), starter_id), text="")
    return _to_system_file(library.get_system(system_id))


def create_saved_system(library: SavedSystems, definition: dict[str, Any], source_text: str) -> SystemFile:
    """Validate and save `definition` under an unused id that is derived from its title."""
    saved = _build_saved_system(definition, source_text)
    slug, reserved_names = build_slug(saved.title), list_catalog_names()
    for suffix in count(2):
        if not find_choice(saved.id, reserved_names) and library.try_insert(saved):
            break
        saved = replace(saved, id=f"{slug}-{suffix}")
    return _to_system_file(saved)


def update_saved_system(
    library: SavedSystems, system_id: str, revision: int, definition: dict[str, Any], source_text: str
) -> SystemFile:
    """Validate and save `definition`. Raise `Stale` unless the stored revision is `revision`."""
    saved = replace(_build_saved_system(definition, source_text), id=system_id, revision=revision + 1)
    library.update_system(saved)
    return _to_system_file(saved)


def build_slug(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.casefold()))[:MAX_SLUG_LENGTH].rstrip("-") or "system"


def _build_saved_system(definition: dict[str, Any], source_text: str) -> SavedSystem:
    text = export_system_file(definition, source_text)
    require_size_limit(len(text), "the system", limits.MAX_FIGHT_FILE_BYTES)
    system = get_system(parse_toml(text, "the system"))
    return SavedSystem(build_slug(system.title), system.title, system.summary, system.author, text, revision=1)


def _to_system_file(saved: SavedSystem) -> SystemFile:
    return SystemFile(
        definition=parse_toml(saved.text, saved.id), text=saved.text, id=saved.id, revision=saved.revision
    )


def _require_portable_value(value: object, source: str, path: tuple[str, ...] = ()) -> None:
    """Raise `Unreadable` unless both TOML and a browser's JSON represent `value` exactly."""
    location = f"{source}: {'.'.join(path)[:100]}"
    if len(path) > MAX_NESTING_DEPTH:
        raise Unreadable(f"{location}: is nested more than {MAX_NESTING_DEPTH} levels deep")
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            _require_portable_value(item, source, (*path, str(key)))
    elif not isinstance(value, str) and not (isinstance(value, int | float) and abs(value) <= MAX_SAFE_INTEGER):
        raise Unreadable(f"{location}: must be text, true, false, or a number of at most 15 digits")
