"""Stable identities of fighters and sides, whose names the GM can change during a fight.

A fighter's identity is its index, which is fixed from the entry that added it. A side's identity
is its membership in the initial entry.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Final

from statplay.kit.name_matching import normalize_name_keeping_accents as to_key
from statplay.kit.system_setup import AnySetup
from statplay.referee.entry import Entry
from statplay.referee.fight_state import SHEET_PREFIX, FightState
from statplay.referee.record import list_effective_entries
from statplay.storage.store import StoredFight

# The key, in the data of a join entry, of the fighter indices by roster character id.
JOINED_CHARACTERS: Final = "characters"
# The prefix of a join entry's `input_text`, which is the only marker in entries from 0.1.0.
JOIN_PREFIX = "join as "
# Sheet fields that cannot affect the maximum HP.
_LABEL_FIELDS = dict.fromkeys(("name", "side", "aliases", "tactics", "secret"))


@dataclass
class FighterHistory:
    """What the entries that were not undone record about one fighter."""

    fighter_index: int
    initial_sheet: dict[str, Any]
    initial_hp: int
    has_rolled_hp: bool
    # Net of healing.
    damage_taken: int = 0
    events: list[dict[str, Any]] = field(default_factory=list)


class FightHistory:
    """Each fighter's history by index, and the fighter of each roster character."""

    def __init__(self, fight: StoredFight) -> None:
        self.fighters: dict[int, FighterHistory] = {}
        # None for a character whose join was undone.
        self._indices_by_character: dict[str, int | None] = {}
        self._indices_by_name_key: dict[str, int] = {}
        entries = list(fight.record.iter_entries())
        for entry in entries:
            self._indices_by_character |= dict.fromkeys(entry.data.get(JOINED_CHARACTERS, ()))
        self.last_entry = entries[-1]
        current_names: dict[int, str] = {}
        for entry in list_effective_entries(entries):
            self._apply_entry(entry, current_names)

    def find_fighter(self, character_id: str, linked_name: str) -> FighterHistory | None:
        """`linked_name` is the character's name in the entry that added it, where it is unique."""
        fighter_index = self._indices_by_character.get(character_id, self._indices_by_name_key.get(to_key(linked_name)))
        return None if fighter_index is None else self.fighters[fighter_index]

    def has_joined(self, character_id: str) -> bool:
        return self._indices_by_character.get(character_id) is not None

    def _apply_entry(self, entry: Entry, current_names: dict[int, str]) -> None:
        sheet_changes = _get_sheet_changes(entry)
        for fighter_index, fighter in self.fighters.items():
            old_hp, new_hp = entry.changes.get(f"{fighter_index}.hp", (0, 0))
            old_sheet, new_sheet = sheet_changes.get(fighter_index, ({}, {}))
            # HP that are clamped to a lowered maximum are not damage.
            if old_sheet | _LABEL_FIELDS == new_sheet | _LABEL_FIELDS:
                fighter.damage_taken += old_hp - new_hp
        for index, (old_sheet, sheet) in sheet_changes.items():
            current_names[index] = sheet["name"]
            if old_sheet is None:
                hp_rollers = [roll.roller_index for roll in entry.dice if roll.purpose == "HP"]
                initial_hp = entry.changes[f"{index}.hp"][1]
                self.fighters[index] = FighterHistory(index, sheet, initial_hp, index in hp_rollers)
        if JOINED_CHARACTERS in entry.data:
            self._indices_by_character |= entry.data[JOINED_CHARACTERS]
        elif entry.kind == "start" or entry.input_text.startswith(JOIN_PREFIX):
            added = _get_added_indices(entry)
            self._indices_by_name_key |= {to_key(name): added[name] for name in added}
        # An event stores the name that its fighter had in that entry.
        indices = {name: index for index, name in current_names.items()} if entry.events else {}
        for event in entry.events:
            if (subject := indices.get(event.get("fighter", ""))) is not None:
                self.fighters[subject].events.append(event)


def get_initial_indices(fight: StoredFight) -> dict[str, int]:
    """Return each fighter's index by its initial name, since the GM may rename it."""
    return _get_added_indices(next(fight.record.iter_entries(0, 1)))


def get_initial_setup(fight: StoredFight) -> AnySetup:
    initial_entry = next(fight.record.iter_entries(0, 1))
    state: dict[str, Any] = {}
    initial_entry.apply(state)
    return FightState(fight.record.base_setup_data, state).setup


def resolve_sides(fight: StoredFight) -> dict[str, str]:
    """Return the current name of each side of the initial entry, by its initial name.

    A side keeps its name while any initial member is on it. Otherwise it is renamed to the side
    that holds most of its initial members, unless that is another initial side.
    """
    initial, current = get_initial_setup(fight), fight.setup
    member_sides: dict[str, list[str]] = {side: [] for side in initial.sides}
    for initial_sheet, sheet in zip(initial.sheets, current.sheets, strict=False):
        member_sides[initial.get_side(initial_sheet)].append(current.get_side(sheet))
    retained = {side: name for side, names in member_sides.items() for name in names if to_key(name) == to_key(side)}
    resolved = {}
    for side, names in member_sides.items():
        candidates = Counter(name for name in names if name not in retained.values())
        majority = max(candidates, key=candidates.__getitem__, default=side)
        resolved[side] = retained.get(side) or majority
    return resolved


def _get_sheet_changes(entry: Entry) -> dict[int, tuple[Any, Any]]:
    return {
        int(name.removeprefix(SHEET_PREFIX)): change
        for name, change in entry.changes.items()
        if name.startswith(SHEET_PREFIX)
    }


def _get_added_indices(entry: Entry) -> dict[str, int]:
    changes = _get_sheet_changes(entry)
    return {after["name"]: index for index, (before, after) in changes.items() if before is None}
