"""Consecutive indexes for packed states, in insertion order."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from statplay.engine.state import WORD_MASK

NO_INDEX: Final = -1
INITIAL_SLOTS: Final = 256
HASH_MULTIPLIER: Final[i64] = 0x2545F4914F6CDD1D


class StateIndex:
    """A hash table with linear probing. Unlike a dict, it allocates no object for a lookup."""

    def __init__(self) -> None:
        self.keys: Final[list[int]] = []
        # Each key itself if it fits in a word, and otherwise a negative hash of it.
        self._words = vec[i64]()
        self._slots = vec[i32]([NO_INDEX] * INITIAL_SLOTS)

    def find_index(self, key: int) -> i64:
        """Return the index of `key`, or `NO_INDEX`."""
        return i64(self._slots[self._find_slot(key)])

    def add_key(self, key: int) -> i64:
        """Return the index of `key`, inserting it if it is new."""
        slot = self._find_slot(key)
        index = i64(self._slots[slot])
        return self._insert_key(key, slot) if index == NO_INDEX else index

    def _find_slot(self, key: int) -> i64:
        mask: i64 = len(self._slots) - 1
        word = _to_word(key)
        slot = (word ^ word >> 31) * HASH_MULTIPLIER >> 32 & mask
        while (index := i64(self._slots[slot])) != NO_INDEX:
            if self._words[index] == word and (word >= 0 or self.keys[index] == key):
                break
            slot = (slot + 1) & mask
        return slot

    def _insert_key(self, key: int, slot: i64) -> i64:
        self._slots[slot] = i32(len(self.keys))
        self.keys.append(key)
        self._words = append(self._words, _to_word(key))
        if 2 * len(self.keys) > len(self._slots):
            self._slots = vec[i32]([NO_INDEX] * (4 * len(self._slots)))
            for index, stored_key in enumerate(self.keys):
                self._slots[self._find_slot(stored_key)] = i32(index)
        return len(self.keys) - 1


def _to_word(key: int) -> i64:
    return key if key <= WORD_MASK else ~hash(key)
