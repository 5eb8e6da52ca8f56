"""Input that a live fight has accepted but not yet played: queued rolls and declared moves."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from statplay.engine.battle import Battle
from statplay.engine.fighter import Fighter
from statplay.engine.moves import Move
from statplay.engine.rolls import Roll, Sum
from statplay.parsing.moves import format_move, parse_move_candidates
from statplay.parsing.name_index import NameIndex
from statplay.parsing.tokenizer import tokenize_line


class QueuedDie(Protocol):
    """One face, or the sum of `dice` faces."""

    @property
    def value(self) -> int: ...
    @property
    def sides(self) -> int: ...
    @property
    def dice(self) -> int: ...


class RollQueue(NamedTuple):
    """One fighter's dice, which expire after its turn in round `turn_round`."""

    turn_round: int
    dice: tuple[QueuedDie, ...]


class DeclaredMove(NamedTuple):
    """A move's canonical text, which expires after its actor's turn in round `turn_round`."""

    turn_round: int
    text: str
    timing: int


@dataclass(frozen=True)
class PendingInput:
    """Both mappings are keyed by fighter index."""

    roll_queues: dict[int, RollQueue] = field(default_factory=dict)
    declared_moves: dict[int, DeclaredMove] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.roll_queues or self.declared_moves)


def get_next_turn_round(battle: Battle[Any], fighter: Fighter) -> int:
    """Return the round of the current or next turn of `fighter`. Initiative is round 0."""
    if battle.is_initiative_phase:
        return 0 if fighter.has_pending_turn else 1
    if fighter.has_pending_turn or battle.is_lull():
        return battle.round
    order = battle.order
    same_phase = battle.by_sides and battle.fighters[order[battle.order_index]].side == fighter.side
    return battle.round + int(same_phase or order.index(fighter.index) <= battle.order_index)


def select_queued_dice[D: QueuedDie](queue: Sequence[D], roll: Roll) -> list[D]:
    """Return the dice of `queue` that `roll` consumes: one total, or up to `roll.count` faces."""
    matching = [
        die
        for die in queue
        if die.sides == roll.sides and (die.dice == 1 or (isinstance(roll, Sum) and die.dice == roll.count))
    ]
    faces = [die for die in matching if die.dice == 1][: roll.count]
    totals = [die for die in matching if die.dice > 1][:1]
    return totals if totals and (matching[0].dice > 1 or len(faces) < roll.count) else faces


def parse_canonical_move(battle: Battle[Any], names: NameIndex[int], text: str) -> Move[Any]:
    """Invert `format_move`."""
    moves = [parsed.move for parsed in parse_move_candidates(battle, names, tokenize_line(text))]
    return next((move for move in moves if format_move(battle, move) == text), moves[0])
