"""Pairings for each kind of tournament. Seeds count from 1, which is the best."""

from collections.abc import Iterator
from typing import NamedTuple


class Pairing(NamedTuple):
    round: int
    slot: int
    first: int | None
    second: int | None


def _count_rounds(entrant_count: int) -> int:
    return (entrant_count - 1).bit_length()


def iter_elimination_pairings(entrant_count: int) -> Iterator[Pairing]:
    """Yield every match. The best seeds get the byes, and meet as late as possible."""
    round_count = _count_rounds(entrant_count)
    order = [1]
    for _ in range(round_count):
        order = [paired_seed for seed in order for paired_seed in (seed, 2 * len(order) + 1 - seed)]
    for slot, (first, second) in enumerate(zip(order[::2], order[1::2], strict=True)):
        yield Pairing(1, slot, first, second if second <= entrant_count else None)
    for round_number in range(2, round_count + 1):
        for slot in range(len(order) >> round_number):
            yield Pairing(round_number, slot, None, None)


def iter_round_robin_pairings(entrant_count: int) -> Iterator[Pairing]:
    """Pair by the circle method. Each seed posts first in about half of its matches."""
    circle = entrant_count - 1 + entrant_count % 2
    for turn in range(circle):
        pivot_opponent, pivot = turn + 1, circle + 1 if entrant_count > circle else None
        yield Pairing(turn + 1, 0, *((pivot, pivot_opponent) if pivot and turn % 2 else (pivot_opponent, pivot)))
        for slot in range(1, (circle + 1) // 2):
            pair = [(turn + slot) % circle + 1, (turn - slot) % circle + 1]
            yield Pairing(turn + 1, slot, *(reversed(pair) if slot % 2 else pair))


def format_round_title(round_number: int, entrant_count: int) -> str:
    """Return the title of a round of an elimination."""
    titles = {0: "Final", 1: "Semifinal", 2: "Quarterfinal"}
    return titles.get(_count_rounds(entrant_count) - round_number, f"Round {round_number}")
