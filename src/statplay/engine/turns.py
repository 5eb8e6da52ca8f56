"""The turn order, its phases and rounds, and the hooks that they call."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from statplay.engine import effect_rules
from statplay.engine.battle_base import BattleBase
from statplay.engine.events import OrderSet, RoundBegan
from statplay.engine.exchanges import SuspendedExchanges
from statplay.engine.fighter import NO_FIGHTER, Fighter
from statplay.engine.state import State

LISTED: Final = "listed"
ROLLED: Final = "rolled"
SIDES: Final = "sides"

# For `await_sides`: a side that has no fighter in the battle yet.
NEW_SIDE: Final = -2

MIN_SCORE: Final = -100_000
MAX_SCORE: Final = 100_000


@mypyc_attr(allow_interpreted_subclasses=True)
class Turns[F: Fighter](BattleBase[F]):
    """`order` holds every fighter's index.

    A phase starts at `order_index`. It covers one fighter, or with `by_sides` one side's members.
    """

    def __init__(self, fighters: list[F], turn_order: str) -> None:
        super().__init__(fighters)
        self.is_rolled_order = turn_order == ROLLED
        self.by_sides = turn_order == SIDES
        # Not part of the state, so that equal states in different rounds merge.
        self.round = 1

        self._order: Final = vec[i64]([fighter.index for fighter in fighters])
        self.scores = [MIN_SCORE for _ in fighters]
        self.is_initiative_phase = False
        self.order_index: i64 = 0
        # The indexes of the fighter whose turn has begun, and of the one whose answer is pending.
        self.active_index: i64 = NO_FIGHTER
        self.asked: i64 = NO_FIGHTER
        self.suspended: Final = SuspendedExchanges(len(fighters))

        # The last wave that has entered. Fighters of later waves are reserves, and count as out.
        self.wave: i64 = 0
        self.last_wave: i64 = max([fighter.wave for fighter in fighters])
        self._awaited_sides: list[int] = []
        # False for most fights, whose loops then skip every check for a lull.
        self.can_lull = self.side_count == 1 or self.last_wave > 0
        # Set by rules that override `take_extra_turn`.
        self.has_extra_turns = False

    def keep(self, state: State) -> None:
        last_index = len(self._fighter_vec) - 1
        self.is_initiative_phase, self.over = state.visit_flag_pair(
            "opening", self.is_initiative_phase, "over", self.over
        )
        self.order_index = state.number("position", self.order_index, 0, last_index)
        self.active_index = state.number("active", self.active_index, NO_FIGHTER, last_index)
        self.asked = state.number("asked", self.asked, NO_FIGHTER, last_index)
        state.visit_order("order", self._order, last_index)
        if self.is_initiative_phase:
            state.numbers("initiative", self.scores, MIN_SCORE, MAX_SCORE)
        if self.last_wave:
            self.wave = state.number("wave", self.wave, 0, self.last_wave)
        if self.by_sides:
            self.suspended.visit_state(state)

    # Hooks

    def tier(self, fighter: F) -> int:
        """Return the tier of `fighter`. In every turn order, lower tiers act first."""
        return 0

    def start_round(self) -> None:
        """Resolve effects at the start of each round after the first."""

    def start_turn(self, fighter: F) -> bool:
        """Resolve start-of-turn effects. Return False to skip the turn; `end_turn` still runs."""
        return True

    def end_turn(self, fighter: F) -> None:
        """Resolve end-of-turn effects. Also called for a fighter who went out in its own turn."""

    def take_extra_turn(self, fighter: F) -> bool:
        """Return whether `fighter`, whose turn has ended, starts another at once. Needs `has_extra_turns`."""
        return False

    def prepare_lull_move(self, fighter: F) -> None:
        """Enable a move of `fighter` in a lull, where no turn starts or ends. Called repeatedly."""

    # Lulls and waves

    @final
    def await_sides(self, sides: list[int]) -> None:
        """Declare the `sides` of the fighters whom the caller will add later. This is not state."""
        self._awaited_sides = sides
        self.can_lull = self.can_lull or len(sides) > 0

    @final
    def is_lull(self) -> bool:
        """Return whether no enemy stands although the fight is not over. There are no turns then."""
        return self.can_lull and not (self.over or self.is_initiative_phase) and self.is_decided()

    @final
    def _list_reserves(self) -> list[F]:
        return [fighter for fighter in self.fighters if fighter.wave > self.wave]

    @final
    def _is_opponent_awaited(self) -> bool:
        """Return whether a fighter who has not entered yet can change the decided result."""
        awaited_sides = self._awaited_sides + [int(fighter.side) for fighter in self._list_reserves()]
        standing_side = self.get_winning_side()
        player_sides = [int(fighter.side) for fighter in self.fighters if not fighter.npc] or [0]
        if standing_side != NO_FIGHTER and standing_side not in player_sides:
            return any(side in player_sides for side in awaited_sides)
        return any(side != standing_side for side in awaited_sides)

    @final
    def _admit_next_wave(self) -> None:
        self.wave = min([fighter.wave for fighter in self._list_reserves()])
        entering = [fighter for fighter in self.fighters if fighter.wave == self.wave]
        for fighter in entering:
            fighter.out = False
        self.admit(entering)
        self.start_new_round()

    @final
    def close_open_turns(self) -> None:
        """End every turn that has started. An exchange that is open is discarded."""
        if self.is_initiative_phase:
            return
        has_extra_turns, self.has_extra_turns = self.has_extra_turns, False
        for fighter in self.fighters:
            if fighter.has_pending_turn or (fighter.out and fighter.index == self.active_index):
                self.close_turn(fighter)
        self.has_extra_turns = has_extra_turns
        self.active_index = self.asked = NO_FIGHTER
        self.suspended.items, self.suspended.current_index = [], 0
        # The next advance then starts a new round.
        self.order_index = len(self._order) - 1

    @final
    def start_new_round(self) -> None:
        """End the open turns and start the next round. Call `advance_to_decision` afterwards."""
        if not self.is_initiative_phase:
            self.close_open_turns()
            self.over = False
            self._advance_order(len(self._order))
            self._open_first_phase()

    # Advancing

    @final
    def close_turn(self, fighter: F) -> None:
        fighter.has_pending_turn = False
        if self.active_index == fighter.index or self.active_index == NO_FIGHTER:
            self.active_index = NO_FIGHTER
            self.asked = NO_FIGHTER
        self.end_turn(fighter)
        if self.has_effects:
            effect_rules.end_effect_turn(self, fighter)
        if self.has_extra_turns and self.take_extra_turn(fighter) and not (fighter.out or self.over):
            fighter.has_pending_turn = True
            self._open_turn(fighter)

    @final
    def _open_first_phase(self) -> None:
        self.order_index = 0
        if self.can_lull and self.is_decided():
            self.over = True
        else:
            self._open_phase()

    @final
    def _find_pending_index(self) -> i64:
        for fighter in self._fighter_vec:
            if fighter.has_pending_turn:
                return fighter.index
        return NO_FIGHTER

    @final
    def _get_fighter_at(self, index: i64) -> F:
        return self.get_fighter(self._order[index])

    @final
    def _find_phase_end(self) -> i64:
        end = self.order_index + 1
        if self.by_sides:
            side = self._get_fighter_at(self.order_index).side
            while end < len(self._order) and self._get_fighter_at(end).side == side:
                end += 1
        return end

    @final
    def _advance_order(self, order_index: i64) -> None:
        if order_index == len(self._order):
            order_index = 0
            self.round += 1
            if self.recording:
                self.tell(RoundBegan(self.round))
            self.start_round()
        self.order_index = order_index

    @final
    def _start_next_turn(self) -> bool:
        """Fast path for one-fighter phases. Return whether that fighter has a pending decision."""
        self._advance_order(self.order_index + 1)
        fighter = self._get_fighter_at(self.order_index)
        fighter.has_pending_turn = not fighter.out
        if fighter.has_pending_turn and not self.over:
            self._open_turn(fighter)
        return fighter.has_pending_turn and not self.over

    @final
    def _open_phase(self) -> None:
        end = self._find_phase_end()
        for index in range(self.order_index, end):
            fighter = self._get_fighter_at(index)
            fighter.has_pending_turn = not fighter.out
        for index in range(self.order_index, end):
            fighter = self._get_fighter_at(index)
            if fighter.has_pending_turn and not self.over:
                self._open_turn(fighter)

    @final
    def _open_turn(self, fighter: F) -> None:
        may_act = self.start_turn(fighter)
        if self.has_effects:
            effect_rules.start_effect_turn(self, fighter)
        if not may_act and not self.over:
            self.close_turn(fighter)

    # Ordering

    @property
    def order(self) -> list[int]:
        return [int(index) for index in self._order]

    @final
    def _store_order(self, order: list[F]) -> None:
        """Store the `order` of the fighters who have entered. The reserves follow them."""
        for index, fighter in enumerate(order + self._list_reserves() if self.last_wave else order):
            self._order[index] = fighter.index

    @final
    def _list_in_order(self) -> list[F]:
        return [self.get_fighter(index) for index in self._order if self.get_fighter(index).wave <= self.wave]

    @final
    def _set_order(self) -> None:
        order: list[F] = []
        for fighter in self.fighters:
            if fighter.wave <= self.wave and (self.by_sides or fighter.leader_index == NO_FIGHTER):
                order.insert(self._find_insert_index(fighter, order, self.is_rolled_order), fighter)
        for fighter in self.fighters:
            if fighter.wave <= self.wave and not self.by_sides and fighter.leader_index != NO_FIGHTER:
                order.insert(self._find_insert_index(fighter, order, False), fighter)
        self._store_order(order)
        if self.recording and self.is_rolled_order:
            self.tell(OrderSet(tuple(order)))
        self.is_initiative_phase = False
        self._open_first_phase()

    @final
    def _find_insert_index(self, fighter: F, order: list[F], by_score: bool) -> int:
        """Return the index in `order` after the fighter's leader, side, or all who outrank it."""
        if self.by_sides:
            for index in range(len(order), 0, -1):
                if order[index - 1].side == fighter.side:
                    return index
        elif fighter.leader_index != NO_FIGHTER and self.get_fighter(fighter.leader_index) in order:
            index = order.index(self.get_fighter(fighter.leader_index)) + 1
            while index < len(order) and order[index].leader_index == fighter.leader_index:
                index += 1
            return index
        rank = self._compute_rank(fighter, by_score)
        ahead_count = tied = 0
        for other_fighter in order:
            other_rank = self._compute_rank(other_fighter, by_score)
            ahead_count += 1 if other_rank < rank else 0
            tied += 1 if other_rank == rank else 0
        return ahead_count + (self.dice.lot(tied + 1) if tied and by_score else tied)

    @final
    def _compute_rank(self, fighter: F, by_score: bool) -> int:
        tier = self.tier(fighter) * (MAX_SCORE - MIN_SCORE + 1)
        return tier - self.scores[fighter.index] if by_score else tier

    def admit(self, added_fighters: list[F]) -> None:
        """Insert `added_fighters` last, or with their side, without changing whose turn it is."""
        if self.is_initiative_phase:
            for fighter in added_fighters:
                fighter.has_pending_turn = fighter.leader_index == NO_FIGHTER
            return
        current = self._get_fighter_at(self.order_index)
        order = [fighter for fighter in self._list_in_order() if fighter not in added_fighters]
        for fighter in added_fighters:
            order.insert(self._find_insert_index(fighter, order, False), fighter)
        self._store_order(order)
        if not self.over and self._find_pending_index() == NO_FIGHTER:
            # No turn is open, as in a lull, so the next advance starts a new round.
            self.order_index = len(self._order) - 1
            return
        self._restore_phase(current)
        for fighter in added_fighters:
            if self.by_sides and fighter.side == current.side:
                fighter.has_pending_turn = True
                self._open_turn(fighter)

    @final
    def reorder_after_side_change(self, fighter: F) -> None:
        """Move `fighter` to the phase of its new side. It loses any pending turn."""
        if self.is_initiative_phase or not self.by_sides:
            return
        attacker_indexes = [exchange.attacker_index for exchange in self.suspended.items]
        if self.active_index == fighter.index or fighter.index in attacker_indexes:
            self.close_turn(fighter)
        fighter.has_pending_turn = False
        # If no turn is pending in this phase, resume from the end of the previous phase.
        current = self._get_fighter_at(self.order_index)
        if current is fighter:
            current = self._get_fighter_at(self.order_index - 1)
        if self._find_pending_index() != NO_FIGHTER:
            current = self.fighters[self._find_pending_index()]
        order = [other for other in self._list_in_order() if other is not fighter]
        order.insert(self._find_insert_index(fighter, order, False), fighter)
        self._store_order(order)
        self._restore_phase(current)

    @final
    def _restore_phase(self, current: F) -> None:
        """Point `order_index` at the phase of `current`, after a change to the order."""
        index = self.order.index(current.index)
        while self.by_sides and index and self._get_fighter_at(index - 1).side == current.side:
            index -= 1
        self.order_index = index
