"""The values that a sheet's fields may take, found by validating candidate values."""

from bisect import bisect_left
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from statplay.errors import Problem
from statplay.kit.sheet import Sheet
from statplay.kit.system_setup import AnySetup
from statplay.parsing.sheets import validate_sheet
from statplay.services.forms.fields import FormField, build_sheet_fields


class FieldConstraints(BaseModel):
    caps: dict[str, int] = Field(description="Each stat's maximum, ignoring the point budget.")
    invalid_choices: dict[str, list[Any]] = Field(
        serialization_alias="unfit", description="The choices that would break a rule."
    )


def compute_constraints(setup: AnySetup, sheet: Sheet) -> FieldConstraints:
    fields = build_sheet_fields(setup)
    # A form clears a dependent field when its parent changes, so any parent value is valid.
    parent_keys = {field.depends_on for field in fields}
    return FieldConstraints(
        caps={
            field.key: _compute_cap(setup, sheet, field) for field in fields if field.section == "stats" and field.high
        },
        invalid_choices={
            field.key: _find_invalid_choices(setup, sheet, field)
            for field in fields
            if field.kind == "choice" and field.choices and field.key not in parent_keys
        },
    )


def _compute_cap(setup: AnySetup, sheet: Sheet, stat: FormField) -> int:
    def find_invalid_stats(value: int) -> set[str | None]:
        problems = _validate_with_value(setup, sheet, stat.key, value)
        return {problem.field for problem in problems} & set(setup.system.stats)

    values = range(int(stat.default or stat.low or 0), int(stat.high or 0) + 1)
    initially_invalid = find_invalid_stats(values[0]) - {stat.key}
    legal_count = bisect_left(values, True, key=lambda value: not find_invalid_stats(value) <= initially_invalid)
    return values[max(legal_count - 1, 0)]


def _find_invalid_choices(setup: AnySetup, sheet: Sheet, field: FormField) -> list[Any]:
    options = field.choices if field.required else [*field.choices, field.default]
    counts = {option: len(_validate_with_value(setup, sheet, field.key, option)) for option in options}
    min_count = min(counts.values())
    return [choice for choice in field.choices if counts[choice] > min_count]


def _validate_with_value(setup: AnySetup, sheet: Sheet, key: str, value: Any) -> list[Problem]:
    field_name = next(name for name, info in type(sheet).model_fields.items() if key in (info.alias, name))
    changed = sheet.model_copy(update={field_name: value})
    sheets = tuple(changed if other is sheet else other for other in setup.sheets)
    return validate_sheet(replace(setup, sheets=sheets), changed)
