"""Visitors that save, restore and pack the state of any system's battle.

A class passes its mutable fields to a `State` visitor in one method, `keep`:

    def keep(self, state: State) -> None:
        super().keep(state)
        self.mana = state.number("mana", self.mana, 0, self.max_mana)

A field's bounds, and whether it is visited, may depend only on constants and on earlier fields.
"""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

__all__ = ["State"]

WORD_BITS: Final = 62
WORD_MASK: Final = (1 << WORD_BITS) - 1
WORD_CAPACITY: Final[i64] = 1 << WORD_BITS
# Below this scale any field fits in the current word, since none has more than 20 bits.
SAFE_SCALE: Final[i64] = 1 << 42

StateValue = int | bool | str | list[int] | list[dict[str, Any]]


class State:
    """A visitor that receives each mutable field, and returns the field's new value."""

    # Called by `keep`

    @final
    def number(self, name: str, value: i64, low: i64, high: i64) -> i64:
        return self.visit_number(name, value, low, high)

    @final
    def flag(self, name: str, value: bool) -> bool:
        return self.visit_flag(name, value)

    @final
    def choice(self, name: str, value: i64, names: list[str]) -> i64:
        return self.visit_choice(name, value, names)

    @final
    def numbers(self, name: str, values: list[int], low: i64, high: i64) -> None:
        self.visit_numbers(name, values, low, high)

    # Overridden by visitors

    def visit_number(self, name: str, value: i64, low: i64, high: i64) -> i64:
        raise NotImplementedError

    def visit_flag(self, name: str, value: bool) -> bool:
        return self.visit_number(name, 1 if value else 0, 0, 1) == 1

    def visit_flag_pair(self, name: str, first: bool, second_name: str, second: bool) -> tuple[bool, bool]:
        """Visit two flags in one call, for the fields that dominate the time of exact odds."""
        return _unpack_flags(self.visit_number(name, _pack_flags(first, second), 0, 3))

    def visit_choice(self, name: str, value: i64, names: list[str]) -> i64:
        """Visit an index into `names`. The record and `gm set` use the name."""
        return self.visit_number(name, value, 0, len(names) - 1)

    def visit_numbers(self, name: str, values: list[int], low: i64, high: i64) -> None:
        """Visit a fixed-length list, and update it in place."""
        for index in range(len(values)):
            values[index] = self.visit_number(name, values[index], low, high)

    def visit_order(self, name: str, values: vec[i64], high: i64) -> None:
        """Visit the turn order, like `numbers`. It is a `vec` because it is read so often."""
        for index in range(len(values)):
            values[index] = self.visit_number(name, values[index], 0, high)


def _pack_flags(first: bool, second: bool) -> i64:
    bits: i64 = 1 if first else 0
    return bits + 2 if second else bits


def _unpack_flags(bits: i64) -> tuple[bool, bool]:
    return bits & 1 == 1, bits > 1


class SnapshotWriter(State):
    def __init__(self) -> None:
        # Reused for each snapshot, since overwriting is much faster than appending.
        self.values = vec[i64]()
        self.offset: i64 = 0

    def visit_number(self, name: str, value: i64, low: i64, high: i64) -> i64:
        if self.offset == len(self.values):
            self.values = append(self.values, 0)
        self.values[self.offset] = value
        self.offset += 1
        return value

    def take_snapshot(self) -> vec[i64]:
        """Return the values visited since the last call."""
        length = self.offset
        self.offset = 0
        return self.values[:length]


class SnapshotReader(State):
    def __init__(self) -> None:
        self.values = vec[i64]()
        self.offset: i64 = 0

    def rewind(self, values: vec[i64]) -> None:
        self.values = values
        self.offset = 0

    def visit_number(self, name: str, value: i64, low: i64, high: i64) -> i64:
        return self._read_value()

    def visit_flag(self, name: str, value: bool) -> bool:
        return self._read_value() == 1

    def visit_flag_pair(self, name: str, first: bool, second_name: str, second: bool) -> tuple[bool, bool]:
        return _unpack_flags(self._read_value())

    def visit_choice(self, name: str, value: i64, names: list[str]) -> i64:
        return self._read_value()

    def visit_numbers(self, name: str, values: list[int], low: i64, high: i64) -> None:
        for index in range(len(values)):
            value = self._read_value()
            if values[index] != value:
                values[index] = value

    def visit_order(self, name: str, values: vec[i64], high: i64) -> None:
        for index in range(len(values)):
            values[index] = self._read_value()

    def _read_value(self) -> i64:
        offset = self.offset
        self.offset = offset + 1
        return self.values[offset]


class StatePacker(State):
    """Packs the fields into one integer, which is equal only for equal states."""

    def __init__(self) -> None:
        self.word: i64 = 0
        self.scale: i64 = 1
        self.full_words = 0
        self.shift = 0

    def clear(self) -> None:
        self.full_words = self.shift = 0
        self.word = 0
        self.scale = 1

    def visit_number(self, name: str, value: i64, low: i64, high: i64) -> i64:
        if value < low or value > high:
            _raise_out_of_bounds(name, value, low, high)
        self._pack_digit(value - low, high - low + 1)
        return value

    def visit_flag(self, name: str, value: bool) -> bool:
        self._pack_digit(1 if value else 0, 2)
        return value

    def visit_flag_pair(self, name: str, first: bool, second_name: str, second: bool) -> tuple[bool, bool]:
        self._pack_digit(_pack_flags(first, second), 4)
        return first, second

    def visit_numbers(self, name: str, values: list[int], low: i64, high: i64) -> None:
        for value in values:
            self.visit_number(name, value, low, high)

    def visit_order(self, name: str, values: vec[i64], high: i64) -> None:
        for value in values:
            self._pack_digit(value, high + 1)

    def get_packed(self) -> int:
        return self.full_words | int(self.word) << self.shift if self.shift else int(self.word)

    def _pack_digit(self, digit: i64, base: i64) -> None:
        if self.scale >= SAFE_SCALE and self.scale > WORD_CAPACITY // base:
            self._advance_word()
        self.word += digit * self.scale
        self.scale *= base

    def _advance_word(self) -> None:
        self.full_words = self.get_packed()
        self.shift += WORD_BITS
        self.word = 0
        self.scale = 1


def _raise_out_of_bounds(name: str, value: int, low: int, high: int) -> None:
    raise ValueError(f"{name} is {value}, outside its bounds of {low} to {high}")


class StateUnpacker(State):
    def __init__(self) -> None:
        self.remainder = 0
        self.word: i64 = 0
        self.scale: i64 = WORD_CAPACITY

    def rewind(self, packed: int) -> None:
        self.remainder = packed
        self.scale = WORD_CAPACITY

    def visit_number(self, name: str, value: i64, low: i64, high: i64) -> i64:
        return low + self._read_digit(high - low + 1)

    def visit_flag(self, name: str, value: bool) -> bool:
        return self._read_digit(2) == 1

    def _read_digit(self, base: i64) -> i64:
        if self.scale >= SAFE_SCALE and self.scale > WORD_CAPACITY // base:
            self._advance_word()
        word = self.word
        self.word = word // base
        self.scale *= base
        return word - self.word * base

    def _advance_word(self) -> None:
        word: int = self.remainder & WORD_MASK
        self.remainder = 0 if word == self.remainder else self.remainder >> WORD_BITS
        self.word = word
        self.scale = 1


class NamedState(State):
    """Addresses fields by name: `over` is the battle's, and `3.hp` belongs to fighter index 3."""

    def __init__(self) -> None:
        self.prefix = ""

    def enter_fighter(self, fighter_index: i64) -> None:
        """Attribute the following fields to `fighter_index`."""
        self.prefix = f"{fighter_index}."

    def visit_flag_pair(self, name: str, first: bool, second_name: str, second: bool) -> tuple[bool, bool]:
        return self.visit_flag(name, first), self.visit_flag(second_name, second)

    def visit_order(self, name: str, values: vec[i64], high: i64) -> None:
        order = [int(value) for value in values]
        self.visit_numbers(name, order, 0, high)
        for index, value in enumerate(order):
            values[index] = value


class DictWriter(NamedState):
    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, StateValue] = {}

    def visit_number(self, name: str, value: i64, low: i64, high: i64) -> i64:
        self.fields[self.prefix + name] = value
        return value

    def visit_flag(self, name: str, value: bool) -> bool:
        self.fields[self.prefix + name] = value
        return value

    def visit_choice(self, name: str, value: i64, names: list[str]) -> i64:
        self.fields[self.prefix + name] = names[value]
        return value

    def visit_numbers(self, name: str, values: list[int], low: i64, high: i64) -> None:
        self.fields[self.prefix + name] = list(values)


class DictReader(NamedState):
    """Assigns `fields`. `field_errors` describes the valid values of each rejected one."""

    def __init__(self, fields: dict[str, object]) -> None:
        super().__init__()
        self.fields = fields
        self.field_errors: dict[str, str] = {}

    def visit_number(self, name: str, value: i64, low: i64, high: i64) -> i64:
        raw_value = self.fields.get(self.prefix + name, value)
        requested = int(raw_value) if isinstance(raw_value, int) else int(value)
        clamped = max(int(low), min(requested, int(high)))
        if not isinstance(raw_value, int) or clamped != requested:
            self.field_errors[self.prefix + name] = f"a whole number from {low} to {high}"
        return clamped

    def visit_flag(self, name: str, value: bool) -> bool:
        raw_value = self.fields.get(self.prefix + name, value)
        if isinstance(raw_value, bool):
            return raw_value
        self.field_errors[self.prefix + name] = "true or false"
        return value

    def visit_choice(self, name: str, value: i64, names: list[str]) -> i64:
        raw_value = self.fields.get(self.prefix + name, names[value])
        if isinstance(raw_value, str) and raw_value in names:
            return names.index(raw_value)
        choices = ", ".join(names if len(names) <= 8 else [*names[:7], "...", names[-1]])
        self.field_errors[self.prefix + name] = f"one of {choices}"
        return value

    def visit_numbers(self, name: str, values: list[int], low: i64, high: i64) -> None:
        raw_value = self.fields.get(self.prefix + name, values)
        # A shorter list predates added fighters, whose elements at the end stay unchanged.
        if (
            isinstance(raw_value, list)
            and len(raw_value) <= len(values)
            and all(isinstance(item, int) and int(low) <= item <= int(high) for item in raw_value)
        ):
            values[: len(raw_value)] = raw_value
        else:
            self.field_errors[self.prefix + name] = f"{len(values)} numbers from {low} to {high}"
