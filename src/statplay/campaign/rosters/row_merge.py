"""Merges the rows of a roster file into the stored characters of the same names.

A field that a row omits keeps its value. An empty value clears a text or list field, and leaves a
number or a flag unchanged.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from statplay.campaign.repository import to_name_key
from statplay.campaign.rosters.file_formats import get_numeric_fields, resolve_field_name
from statplay.campaign.rosters.references import extract_key
from statplay.campaign.rosters.repository import Character
from statplay.campaign.rosters.validation import RawCharacter, ValidatedCharacter, parse_characters
from statplay.errors import Problem
from statplay.kit.name_matching import find_choice
from statplay.kit.system_setup import AnySetup


def parse_merged_rows(
    base_setup: AnySetup, rows: Sequence[RawCharacter], stored: Mapping[str, Character]
) -> tuple[list[ValidatedCharacter], list[Problem]]:
    """Like `parse_characters`, with each row merged into its character in `stored`, by name key."""
    entries: list[RawCharacter] = []
    for row in rows:
        for data in _expand_row(base_setup, row):
            character = stored.get(to_name_key(str(extract_key(data, "name")[0] or "")))
            current = character.to_dict() if character else {}
            entries.append(RawCharacter(row.location, _merge_row(base_setup, current, data)))
    return parse_characters(base_setup, entries)


def _expand_row(base_setup: AnySetup, row: RawCharacter) -> list[Mapping[str, Any]]:
    """Return one row for each character, where a count or a preset determines the names."""
    if extract_key(row.data, "count")[0] is None and extract_key(row.data, "name")[0]:
        return [row.data]
    merged = row._replace(data=_merge_row(base_setup, {}, row.data))
    copies, problems = parse_characters(base_setup, [merged])
    if problems:
        return [row.data]
    empty = {raw_key: value for raw_key, value in row.data.items() if _is_empty(value)}
    return [empty | copy.sheet.model_dump(mode="json", exclude_unset=True) | copy.progress for copy in copies]


def _merge_row(base_setup: AnySetup, current: Mapping[str, Any], row: Mapping[str, Any]) -> dict[str, Any]:
    """Keep the row's spelling of each key, so that validation can quote it."""
    system, presets = base_setup.system, base_setup.tables.presets
    fields = {raw_key: resolve_field_name(system, raw_key) for raw_key in row}
    empty = {raw_key for raw_key, value in row.items() if fields[raw_key] and _is_empty(value)}
    provided = {raw_key: value for raw_key, value in row.items() if raw_key not in empty}
    preset_name = find_choice(str(extract_key(provided, "preset")[0] or ""), presets)
    preset = presets.get(preset_name or "", {})
    replaced = {resolve_field_name(system, raw_key) for raw_key in (*provided, *preset)}
    cleared = {fields[raw_key] for raw_key in empty} - get_numeric_fields(system)
    dropped = replaced | cleared
    return {name: value for name, value in current.items() if name not in dropped} | provided


def _is_empty(value: Any) -> bool:
    return isinstance(value, str) and not value.strip()
