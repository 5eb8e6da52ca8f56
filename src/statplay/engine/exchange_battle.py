"""Several open exchanges at once, under `sides` order.

Rules see one exchange, the current one: `active_index`, `asked`, and the battle fields that `keep`
visits only while `asked` is set. The engine saves those to suspend it, and restores them to resume
it. An exchange index counts all open exchanges, oldest first. Between moves, the oldest is current.
"""

from typing import Any, Final, final

from mypy_extensions import i64, mypyc_attr

from statplay.engine.events import ExchangeDropped
from statplay.engine.exchanges import OpenExchange
from statplay.engine.fighter import NO_FIGHTER, Fighter
from statplay.engine.state import DictReader, DictWriter
from statplay.engine.turns import Turns

NO_EXCHANGE: Final = -1
# The stored names in `Turns.keep`, none of which belongs to an exchange's `fields`.
_ENGINE_FIELDS: Final = ("opening", "over", "position", "active", "asked", "order", "wave")


@mypyc_attr(allow_interpreted_subclasses=True)
class ExchangeBattle[F: Fighter](Turns[F]):
    # Hooks

    def list_defenders(self) -> list[F]:
        """Return the fighters who must each answer the current exchange, `asked` first."""
        return [self.get_fighter(self.asked)]

    def stand_ins(self) -> list[F]:
        """Return the other fighters who may answer in place of `asked`."""
        return []

    def void_defense(self, defender: F) -> None:
        """Cancel the current exchange for `defender`. By default, that ends the attacker's turn."""
        self.asked = NO_FIGHTER
        if self.active_index != NO_FIGHTER:
            self.close_turn(self.get_fighter(self.active_index))

    def reconcile(self) -> None:
        """Repair dependent state after a GM's change, or raise `Illegal`. Called per open exchange."""

    # Queries

    @final
    def can_overlap_exchanges(self) -> bool:
        """Return whether an exchange is current that another fighter's turn may suspend."""
        return self.by_sides and self.asked != NO_FIGHTER and self.active_index != NO_FIGHTER

    @final
    def list_exchanges(self) -> list[OpenExchange]:
        """Return the open exchanges, oldest first. The current one has no `fields`."""
        exchanges = list(self.suspended.items)
        if self.asked != NO_FIGHTER:
            exchanges.insert(self.suspended.current_index, self._describe_exchange({}))
        return exchanges

    @final
    def list_answering_fighters(self) -> list[F]:
        """Return the defenders and stand-ins of all open exchanges, in file order."""
        indexes: set[int] = set()
        for exchange in self.list_exchanges():
            indexes.update(exchange.defender_indexes + exchange.stand_in_indexes)
        return [fighter for fighter in self.fighters if fighter.index in indexes]

    @final
    def list_all_defenders(self) -> list[F]:
        """Return the fighters who must answer now, oldest exchange first, once per exchange."""
        if self.over or self.asked == NO_FIGHTER:
            return []
        return [self.fighters[index] for exchange in self.list_exchanges() for index in exchange.defender_indexes]

    @final
    def list_free_fighters(self) -> list[F]:
        return [fighter for fighter in self.fighters if self.is_free_to_act(fighter)]

    @final
    def is_free_to_act(self, fighter: F) -> bool:
        """Return whether `fighter` may take its turn although the current exchange is open."""
        if not (fighter.has_pending_turn and self.can_overlap_exchanges()) or fighter.index == self.active_index:
            return False
        return all(exchange.attacker_index != fighter.index for exchange in self.suspended.items)

    @final
    def find_exchange_indexes(self, fighter: F, attacker_index: i64) -> list[int]:
        """Return the exchanges that `fighter` must answer, and then those that it may answer.

        Unless `attacker_index` is `NO_FIGHTER`, only that attacker's exchange can match.
        """
        as_defender: list[int] = []
        as_stand_in: list[int] = []
        for index, exchange in enumerate(self.list_exchanges()):
            if attacker_index == NO_FIGHTER or attacker_index == exchange.attacker_index:
                if fighter.index in exchange.defender_indexes:
                    as_defender.append(index)
                elif fighter.index in exchange.stand_in_indexes:
                    as_stand_in.append(index)
        return as_defender + as_stand_in

    @final
    def find_exchange_index(self, fighter: F) -> int:
        """Return the exchange of the next decision of the pending `fighter`, or `NO_EXCHANGE`."""
        indexes = self.find_exchange_indexes(fighter, NO_FIGHTER) if self.asked != NO_FIGHTER else []
        return indexes[0] if indexes else NO_EXCHANGE

    @final
    def has_stale_exchange(self) -> bool:
        """Return whether an open exchange may involve a fighter who is out, or whose turn has ended."""
        for exchange in self.list_exchanges():
            if not self.get_fighter(exchange.attacker_index).has_pending_turn:
                return True
            for index in exchange.defender_indexes + exchange.stand_in_indexes:
                if self.get_fighter(index).out:
                    return True
        return False

    # Switching

    @final
    def select_exchange(self, index: i64) -> None:
        """Suspend the current exchange, if any, and resume the one at `index`, if there is one."""
        suspended = self.suspended
        if self.asked != NO_FIGHTER and index == suspended.current_index:
            return
        exchanges = self._take_exchanges()
        if 0 <= index < len(exchanges):
            self._load_exchange(exchanges.pop(index))
            suspended.current_index = index
        else:
            suspended.current_index = len(exchanges)
        suspended.items = exchanges

    @final
    def view_exchange(self, index: int) -> ExchangeView:
        """Return a context in which the exchange at `index` is current, for code that changes nothing."""
        return ExchangeView(self, index)

    @final
    def reconcile_exchanges(self) -> None:
        """Call `reconcile` for each open exchange, and drop those whose attacker or defender is out."""
        if not self.suspended.items:
            self.reconcile_current_exchange()
            return
        exchanges, kept = self._take_exchanges(), list[OpenExchange]()
        unfinished_index = self.active_index
        for exchange in exchanges:
            attacker = self.get_fighter(exchange.attacker_index)
            if attacker.has_pending_turn or attacker.out:
                self._load_exchange(exchange)
                self.reconcile_current_exchange()
                if self.asked == NO_FIGHTER and self.active_index != NO_FIGHTER:
                    self.close_turn(attacker)
                kept += self._take_exchanges()
        self.suspended.items = [item for item in kept if self.get_fighter(item.attacker_index).has_pending_turn]
        self.active_index = unfinished_index
        self.reconcile()

    @final
    def reconcile_current_exchange(self) -> None:
        self.reconcile()
        if self.asked != NO_FIGHTER and self.active_index != NO_FIGHTER:
            attacker = self.get_fighter(self.active_index)
            if attacker.out or self.get_fighter(self.asked).out:
                if self.recording:
                    self.tell(ExchangeDropped(attacker))
                self.close_turn(attacker)

    @final
    def _take_exchanges(self) -> list[OpenExchange]:
        """Remove all open exchanges from the battle, and return them with their fields."""
        exchanges, index = list(self.suspended.items), self.suspended.current_index
        self.suspended.items, self.suspended.current_index = [], 0
        if self.asked != NO_FIGHTER:
            exchanges.insert(index, self._describe_exchange(self._read_exchange_fields()))
            self.active_index = self.asked = NO_FIGHTER
        return exchanges

    @final
    def _describe_exchange(self, fields: dict[str, Any]) -> OpenExchange:
        defender_indexes = [int(fighter.index) for fighter in self.list_defenders()]
        stand_in_indexes = [int(fighter.index) for fighter in self.stand_ins()]
        return OpenExchange(self.active_index, defender_indexes, stand_in_indexes, fields)

    @final
    def _read_exchange_fields(self) -> dict[str, Any]:
        """Return the fields that `keep` visits only while `asked` is set; if none, all the system's."""
        with_exchange, without_exchange, asked = DictWriter(), DictWriter(), self.asked
        self.keep(with_exchange)
        self.asked = NO_FIGHTER
        self.keep(without_exchange)
        self.asked = asked
        fields = {name: value for name, value in with_exchange.fields.items() if name not in _ENGINE_FIELDS}
        return {name: value for name, value in fields.items() if name not in without_exchange.fields} or fields

    @final
    def _load_exchange(self, exchange: OpenExchange) -> None:
        self.active_index, self.asked = exchange.attacker_index, exchange.defender_indexes[0]
        self.keep(DictReader({name: value for name, value in exchange.fields.items() if name not in _ENGINE_FIELDS}))


class ExchangeView:
    """On exit, restores the exchange that was current on entry. It does nothing if there is none."""

    def __init__(self, battle: ExchangeBattle[Any], index: int) -> None:
        self.battle: Final = battle
        self.index: Final = index
        self.is_enabled: Final = battle.can_overlap_exchanges()
        self.previous_index: Final = battle.suspended.current_index
        self.previous_active_index: Final = battle.active_index
        self.previous_asked: Final = battle.asked

    def __enter__(self) -> None:
        if self.is_enabled and self.index == NO_EXCHANGE:
            # Cheaper than suspending, and sufficient while no move is performed.
            self.battle.active_index = self.battle.asked = NO_FIGHTER
        elif self.is_enabled:
            self.battle.select_exchange(self.index)

    def __exit__(self, exception_type: object, exception: object, traceback: object) -> None:
        if self.is_enabled and self.index == NO_EXCHANGE:
            self.battle.active_index, self.battle.asked = self.previous_active_index, self.previous_asked
        elif self.is_enabled:
            self.battle.select_exchange(self.previous_index)
