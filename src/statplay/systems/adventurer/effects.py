"""Healing, and the lasting effects of A14."""

from typing import Any, Final

from statplay.engine.battle import Battle
from statplay.engine.moves import Verb
from statplay.systems.adventurer import events
from statplay.systems.adventurer.fighter import (
    BURN,
    FREEZE,
    FREEZE_IMMUNE,
    HEALER,
    PARTY_COUNTER_HEAL,
    PARTY_HEAL,
    ROLES,
    Adventurer,
    Ruleset,
)


class EffectsBattle(Battle[Adventurer]):
    def __init__(self, fighters: list[Adventurer], order: str, verbs: list[Verb[Any, Any]], ruleset: Ruleset) -> None:
        super().__init__(fighters, order, verbs)
        self.ruleset: Final = ruleset
        self.has_effect_rules = True

    # Healing

    def cast_heal(self, healer: Adventurer, target: Adventurer) -> None:
        if healer.ability == PARTY_HEAL:
            self._heal_side(healer)
        else:
            self._heal_one(healer, target, self.ruleset.heal, "")

    def _heal_on_defense(self, defender: Adventurer, countered: bool) -> None:
        amount = defender.get_defense_healing(countered)
        if amount and defender.ability == PARTY_COUNTER_HEAL:
            self._heal_side(defender)
        elif amount and defender.hp < defender.max_hp:
            self._heal_one(defender, defender, amount, defender.ability_name)

    def _heal_one(self, healer: Adventurer, target: Adventurer, amount: int, cause: str) -> None:
        if self.recording:
            self.tell(events.Healed(healer, target, amount, cause))
        self.heal(target, amount)

    def _heal_side(self, healer: Adventurer) -> None:
        if self.recording:
            self.tell(events.Healed(healer, None, healer.amount, healer.ability_name))
        for ally in self.get_allies(healer):
            if not ally.out and ally.hp < ally.max_hp:
                self.heal(ally, healer.amount)

    # Effects

    def _afflict(self, attacker: Adventurer, defender: Adventurer) -> None:
        if defender.out or self.over or defender.is_immune_to(attacker.ability):
            return
        turns = self.ruleset.get_effect_turns(attacker.ability)
        if attacker.ability == FREEZE:
            effect, defender.frozen = "frozen", turns
        elif attacker.ability == BURN:
            effect, defender.burning = "burning", turns
        else:
            effect, defender.poisoned = "poisoned", turns
        if self.recording:
            self.tell(events.Afflicted(defender, effect, turns, attacker.ability_name))

    def _apply_effect_damage(self, fighter: Adventurer, effect: str, damage: int) -> None:
        if self.recording:
            self.tell(events.Suffered(fighter, effect, damage))
        self.hurt(fighter, damage)

    def _tick_effect(self, fighter: Adventurer, effect: str, turns: int) -> int:
        if self.recording and turns == 1:
            self.tell(events.Recovered(fighter, effect))
        return turns - 1

    def _start_freeze_immunity(self, fighter: Adventurer) -> None:
        turns = self.ruleset.freeze_immunity_turns
        fighter.freeze_immunity = turns
        if self.recording and turns:
            self.tell(events.Afflicted(fighter, FREEZE_IMMUNE, turns, "house rule"))

    # Engine hooks

    def start_turn(self, fighter: Adventurer) -> bool:
        if fighter.role == HEALER and fighter.hp < fighter.max_hp and self.ruleset.healer_regains:
            self._heal_one(fighter, fighter, self.ruleset.healer_regains, ROLES[HEALER])
        if self.recording and fighter.frozen:
            self.tell(events.Skipped(fighter))
        return not fighter.frozen

    def end_turn(self, fighter: Adventurer) -> None:
        fighter.reroll_used = False
        if fighter.frozen:
            fighter.frozen = self._tick_effect(fighter, "frozen", fighter.frozen)
            if not fighter.frozen:
                self._start_freeze_immunity(fighter)
        elif fighter.freeze_immunity:
            fighter.freeze_immunity = self._tick_effect(fighter, FREEZE_IMMUNE, fighter.freeze_immunity)
        if fighter.burning:
            fighter.burning = self._tick_effect(fighter, "burning", fighter.burning)
        if fighter.poisoned:
            fighter.poisoned = self._tick_effect(fighter, "poisoned", fighter.poisoned)

    def fell(self, fighter: Adventurer) -> None:
        fighter.hidden = fighter.reroll_used = False
        fighter.frozen = fighter.freeze_immunity = fighter.burning = fighter.poisoned = 0
