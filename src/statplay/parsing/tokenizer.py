"""Splits an input line into words, bracketed dice and an emote."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from statplay import limits
from statplay.errors import Unreadable
from statplay.kit.formatting import quote_value
from statplay.kit.invisible import remove_stray_invisible

_DICE = r"\[[\d\s,;=+]*\]"
_TOKEN = re.compile(
    rf'\s*(?:["“”„](?P<quoted>[^"“”„]*)["“”]|(?:--+|—|–\s)(?P<emote>.*)|(?P<dice>{_DICE})'
    rf"|(?P<word>[-+−–]\s*\d+(?!\S)|\S+?(?=\s|$|{_DICE})))",
    re.S,
)
_MODIFIER = re.compile(r"(?P<sign>[-+−–])\s*(?P<size>\d{1,9})")
_FACES = re.compile(r"=?\d{1,9}(?:[,;+]=?\d{1,9})*[,;]?")
_FACE = re.compile(r"(?P<total>=\s*)?(?P<number>\d+)")
_MAX_DIGITS = 9


class ReportedDie(NamedTuple):
    """One face that a player reports, or with `is_total`, the value of an entire roll."""

    value: int
    is_total: bool = False


class Word(NamedTuple):
    text: str
    is_quoted: bool = False

    @property
    def modifier(self) -> int | None:
        signed = None if self.is_quoted else _MODIFIER.fullmatch(self.text)
        return int(signed["size"]) * (1 if signed["sign"] == "+" else -1) if signed else None

    @property
    def is_faces(self) -> bool:
        return not self.is_quoted and _FACES.fullmatch(self.text) is not None


@dataclass(frozen=True)
class TokenizedLine:
    words: list[Word]
    dice: list[ReportedDie] | None
    emote: str


def normalize_line(text: str) -> str:
    """Collapse whitespace, remove control characters, and enforce the length limit."""
    if len(text) > limits.MAX_MOVE_LENGTH:
        raise Unreadable(f"a move may have at most {limits.MAX_MOVE_LENGTH:,} characters")
    spaced = " ".join(remove_stray_invisible(text).split())
    return "".join(char for char in spaced if unicodedata.category(char) not in ("Cc", "Cs"))


def tokenize_line(text: str) -> TokenizedLine:
    words: list[Word] = []
    dice: list[ReportedDie] | None = None
    emote = ""
    for token in _TOKEN.finditer(normalize_line(text)):
        if token["emote"] is not None:
            emote = token["emote"].strip()
        elif token["dice"]:
            dice = (dice or []) + parse_faces(token["dice"])
        elif token["word"]:
            words.append(Word(token["word"]))
        else:
            words.append(Word(token["quoted"], is_quoted=True))
    return TokenizedLine(words, dice, emote)


def parse_faces(text: str) -> list[ReportedDie]:
    faces = list(_FACE.finditer(text))
    if len(faces) > limits.MAX_DICE or any(len(face["number"]) > _MAX_DIGITS for face in faces):
        raise Unreadable(f"{quote_value(text)} holds more dice, or larger ones, than any roll has")
    return [ReportedDie(int(face["number"]), bool(face["total"])) for face in faces]


def format_faces(dice: list[ReportedDie]) -> str:
    faces = (f"={die.value}" if die.is_total else str(die.value) for die in dice)
    return f"[{' '.join(faces)}]"


def iter_move_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the line number and text of each line that is not empty or a comment."""
    for line_number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        move = remove_stray_invisible(line).strip()
        if move and not move.startswith("#"):
            yield line_number, move
