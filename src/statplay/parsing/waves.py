"""Expands the `[[waves]]` of a fight file to sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from statplay import limits
from statplay.errors import Problem
from statplay.kit.model import Model, Name, declare_aliases
from statplay.kit.name_matching import find_choice, strip_number
from statplay.kit.setup import Wave
from statplay.kit.sheet import Sheet
from statplay.kit.system_setup import AnySetup
from statplay.parsing.fighter_entry import is_name_unused, iter_numbered_names
from statplay.parsing.sheets import TOO_MANY_FIGHTERS, normalize_keys, read_sheets


class WaveTable(Model):
    name: Name | None = None
    fighters: list[dict[str, Any]] = Field([], json_schema_extra=declare_aliases("fighter"))


def format_wave_location(wave_number: int) -> str:
    return f"wave {wave_number}" if wave_number else ""


def read_waves(setup: AnySetup, tables: Sequence[WaveTable]) -> tuple[AnySetup, list[Problem]]:
    """Return `setup` with the waves in `tables` and their valid sheets appended, and the entries' problems."""
    problems: list[Problem] = []
    for wave_number, table in enumerate(tables, 1):
        location, first_index = format_wave_location(wave_number), len(setup.sheets)
        if not table.fighters:
            problems.append(Problem("has no fighters; add a [[waves.fighters]] table for each", location=location))
        for entry_index, entry in enumerate(table.fighters):
            sheets, entry_problems = _read_entry(setup, entry)
            problems += [replace(problem, entry_index=entry_index, location=location) for problem in entry_problems]
            setup = replace(setup, sheets=(*setup.sheets, *sheets))
            if len(setup.sheets) + len(problems) > limits.MAX_FIGHTERS:
                return setup, problems or [TOO_MANY_FIGHTERS]
        presets = (str(normalize_keys(setup, entry).get("preset", "")) for entry in table.fighters)
        wave = Wave(
            name=table.name or "",
            fighter_names=frozenset(sheet.name for sheet in setup.sheets[first_index:]),
            preset_names=frozenset(filter(None, (find_choice(preset, setup.tables.presets) for preset in presets))),
        )
        setup = replace(setup, waves=(*setup.waves, wave))
    return setup, problems


def _read_entry(setup: AnySetup, entry: dict[str, Any]) -> tuple[list[Sheet], list[Problem]]:
    """Read `entry` as a latecomer of `setup`. Copies continue the numbering of earlier ones."""
    entry = normalize_keys(setup, entry)
    sheets, problems = read_sheets(setup, [_add_placement_fields(setup, entry)])
    if not sheets:
        return sheets, problems
    base_name = strip_number(sheets[0].name) if len(sheets) > 1 else sheets[0].name
    is_copy = "count" in entry or "name" not in entry
    is_name_taken = not (is_name_unused(base_name, setup) and is_name_unused(f"{base_name} 1", setup))
    if len(sheets) > 1 or (is_copy and is_name_taken):
        names = iter_numbered_names(base_name, setup, 1 if is_name_unused(base_name, setup) else 2)
        side = {} if sheets[0].get_leader_name() else {"side": sheets[0].side or base_name}
        sheets = [sheet.model_copy(update={"name": next(names), **side}) for sheet in sheets]
    return sheets, problems


def _add_placement_fields(setup: AnySetup, entry: dict[str, Any]) -> dict[str, Any]:
    if setup.map is None:
        return setup.system.placed(setup, [entry])[0]
    setup = _replace_with_playable(setup, setup.sheets)
    (placed_entry,) = setup.system.placed(setup, [entry])
    if not setup.sheets:
        setup = _replace_with_playable(setup, read_sheets(setup, [placed_entry])[0])
    # An explicit cell may be occupied when the wave enters, so every entry gets a latecomer's placement flags.
    (default_entry,) = setup.system.placed(setup, [{}])
    return {key: value for key, value in default_entry.items() if value is True} | placed_entry


def _replace_with_playable(setup: AnySetup, sheets: Sequence[Sheet]) -> AnySetup:
    """`System.placed` requires playable sheets. `validate_sheets` reports the others."""
    return replace(setup, sheets=tuple(sheet for sheet in sheets if not any(setup.system.problems(setup, sheet))))


def rename_duplicates(setup: AnySetup, waves: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Return expanded `waves` without the names and aliases that a fighter of `setup` has taken since."""
    wave_names = {sheet["name"] for wave in waves for sheet in wave["fighters"]}

    def rename_sheet(sheet: dict[str, Any]) -> dict[str, Any]:
        if sheet.get("aliases"):
            sheet = sheet | {"aliases": [alias for alias in sheet["aliases"] if is_name_unused(alias, setup)]}
        if is_name_unused(sheet["name"], setup):
            return sheet
        name = next(
            name for name in iter_numbered_names(strip_number(sheet["name"]), setup, 2) if name not in wave_names
        )
        wave_names.add(name)
        return sheet | {"name": name}

    return [{**wave, "fighters": list(map(rename_sheet, wave["fighters"]))} for wave in waves]
