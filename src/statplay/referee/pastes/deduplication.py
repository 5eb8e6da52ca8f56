"""Detects the lines of a paste that were in an earlier one. Only digests of lines are stored."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statplay import limits
from statplay.parsing.chat import ChatLine
from statplay.referee.pastes.state import SEEN_PREFIX, PasteState

# A shorter overlap is treated as a coincidence, unless it is with the last paste and the new
# paste does not end before that one does.
MIN_OLD_OVERLAP = 4
_DIGEST_BYTES = 6


class LineDigest(NamedTuple):
    stamp: str
    digest: str


type Digests = list[LineDigest]


class Overlap(NamedTuple):
    """Indexes of the lines that timestamps prove to be duplicates, and of possible ones."""

    proven: set[int]
    possible: set[int]


def register_paste(state: PasteState, lines: Sequence[ChatLine]) -> Overlap:
    """Compare `lines` with earlier pastes, and store the digests of those that may be new."""
    digests = [LineDigest(line.timestamp, _hash_line(line.text)) for line in lines]
    stored = dict(sorted(state.get_fields(SEEN_PREFIX).items(), reverse=True))
    pastes = [[LineDigest(*item.split("|")) for item in row.split(";")] for row in stored.values()]
    overlap = _find_overlap(digests, lines, pastes)
    new_digests = [digest for index, digest in enumerate(digests) if index not in overlap.proven]
    state.set_field(SEEN_PREFIX, max(stored, default=0) + 1, ";".join(map("|".join, new_digests)))
    stored_count = len(new_digests)
    for number, paste in zip(stored, pastes, strict=True):
        if stored_count >= limits.MAX_PASTE_LINES:
            state.set_field(SEEN_PREFIX, number, None)
        stored_count += len(paste)
    return overlap


def _find_overlap(digests: Digests, lines: Sequence[ChatLine], pastes: list[Digests]) -> Overlap:
    unmatched = Counter(digest for paste in pastes for digest in paste if digest.stamp)
    repeats = set()
    for index, digest in enumerate(digests):
        if unmatched[digest]:
            unmatched[digest] -= 1
            repeats.add(index)
    if _is_coincidence(repeats, digests, pastes):
        return Overlap(set(), repeats)
    # If one paste ends and the next begins in the same second, equal lines may be separate rolls.
    boundary = {paste[-1].stamp for paste in pastes} & {digests[0].stamp}
    if any(digests[index].stamp not in boundary or not lines[index].parsed for index in repeats):
        return Overlap(repeats, set())
    ends = (
        end
        for age, paste in enumerate(pastes)
        for end in _iter_alignments(paste, digests, MIN_OLD_OVERLAP if age else 1)
    )
    return Overlap(set(), set(range(max(ends, default=0))))


def _is_coincidence(repeats: set[int], digests: Digests, pastes: list[Digests]) -> bool:
    """Return whether a few interior `repeats` may match another day's: timestamps have no date."""
    is_interior = repeats.isdisjoint((0, len(digests) - 1)) and 0 < len(repeats) < MIN_OLD_OVERLAP
    return is_interior and not any(map(set(digests).issuperset, pastes))


def _iter_alignments(old: Digests, new: Digests, min_overlap: int) -> Iterator[int]:
    """Yield the index in `new` at which `old` ends, if both can be slices of one chat log."""
    if not {item.digest for item in old} & {item.digest for item in new}:
        return
    width = len(old[0].digest)
    old_text, new_text = ("".join(item.digest for item in digests) for digests in (old, new))
    for shift in range(min_overlap - len(new), len(old) - min_overlap + 1):
        first, end = max(-shift, 0), min(len(new), len(old) - shift)
        backwards = shift < 0 and end + shift < len(old)
        if (
            end - first >= (MIN_OLD_OVERLAP if backwards else min_overlap)
            and old[first + shift].digest == new[first].digest
            and old_text.startswith(new_text[first * width : end * width], (first + shift) * width)
            and not any(_is_different_time(old[i + shift].stamp, new[i].stamp) for i in range(first, end))
        ):
            yield end
            return


def _is_different_time(one: str, other: str) -> bool:
    """Return whether two timestamps have the same format and different values."""
    return one != other and re.sub(r"\d+|[AaPp]", "0", one) == re.sub(r"\d+|[AaPp]", "0", other)


def _hash_line(text: str) -> str:
    digest = hashlib.sha256(text.encode(errors="replace")).digest()
    return base64.b64encode(digest[:_DIGEST_BYTES]).decode()
