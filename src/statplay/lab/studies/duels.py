"""Builds duel setups from any two sheets, independently of their original fight."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from statplay.kit.sheet import Sheet
from statplay.kit.system_setup import AnySetup
from statplay.parsing.fight_file import replace_fighters

FIRST, SECOND = "First", "Second"
# A fighter's sheet, then those of its companions, without names, sides or map positions.
type Team = list[dict[str, Any]]
_LEADER_PLACEHOLDER = "\0leader"


def to_portable_sheet(setup: AnySetup, sheet: Sheet) -> dict[str, Any]:
    """Return the fields of `sheet`, without those specific to the fight `setup`."""
    excluded = {"name", "side", "aliases", *setup.system.placed(setup, [{"name": sheet.name}])[0]}
    return {name: value for name, value in sheet.to_minimal_dict().items() if name not in excluded}


def expand_sheets(setup: AnySetup, indexes: Collection[int]) -> AnySetup:
    """Expand the shorthand in the sheets at `indexes`, so that any single field can be changed."""
    sheets = (
        setup.system.expand_shorthand(setup, sheet) if index in indexes else sheet
        for index, sheet in enumerate(setup.sheets)
    )
    return replace(setup, sheets=tuple(sheets))


def build_team(setup: AnySetup, sheet: Sheet) -> Team:
    team = [to_portable_sheet(setup, sheet)]
    for other in setup.sheets:
        if (leader_name := other.get_leader_name()) and setup.find_leader(other) is sheet:
            team.append(_replace_value(to_portable_sheet(setup, other), leader_name, _LEADER_PLACEHOLDER))
    return team


def build_duel(base_setup: AnySetup, first: Team, second: Team, *, check_build_rules: bool = True) -> AnySetup:
    """Set up `first` against `second`, on the sides `FIRST` and `SECOND`."""
    entries = []
    for side, team in ((FIRST, first), (SECOND, second)):
        for index, sheet in enumerate(team):
            name = f"{side} {index}" if index else side
            entries.append(_replace_value(sheet, _LEADER_PLACEHOLDER, side) | {"name": name, "side": side})
    base_setup = replace(base_setup, waves=())
    entries = base_setup.system.placed(base_setup, entries)
    return replace_fighters(base_setup, entries, check_build_rules=check_build_rules)


def _replace_value(fields: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    return {name: new if value == old else value for name, value in fields.items()}
