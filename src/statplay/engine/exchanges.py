"""Suspended exchanges: attacks that await an answer while the battle's fields hold another one."""

import json
from typing import Any, Final

from mypy_extensions import i64

from statplay.engine.state import DictReader, DictWriter, State

STATE_KEY: Final = "suspended"
# The largest bound that the state packer supports.
MAX_ENCODED_SIZE: Final = (1 << 20) - 1


class OpenExchange:
    """An immutable exchange. `fields` holds the battle fields that belong to it, by stored name."""

    def __init__(
        self, attacker_index: int, defender_indexes: list[int], stand_in_indexes: list[int], fields: dict[str, Any]
    ) -> None:
        self.attacker_index: Final = attacker_index
        self.defender_indexes: Final = defender_indexes
        self.stand_in_indexes: Final = stand_in_indexes
        self.fields: Final = fields
        self._json = ""

    def to_stored(self) -> dict[str, Any]:
        return {
            "attacker": self.attacker_index,
            "defenders": self.defender_indexes,
            "stand_ins": self.stand_in_indexes,
            "fields": self.fields,
        }

    def to_json(self) -> str:
        """Return canonical JSON, which is equal for equal exchanges."""
        if not self._json:
            self._json = json.dumps(self.to_stored(), sort_keys=True, separators=(",", ":"))
        return self._json


class SuspendedExchanges:
    """The suspended exchanges, oldest first. `items` is replaced, never mutated."""

    def __init__(self, fighter_count: int) -> None:
        self.fighter_count: Final = fighter_count
        self.items: list[OpenExchange] = []
        # The index among all open exchanges of the one that the battle's fields hold.
        self.current_index: i64 = 0
        # A cache, since the lab restores the same start state for each simulated fight.
        self._last_decoded_bytes = b""
        self._last_decoded_items: list[OpenExchange] = []

    def visit_state(self, state: State) -> None:
        if isinstance(state, DictWriter):
            self._write_items(state.fields)
        elif isinstance(state, DictReader):
            self._read_items(state)
        elif state.flag(STATE_KEY, len(self.items) > 0):
            self._visit_encoded_items(state)
            self.current_index = state.number(STATE_KEY, self.current_index, 0, len(self.items))
        elif self.items:
            self.items, self.current_index = [], 0

    def _visit_encoded_items(self, state: State) -> None:
        """Visit `items` as the bytes of their JSON, since their fields differ by system and by step."""
        encoded = ("[" + ",".join([exchange.to_json() for exchange in self.items]) + "]").encode()
        size: int = state.number(STATE_KEY, len(encoded), 0, MAX_ENCODED_SIZE)
        byte_values = list(encoded) if size == len(encoded) else [0] * size
        state.numbers(STATE_KEY, byte_values, 0, 255)
        visited = bytes(byte_values)
        if visited != encoded:
            if visited != self._last_decoded_bytes:
                self._last_decoded_bytes, self._last_decoded_items = visited, _parse_items(json.loads(visited))
            self.items = self._last_decoded_items

    def _write_items(self, fields: dict[str, Any]) -> None:
        if self.items:
            fields[STATE_KEY] = [exchange.to_stored() for exchange in self.items]

    def _read_items(self, reader: DictReader) -> None:
        # Without "asked", `reader` assigns single fields and not a complete state.
        if "asked" not in reader.fields:
            return
        stored: Any = reader.fields.get(STATE_KEY, [])
        self.items, self.current_index = [], 0
        if isinstance(stored, list) and all(self._is_valid_item(item) for item in stored):
            self.items = _parse_items(stored)
        else:
            reader.field_errors[STATE_KEY] = "a list of exchanges, each with its attacker, defenders and fields"

    def _is_valid_item(self, item: Any) -> bool:
        if not (isinstance(item, dict) and isinstance(item.get("fields"), dict) and item.get("defenders")):
            return False
        index_lists: list[Any] = [[item.get("attacker")], item["defenders"], item.get("stand_ins")]
        return all(self._is_index_list(indexes) for indexes in index_lists)

    def _is_index_list(self, indexes: Any) -> bool:
        return isinstance(indexes, list) and all(isinstance(i, int) and 0 <= i < self.fighter_count for i in indexes)


def _parse_items(stored: Any) -> list[OpenExchange]:
    return [OpenExchange(item["attacker"], item["defenders"], item["stand_ins"], item["fields"]) for item in stored]
