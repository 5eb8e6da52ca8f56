"""Dry runs of moves, which find the dice that any system requires."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from statplay.engine.battle import Battle
from statplay.engine.events import Event
from statplay.engine.fighter import NO_FIGHTER, Fighter
from statplay.engine.legality import list_legal_moves
from statplay.engine.moves import ANSWER, ANY_TIME, TURN, Move
from statplay.lab.pending import parse_canonical_move
from statplay.lab.rollback import roll_back_on_exit
from statplay.referee.committed_dice import LiveDice
from statplay.referee.entry import RecordedRoll
from statplay.referee.fight_state import FightState
from statplay.referee.pastes.roll_queue import QueuedRolls, QueueExhaustedError
from statplay.referee.pastes.state import MissingRoll

MAX_EXHAUSTIVE_MOVES = 12


class DryRunResult(NamedTuple):
    """The dice that a move lacks, or else its events, without those of later turns."""

    missing_roll: MissingRoll | None
    events: list[Event]


@contextmanager
def assume_turn(fight_state: FightState, fighter: Fighter) -> Iterator[None]:
    """Temporarily make it the turn of `fighter`, unless it is pending, so that its legal moves can be listed."""
    battle = fight_state.battle
    previous = battle.is_initiative_phase, battle.active_index, battle.asked
    if fighter not in battle.get_pending_fighters():
        _set_active(battle, fighter)
    try:
        yield
    finally:
        battle.is_initiative_phase, battle.active_index, battle.asked = previous


def _set_active(battle: Battle[Any], fighter: Fighter) -> None:
    battle.is_initiative_phase, battle.active_index, battle.asked = False, fighter.index, NO_FIGHTER


def simulate_move(
    fight_state: FightState,
    move: Move[Any],
    queued: QueuedRolls,
    secret: bytes = b"",
    draw_log: list[RecordedRoll] | None = None,
    *,
    finish_turn: bool = False,
) -> DryRunResult:
    """Play `move` and roll it back. Rolls drawn from `secret` are appended to `draw_log`.

    With `finish_turn`, also play the remaining moves of the actor's turn, or its remaining answers.
    """
    battle, actor, paste_data = fight_state.battle, move.actor, dict(fight_state.pastes.data)
    dice = LiveDice(secret, dict(fight_state.drawn), [], [], str(actor.index))
    dice.draw_log = [] if draw_log is None else draw_log
    dice.take_queued = queued.take_roll
    try:
        with roll_back_on_exit(battle, dice):
            if move.verb.timing == TURN:
                battle.select_exchange_for(move)
                _set_active(battle, actor)
            battle.perform(move)
            events = list(battle.events)
            battle.advance_to_decision()
            in_turn = actor.index, NO_FIGHTER, False
            while finish_turn and (battle.active_index, battle.asked, battle.over) == in_turn:
                battle.play(battle.choose_basic_move(actor))
            while finish_turn and move.verb.timing == ANSWER and actor in battle.list_all_defenders():
                battle.play(battle.choose_basic_move(actor))
        return DryRunResult(None, events)
    except QueueExhaustedError as error:
        return DryRunResult(error.missing_roll, [])
    finally:
        fight_state.pastes.data = paste_data


def parse_declared_move(fight_state: FightState, move_text: str) -> Move[Any]:
    return parse_canonical_move(fight_state.battle, fight_state.names, move_text)


def iter_expected_rolls(
    fight_state: FightState, fighter: Fighter, *, with_turn: bool = True, with_checks: bool = False
) -> Iterator[MissingRoll]:
    """Yield the rolls that `fighter` may need after its queued dice, the most likely first."""
    pastes = fight_state.pastes
    for missing in map(pastes.get_missing_roll, pastes.get_declarations().values()):
        if missing and missing.fighter_index == fighter.index:
            yield missing
    for move in _iter_candidate_moves(fight_state, fighter, with_turn, with_checks):
        queued = QueuedRolls(pastes, only_roller=fighter.index)
        missing, _ = simulate_move(fight_state, move, queued, finish_turn=move.actor is fighter)
        if missing:
            yield missing


def find_default_missing_roll(fight_state: FightState, fighter: Fighter) -> MissingRoll | None:
    """Return the dice that the pending `fighter` lacks for its default move."""
    queued = QueuedRolls(fight_state.pastes, only_roller=fighter.index)
    return simulate_move(fight_state, _get_default_move(fight_state, fighter), queued).missing_roll


def _get_default_move(fight_state: FightState, fighter: Fighter) -> Move[Any]:
    battle = fight_state.battle
    with assume_turn(fight_state, fighter):
        if battle.is_initiative_phase:
            return battle.choose_move(fighter)
        # A stand-in for the asked fighter has no default answer of its own.
        with battle.view_exchange(battle.find_exchange_index(fighter)):
            is_stand_in = battle.asked != NO_FIGHTER and fighter not in battle.list_defenders()
            responder = battle.fighters[battle.asked] if is_stand_in else fighter
        return battle.choose_basic_move(responder)


def _iter_candidate_moves(
    fight_state: FightState, fighter: Fighter, with_turn: bool, with_checks: bool
) -> Iterator[Move[Any]]:
    battle, declared = fight_state.battle, fight_state.pastes.get_declarations()
    if fighter.index in declared:
        yield parse_declared_move(fight_state, declared[fighter.index].move)
    elif with_turn:
        yield _get_default_move(fight_state, fighter)
        with assume_turn(fight_state, fighter):
            moves = list_legal_moves(battle, fighter)
        moves = [move for move in moves if with_checks or move.verb.timing != ANY_TIME]
        yield from _sample_moves(moves)
    # An opposed roll makes the target of another fighter's move roll too.
    enemies = battle.get_enemies(fighter)
    for enemy in enemies:
        if enemy.index in declared:
            move = parse_declared_move(fight_state, declared[enemy.index].move)
            if fighter in move.get_targets():
                yield move
    for enemy in [other for other in battle.get_pending_fighters() if other in enemies][:1]:
        moves = list_legal_moves(battle, enemy)
        yield from _sample_moves([move for move in moves if fighter in move.get_targets()])


def _sample_moves(moves: list[Move[Any]]) -> list[Move[Any]]:
    """Keep all of a short list, since dice may depend on the target; else one per verb option."""
    if len(moves) <= MAX_EXHAUSTIVE_MOVES:
        return moves
    return list({(move.verb.name, move.option): move for move in moves}.values())
