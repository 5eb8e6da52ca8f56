"""The protocol for storing a fight's entries, and its in-memory implementation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from statplay.referee.entry import Entry, EntryData, StateDict


@dataclass(frozen=True)
class Head:
    """The end of a record: its last entry's number and hash, and the state after it."""

    number: int
    hash: str
    state: StateDict


@dataclass(frozen=True)
class InitialRecord:
    """The data from which a `Record` is created."""

    base_setup_data: dict[str, Any]
    secret: bytes
    entries: Sequence[Entry]
    head: Head


class Record(Protocol):
    start_data: EntryData
    base_setup_data: dict[str, Any]
    secret: bytes

    def load_head(self, known: Head | None = None) -> Head:
        """Return the current head, which is `known` itself if nothing has been appended since."""

    def append(self, new_entries: Sequence[Entry], head: Head) -> bool:
        """Append atomically. Return False if `new_entries` do not follow the current head."""

    def iter_entries(self, start: int = 0, stop: int | None = None) -> Iterator[Entry]: ...

    def find_by_token(self, token: str) -> Entry | None: ...

    def has_private_data(self) -> bool:
        """Return whether any entry has `Entry.private`."""


class MemoryRecord:
    def __init__(self, initial_record: InitialRecord) -> None:
        self.base_setup_data = initial_record.base_setup_data
        self.start_data = initial_record.entries[0].data
        self.secret = initial_record.secret
        self._entries = list(initial_record.entries)
        self._head = initial_record.head

    def load_head(self, known: Head | None = None) -> Head:
        return self._head

    def append(self, new_entries: Sequence[Entry], head: Head) -> bool:
        if new_entries[0].number != len(self._entries):
            return False
        self._entries += new_entries
        self._head = head
        return True

    def iter_entries(self, start: int = 0, stop: int | None = None) -> Iterator[Entry]:
        return iter(self._entries[start:stop])

    def find_by_token(self, token: str) -> Entry | None:
        return next((entry for entry in self._entries if entry.token == token), None)

    def has_private_data(self) -> bool:
        return any(entry.private for entry in self._entries)


def list_effective_entries(entries: Iterable[Entry]) -> list[Entry]:
    """List `entries` in order, without `undo` entries and the entries that they revert."""
    effective: dict[int, Entry] = {}
    for entry in entries:
        if entry.kind == "undo":
            effective.pop(entry.data["undoes"], None)
        else:
            effective[entry.number] = entry
    return list(effective.values())
