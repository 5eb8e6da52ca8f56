"""`FIELD+=N` and `FIELD-=N` in the GM's correction of a roster character."""

from collections.abc import Mapping

from statplay.kit.model import Model
from statplay.kit.progression import CharacterState
from statplay.parsing.assignments import parse_assignment


def resolve_relative_values(state: CharacterState, cells: Mapping[str, str]) -> dict[str, str]:
    """Return `cells` with absolute values. A key that ends in a sign is from `+=` or `-=`."""
    progress = state.base_setup.system.progression.progress.model_validate(state.progress)
    models: tuple[Model, ...] = (state.build_sheet(), progress)
    current_values = {name: value for model in models for name, value in model.model_dump().items()}
    current_values |= {"hp": state.max_hp, "start_hp": state.hp}
    resolved = {}
    for raw_key, text in cells.items():
        label = raw_key.rstrip("+-−– ")
        sign = raw_key[len(label) :].strip()
        field = next(filter(None, (model.resolve_field_name(label) for model in models)), None)
        current = current_values.get(field or "")
        if field and (sign or type(current) is int):
            assignment = parse_assignment(field, f"{sign}={text}")
            resolved[label] = assignment.resolve_value(field, current)
        else:
            resolved[raw_key] = text
    return resolved
