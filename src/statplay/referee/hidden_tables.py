"""The presets and table rows that a record withholds from players, because they would disclose a wave."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from statplay.kit.sheet import Sheet
from statplay.kit.system_setup import AnySetup
from statplay.referee.public_tables import build_public_setup, is_preset_used

# Rows by table name and row name.
type TableRows = dict[str, dict[str, Any]]


def find_hidden_rows(setup: AnySetup, wave_sheets: Sequence[Sheet]) -> TableRows:
    """Find the house rules' rows, other than presets, that `wave_sheets` use and `setup.sheets` do not."""
    # Secret NPCs that are in the fight need their rows in the stored setup.
    sheets = tuple(sheet.model_copy(update={"secret": False}) for sheet in setup.sheets)
    public = build_public_setup(replace(setup, sheets=sheets), wave_sheets).tables.model_dump(mode="json")
    return {
        table: hidden_rows
        for table, rows in setup.tables.model_dump(mode="json", exclude={"presets"}).items()
        if isinstance(rows, dict)
        and (hidden_rows := {name: row for name, row in rows.items() if name not in public[table]})
    }


def find_hidden_tables(setup: AnySetup) -> TableRows:
    """Find the house rules' presets and rows that players may not see while `setup.waves` have not entered."""
    start_setup = setup.hide_waves()
    wave_sheets = setup.sheets[len(start_setup.sheets) :]
    named_presets = {name for wave in setup.waves for name in wave.preset_names}
    bundled = setup.system.get_default_tables()["presets"]
    player_presets = build_public_setup(replace(setup, sheets=())).tables.presets

    def is_hidden(name: str, preset: dict[str, Any]) -> bool:
        if preset == bundled.get(name) or is_preset_used(setup, preset, start_setup.sheets):
            return False
        # A sheet does not store its preset, so any preset that players cannot choose may be a wave's.
        is_player_preset = player_presets.get(name) == preset
        return not is_player_preset or name in named_presets or is_preset_used(setup, preset, wave_sheets)

    presets = {name: preset for name, preset in setup.tables.presets.items() if is_hidden(name, preset)}
    return find_hidden_rows(start_setup, wave_sheets) | ({"presets": presets} if presets else {})


def remove_rows(setup: AnySetup, hidden_tables: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Dump the tables of `setup` without `hidden_tables`. An overridden row reverts to the bundled one."""
    tables: dict[str, Any] = setup.tables.model_dump(mode="json")
    for table, hidden_rows in hidden_tables.items():
        bundled = setup.system.get_default_tables().get(table, {})
        tables[table] = {
            name: bundled[name] if name in hidden_rows else row
            for name, row in tables[table].items()
            if name in bundled or name not in hidden_rows
        }
    return tables
