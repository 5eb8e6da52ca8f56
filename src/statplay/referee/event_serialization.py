"""Events as JSON data, under their stored names."""

import dataclasses
from functools import lru_cache
from typing import Any

from statplay.engine.events import Event
from statplay.engine.fighter import Fighter


def serialize_event(event: Event) -> dict[str, Any]:
    return {"type": event.stored_name, **_to_json(event)}


@lru_cache(maxsize=256)
def _list_field_names(cls: Any) -> list[tuple[str, str]]:
    """Return the Python name and the stored name of each field of the dataclass `cls`."""
    return [(field.name, field.metadata.get("stored_name", field.name)) for field in dataclasses.fields(cls)]


def _to_json(value: Any) -> Any:
    if isinstance(value, int | str):
        return value
    if isinstance(value, Fighter):
        return value.name
    if dataclasses.is_dataclass(value):
        cls: Any = type(value)
        return {stored: _to_json(getattr(value, name)) for name, stored in _list_field_names(cls)}
    return [_to_json(item) for item in value] if isinstance(value, tuple | list) else value
