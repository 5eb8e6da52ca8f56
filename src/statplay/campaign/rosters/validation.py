"""Validating characters outside a fight, with all problems reported together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic import ValidationError

from statplay.errors import Invalid, Problem
from statplay.kit.formatting import format_count
from statplay.kit.model import get_table_reference, list_problems
from statplay.kit.name_matching import find_choice, normalize_name, normalize_name_keeping_accents
from statplay.kit.sheet import Sheet
from statplay.kit.system_setup import AnySetup
from statplay.parsing.sheets import read_sheets, validate_sheets

MAX_PROBLEM_COUNT = 50


class RawCharacter(NamedTuple):
    """An unvalidated character. `location` is as in `guild.csv:7`."""

    location: str
    data: Mapping[str, Any]


@dataclass
class ValidatedCharacter:
    location: str
    sheet: Sheet
    sheet_fields: dict[str, Any]
    progress: dict[str, Any]
    leader_key: str | None = None

    @property
    def key(self) -> str:
        return normalize_name_keeping_accents(self.sheet.name)


def require_valid_characters(base_setup: AnySetup, entries: Sequence[RawCharacter]) -> list[ValidatedCharacter]:
    """Validate `entries`, which must include the owner of each companion."""
    validated, problems = parse_characters(base_setup, entries)
    raise_problems(problems + list(validate_companion_groups(base_setup, validated)))
    return validated


def raise_problems(problems: Sequence[Problem | str], location: str = "") -> None:
    """Raise `Invalid` with at most `MAX_PROBLEM_COUNT` of `problems`, unless there are none."""
    if not problems:
        return
    error = Invalid(problems[:MAX_PROBLEM_COUNT], location)
    if (omitted_count := len(problems) - MAX_PROBLEM_COUNT) > 0:
        raise Invalid([*error.details, f"... and {format_count(omitted_count, 'more problem')}"])
    raise error


def get_placement_fields(base_setup: AnySetup) -> set[str]:
    """Return the keys that only a fight sets, such as a starting cell. Rosters omit them."""
    return set(base_setup.system.placed(base_setup, [{"name": "Anyone"}])[0]) - {"name"}


def parse_characters(
    base_setup: AnySetup, entries: Sequence[RawCharacter]
) -> tuple[list[ValidatedCharacter], list[Problem]]:
    """Return the `entries` whose fields are valid, and the problems of the others."""
    system, progress_model = base_setup.system, base_setup.system.progression.progress
    placement_fields = get_placement_fields(base_setup)
    validated: dict[str, ValidatedCharacter] = {}
    problems: list[Problem] = []
    for location, data in entries:
        raw_progress, raw_sheet = {}, {}
        for raw_key, value in data.items():
            if progress_model.resolve_field_name(raw_key):
                raw_progress[raw_key] = value
            elif normalize_name(raw_key) not in placement_fields:
                raw_sheet[raw_key] = value
        sheets, row_problems = read_sheets(base_setup, system.placed(base_setup, [raw_sheet]))
        progress = {}
        try:
            if raw_progress:
                progress = progress_model.model_validate(raw_progress).to_minimal_dict()
        except ValidationError as error:
            sheets, row_problems = [], row_problems + list_problems(error)
        for problem in row_problems:
            problems.append(replace(problem, entry_index=None).add_location(location))
        for sheet in sheets:
            fields = _dump_sheet(base_setup, sheet, placement_fields)
            character = ValidatedCharacter(location, sheet, fields, _drop_empty_values(progress))
            if (first := validated.setdefault(character.key, character)) is not character:
                message = f"{sheet.name} is in {first.location} already"
                problems.append(Problem(message, location=location))
    return list(validated.values()), problems


def _drop_empty_values(data: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in data.items() if value not in ("", [])}


def _dump_sheet(base_setup: AnySetup, sheet: Sheet, placement_fields: set[str]) -> dict[str, Any]:
    fields = sheet.to_minimal_dict()
    fields = {name: value for name, value in fields.items() if name not in placement_fields}
    # Store a row of a nested table, such as a class's spec, in the table's spelling.
    for name, field in type(sheet).model_fields.items():
        if name in fields and (reference := get_table_reference(field)) and reference.parent_field:
            table = getattr(base_setup.tables, reference.table)
            rows = table.get(fields.get(reference.parent_field), {})
            fields[name] = find_choice(fields[name], rows) or fields[name]
    return fields


def validate_companion_groups(base_setup: AnySetup, validated: Sequence[ValidatedCharacter]) -> Iterator[Problem]:
    """Set each `leader_key`, and validate each character together with its companions."""
    full_setup = replace(base_setup, sheets=tuple(character.sheet for character in validated))
    families = defaultdict(list)
    for character in validated:
        leader = full_setup.find_leader(character.sheet)
        character.leader_key = normalize_name_keeping_accents(leader.name) if leader else None
        families[character.leader_key or character.key].append(character)
    for family in families.values():
        sheets = tuple(character.sheet for character in family)
        setup = replace(base_setup, sheets=sheets)
        locations = {character.sheet.name: character.location for character in family}
        # A family is not a complete fight, but only that check reports a missing owner.
        has_orphan = any(sheet.get_leader_name() and not setup.find_leader(sheet) for sheet in sheets)
        for problem in validate_sheets(setup, is_complete=has_orphan):
            yield problem.add_location(locations.get(problem.fighter_name, family[0].location))
