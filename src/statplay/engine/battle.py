"""Advances a fight from one decision to the next. A system subclasses `Battle`."""

from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from statplay.engine import effect_rules
from statplay.engine.events import FightOver, Passed
from statplay.engine.exchange_battle import NO_EXCHANGE, ExchangeBattle
from statplay.engine.fighter import NO_FIGHTER, Fighter
from statplay.engine.moves import ANSWER, OPENING, TURN, Move, Verb
from statplay.engine.turns import LISTED, MAX_SCORE, MIN_SCORE, ROLLED, SIDES

__all__ = ["INITIATIVE", "LISTED", "PASS", "ROLLED", "SIDES", "YIELD", "Battle"]


@mypyc_attr(allow_interpreted_subclasses=True)
class Battle[F: Fighter](ExchangeBattle[F]):
    """A fight's rules and state. Between calls, a decision is pending or the fight is over.

    It inherits further hooks from `ExchangeBattle`, `Turns` and `BattleBase`.
    """

    def __init__(self, fighters: list[F], turn_order: str, verbs: list[Verb[Any, F]]) -> None:
        super().__init__(fighters, turn_order)
        self.verbs = verbs

    # Hooks

    def basic(self, fighter: F) -> Move[F]:
        """Return the move of the fixed tactic. Like `smart`, it must not roll or change state."""
        raise NotImplementedError

    def smart(self, fighter: F) -> Move[F]:
        return self.basic(fighter)

    def usual(self, fighter: F) -> Move[F]:
        """Return the move whose verb and option apply to a line that has no verb."""
        return self.basic(fighter)

    def has_initiative(self) -> bool:
        """Return whether `rolled` order calls `roll_initiative`. If not, it draws lots."""
        return False

    def roll_initiative(self, fighter: F, modifier: int) -> int:
        """Return the score of `fighter`, with the system's tie-breaks. Higher acts first."""
        raise NotImplementedError

    def turn_continues(self, fighter: F) -> bool:
        """Return whether `fighter`, whose turn has begun, has another move in it."""
        return False

    def volunteer(self) -> Move[F] | None:
        """Return the move of a `stand_ins` fighter whose tactics choose to answer, or None."""
        return None

    def decision_cost(self) -> int:
        """Return the CPU cost of one tactical decision, relative to a duel's, for lab budgets."""
        return 1 + len(self.fighters) // 20

    def is_max_hp_used(self) -> bool:
        """Return whether a rule or tactic reads `max_hp`. If not, rolled HP needs fewer states."""
        return True

    def cells(self) -> list[str]:
        """Return the names of the map's cells, which `move.cell` indexes."""
        return []

    # Playing

    @final
    def begin(self) -> None:
        """Advance from the initial state to the first decision."""
        if self.is_rolled_order and self.has_initiative():
            self.is_initiative_phase = True
            for fighter in self.fighters:
                fighter.has_pending_turn = fighter.leader_index == NO_FIGHTER and not fighter.out
        else:
            self._set_order()
        self.advance_to_decision()

    @final
    def play(self, move: Move[F]) -> None:
        """Perform a legal `move`, and advance to the next decision."""
        self.perform(move)
        self.advance_to_decision()

    @final
    def perform(self, move: Move[F]) -> None:
        verb = move.verb
        if self.by_sides and self.asked != NO_FIGHTER:
            self.select_exchange_for(move)
        if verb.timing == TURN:
            self.active_index = move.actor.index
        if self.has_effects and not self.has_effect_rules:
            effect_rules.perform_with_effects(self, move, self.active_index)
        else:
            verb.perform(self, move)

    @final
    def select_exchange_for(self, move: Move[F]) -> None:
        """Resume the exchange that `move` answers; or, if it starts a turn, suspend the current one."""
        if move.verb.timing == TURN and self.can_overlap_exchanges():
            self.select_exchange(NO_EXCHANGE)
        elif move.verb.timing == ANSWER and self.suspended.items:
            indexes = self.find_exchange_indexes(move.actor, move.attacker_index)
            for index in indexes:
                self.select_exchange(index)
                if len(indexes) == 1 or move.verb.refusal(self, move) is None:
                    return
            if indexes:
                self.select_exchange(indexes[0])

    @final
    def advance_to_decision(self) -> None:
        if self.can_lull:
            self._advance_through_waves()
        else:
            self._advance_through_turns()
        if self.over and self.recording:
            self.tell(FightOver(tuple([fighter for fighter in self.fighters if not fighter.out])))

    @final
    def _advance_through_waves(self) -> None:
        """Advance to a decision. If no enemy stands, admit the next reserves, or else stop in a lull."""
        while True:
            if self.asked == NO_FIGHTER and self.is_decided():
                self.over = True
            self._advance_through_turns()
            if not (self.over and self._is_opponent_awaited()):
                return
            self.close_open_turns()
            self.over = False
            if self.wave < self.last_wave:
                self._admit_next_wave()
            elif not self.is_initiative_phase:
                for fighter in self.fighters:
                    if not fighter.out:
                        self.prepare_lull_move(fighter)
                return
            elif self._find_pending_index() == NO_FIGHTER:
                self._set_order()
            else:
                return

    @final
    def _advance_through_turns(self) -> None:
        self._advance_to_pending_fighter()
        while self.has_effects and self._skip_turns():
            self._advance_to_pending_fighter()

    @final
    def _skip_turns(self) -> bool:
        """Close the playable turns that an effect or `away` skips. Return whether there were any."""
        if self.over or self.is_initiative_phase:
            return False
        has_skipped = False
        for fighter in self.fighters:
            if fighter.has_pending_turn and self._can_take_turn(fighter) and effect_rules.emit_skip(self, fighter):
                self.close_turn(fighter)
                has_skipped = True
        return has_skipped

    @final
    def _can_take_turn(self, fighter: F) -> bool:
        if self.asked != NO_FIGHTER:
            return self.is_free_to_act(fighter)
        return self.active_index == NO_FIGHTER or self.active_index == fighter.index

    @final
    def _advance_to_pending_fighter(self) -> None:
        while not self.over:
            if self.by_sides and self.suspended.items:
                self._resume_oldest_exchange()
                if self.over:
                    return
            if self.asked != NO_FIGHTER:
                return
            if self.active_index != NO_FIGHTER:
                fighter = self.get_fighter(self.active_index)
                if not fighter.out and self.turn_continues(fighter):
                    return
                self.close_turn(fighter)
            elif not (self.is_initiative_phase or self.by_sides):
                if self._get_fighter_at(self.order_index).has_pending_turn or self._start_next_turn():
                    return
            elif self._find_pending_index() != NO_FIGHTER:
                return
            elif self.is_initiative_phase:
                self._set_order()
            else:
                self._advance_order(self._find_phase_end())
                self._open_phase()

    @final
    def _resume_oldest_exchange(self) -> None:
        """Drop the exchanges of fighters who went out. Resume the oldest, unless a turn must finish first."""
        if self.has_stale_exchange():
            self.reconcile_exchanges()
        while self.suspended.items and not self.over and (self.active_index == NO_FIGHTER or self.asked != NO_FIGHTER):
            self.select_exchange(0)
            self.reconcile_current_exchange()
            if self.asked != NO_FIGHTER:
                return

    @final
    def get_deciding_fighter(self) -> F:
        """Return the fighter for whom tactics decide next. The fight must not be over."""
        if self.asked != NO_FIGHTER:
            return self.get_fighter(self.asked)
        if self.active_index != NO_FIGHTER:
            return self.get_fighter(self.active_index)
        if self.is_lull():
            return (self.get_pending_fighters() or self.fighters)[0]
        if self.is_initiative_phase or self.by_sides:
            return self.get_fighter(self._find_pending_index())
        return self._get_fighter_at(self.order_index)

    @final
    def get_pending_fighters(self) -> list[F]:
        """Return every fighter who may decide now, in file order."""
        if self.over:
            return []
        if self.asked != NO_FIGHTER:
            pending = self.list_answering_fighters() + self.list_free_fighters()
            return [fighter for fighter in self.fighters if fighter in pending]
        if self.is_lull():
            return [fighter for fighter in self.fighters if not (fighter.out or fighter.away)]
        if self.active_index != NO_FIGHTER:
            return [self.fighters[self.active_index]]
        return [fighter for fighter in self.fighters if fighter.has_pending_turn]

    @final
    def choose_move(self, fighter: F) -> Move[F]:
        """Return the move that the tactics of the pending `fighter` choose."""
        return self._choose_among_exchanges(fighter, fighter.smart)

    @final
    def choose_basic_move(self, fighter: F) -> Move[F]:
        """Like `choose_move`, but always by the `basic` tactic."""
        return self._choose_among_exchanges(fighter, False)

    @final
    def get_usual_move(self, fighter: F) -> Move[F]:
        """Return `usual` for the next decision of the pending `fighter`."""
        if self.asked == NO_FIGHTER and self.is_lull():
            return Move(PASS, fighter)
        with self.view_exchange(self.find_exchange_index(fighter)):
            return self.usual(fighter)

    @final
    def _choose_among_exchanges(self, fighter: F, is_smart: bool) -> Move[F]:
        if not self.can_overlap_exchanges():
            return self._apply_tactics(fighter, is_smart)
        # Tactics may perform moves and restore the state, which `view_exchange` does not allow.
        previous_index = self.suspended.current_index
        self.select_exchange(self.find_exchange_index(fighter))
        move = self.bind_to_exchange(self._apply_tactics(fighter, is_smart))
        self.select_exchange(previous_index)
        return move

    @final
    def _apply_tactics(self, fighter: F, is_smart: bool) -> Move[F]:
        if self.is_initiative_phase:
            return Move(INITIATIVE, fighter)
        if (self.can_lull or self.has_effects) and self.is_forced_to_pass(fighter):
            return Move(PASS, fighter)
        return self.smart(fighter) if is_smart else self.basic(fighter)

    @final
    def is_forced_to_pass(self, fighter: F) -> bool:
        """Return whether tactics must pass for `fighter`. A system's tactics assume that they have a target."""
        if self.asked != NO_FIGHTER:
            return False
        return self.is_lull() or (self.has_effects and effect_rules.is_forced_to_pass(self, fighter))

    @final
    def bind_to_exchange(self, move: Move[F]) -> Move[F]:
        """Make `move` name the current exchange, if it is an answer and several are open."""
        if move.verb.timing == ANSWER and self.suspended.items:
            move.attacker_index = self.active_index
        return move

    @final
    def choose_next_move(self) -> Move[F]:
        """Return the next move when tactics play every fighter."""
        fighter = self.get_deciding_fighter()
        if self.asked == NO_FIGHTER:
            return self._apply_tactics(fighter, fighter.smart)
        move = self.volunteer()
        return self.bind_to_exchange(self._apply_tactics(fighter, fighter.smart) if move is None else move)


class Initiative(Verb[Battle[Any], Any]):
    def perform(self, battle: Battle[Any], move: Move[Any]) -> None:
        fighter: Fighter = move.actor
        score = battle.roll_initiative(fighter, move.modifier)
        battle.scores[fighter.index] = max(MIN_SCORE, min(score, MAX_SCORE))
        fighter.has_pending_turn = False


@mypyc_attr(allow_interpreted_subclasses=True)
class Pass(Verb[Any, Any]):
    def __init__(self) -> None:
        super().__init__("pass", "End the turn.")

    def perform(self, battle: Any, move: Move[Any]) -> None:
        typed_battle: Battle[Any] = battle
        if typed_battle.recording:
            typed_battle.tell(Passed(move.actor))
        if not typed_battle.is_lull():
            typed_battle.close_turn(move.actor)


class Yield(Verb[Battle[Any], Any]):
    def perform(self, battle: Battle[Any], move: Move[Any]) -> None:
        battle.put_out(move.actor, "yields")


INITIATIVE: Final = Initiative("initiative", "Roll for a place in the order.", (), OPENING, True)
PASS: Final = Pass()
YIELD: Final = Yield("yield", "Give up, and leave the fight with HP as it is.")
