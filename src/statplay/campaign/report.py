"""The results that the campaign's services return to front ends."""

from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from statplay.kit.text import Block, Table, line


@dataclass(frozen=True)
class Report[T]:
    """A typed result, whose keys are those of `--format json`, and its rendering."""

    blocks: list[Block]
    data: T


class Messages(TypedDict):
    lines: list[str]


class Created(Messages):
    name: str


class Added(Messages):
    id: str


class OpenedEncounter(Messages):
    fight: str
    fight_id: str


class MatchMessages(Messages):
    closed: NotRequired[bool]


class CorrectionMessages(Messages):
    digest: str


def from_messages[T: Messages](data: T) -> Report[T]:
    return Report([line(text) for text in data["lines"]], data)


def from_lines(*lines: str) -> Report[Messages]:
    return from_messages(Messages(lines=list(lines)))


def from_rows[T](row_type: type[T], header: list[str], rows: list[list[Any]]) -> Report[list[T]]:
    """`rows` are in the key order of the TypedDict `row_type`. `header` names those to render."""
    keys = row_type.__annotations__
    data = [row_type(**dict(zip(keys, row, strict=True))) for row in rows]
    return Report([Table(header, [row[: len(header)] for row in rows])], data)
