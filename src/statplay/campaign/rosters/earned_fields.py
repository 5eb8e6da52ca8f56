"""Which fields of a character an import must not revert, derived from the character's history."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, select

from statplay.campaign.rosters.file_formats import get_field_defaults
from statplay.campaign.rosters.repository import Character, Roster
from statplay.storage.schema import characters, history

# Persisted: the start of a history row's text is the only record of what made the change.
IMPORT_PREFIX = "Imported: "
CORRECTION_PREFIX = "Corrected by "


@dataclass
class EarnedField:
    """A field that play or a GM's correction has changed."""

    previous_values: list[Any] = field(default_factory=list)
    changed_in_play: bool = False

    def is_reverted_by(self, before: Any, after: Any) -> bool:
        """Return whether `before` → `after` lowers the field or restores an old value."""
        if after in (None, "", [], {}) and not isinstance(before, int):
            return self.changed_in_play
        return after in self.previous_values or _is_reduction(before, after)


class RosterHistory:
    """The stored history of every character of one roster."""

    def __init__(self, connection: Connection, roster: Roster) -> None:
        self._defaults = get_field_defaults(roster.base_setup.system)
        self._rows: dict[str, list[Mapping[Any, Any]]] = defaultdict(list)
        query = select(history).join(characters).where(characters.c.roster == roster.id)
        for row in connection.execute(query.order_by(history.c.number)).mappings():
            self._rows[row["character"]].append(row)

    def find_earned_fields(self, character: Character) -> dict[str, EarnedField]:
        """A field stays earned until an import with the overwrite option reverts it."""
        earned: dict[str, EarnedField] = {}
        for row in (*self._rows[character.id], *character.unsaved_history):
            for name, values in row["changes"].items():
                before, after = (self._defaults.get(name) if value is None else value for value in values)
                if before == after:
                    continue
                if not row["text"].startswith(IMPORT_PREFIX):
                    entry = earned.setdefault(name, EarnedField())
                    entry.previous_values.append(before)
                    entry.changed_in_play |= not row["text"].startswith(CORRECTION_PREFIX)
                elif name in earned and earned[name].is_reverted_by(before, after):
                    del earned[name]
        return earned


def _is_reduction(before: Any, after: Any) -> bool:
    """Return whether a number is lower or an item is missing in `after`, at any depth."""
    match before, after:
        case bool(), _:
            return False
        case int(), int() | None:
            return bool((after or 0) < before)
        case dict(), dict():
            return any(_is_reduction(value, after.get(name)) for name, value in before.items())
        case list(), list():
            remaining = _index_items(after)
            return len(after) < len(before) or any(
                name not in remaining or _is_reduction(item, remaining[name])
                for name, item in _index_items(before).items()
            )
    return False


def _index_items(items: Iterable[Any]) -> dict[str, Any]:
    """Key a table, such as a spell, by its name, and any other item by its value."""
    return {str(item.get("name", item) if isinstance(item, dict) else item): item for item in items}
