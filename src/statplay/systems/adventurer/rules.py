"""Exchanges, stealth and perks: rules A3 to A16, A18, A19 and A22."""

from typing import Any, Final

from mypy_extensions import i64

from statplay import limits
from statplay.engine.effect_rules import count_roll, expire_spent_effects
from statplay.engine.effect_terms import list_effect_terms, list_roll_terms
from statplay.engine.fighter import NO_FIGHTER
from statplay.engine.moves import NO_ARGUMENT, Move, Verb
from statplay.engine.state import State
from statplay.systems.adventurer import events
from statplay.systems.adventurer.effects import EffectsBattle
from statplay.systems.adventurer.fighter import (
    DPS,
    HARMONY,
    HIDDEN_STRIKE,
    SKL,
    TANK,
    TRAITS,
    Adventurer,
    Ruleset,
    apply_multiplier,
)
from statplay.systems.adventurer.roll_breakdown import build_breakdown

# The decision that is pending from the fighter `asked`.
REROLLING_ATTACK: Final = 0
DEFENDING: Final = 1
REROLLING_DEFENSE: Final = 2
EXCHANGE_STEPS: Final = ["rerolling attack", "defending", "rerolling defense"]


class AdventurerBattle(EffectsBattle):
    def __init__(self, fighters: list[Adventurer], order: str, verbs: list[Verb[Any, Any]], ruleset: Ruleset) -> None:
        super().__init__(fighters, order, verbs, ruleset)
        self.tanks = [fighter for fighter in fighters if fighter.role == TANK]
        self.max_modifier: i64 = limits.MAX_MODIFIER
        bonuses = [max(*fighter.attack_bonuses, *fighter.defense_bonuses) for fighter in fighters]
        max_face = max(ruleset.die.sides, ruleset.npc_die.sides)
        self.max_value: i64 = max_face + max(bonuses) + self.max_modifier
        self.rounds_until_blocks = ruleset.npc_blocks_from_round - 1

        # The current exchange. `keep` includes only the fields that its pending step has set, so
        # that stale values never make equal states differ.
        self.step: i64 = DEFENDING
        self.target: i64 = 0
        self.attack_trait: i64 = 0
        self.attack_value: i64 = 0
        self.sneak = False
        self.defense_trait: i64 = 0
        self.defense_value: i64 = 0
        # The GM's modifier on the roll that may be rerolled.
        self.gm_modifier: i64 = 0

    def keep(self, state: State) -> None:
        super().keep(state)
        if self.ruleset.npc_blocks:
            rounds, max_rounds = self.rounds_until_blocks, self.ruleset.npc_blocks_from_round
            self.rounds_until_blocks = state.number("rounds_until_blocks", rounds, 0, max_rounds)
        if self.asked == NO_FIGHTER:
            return
        low, high = -self.max_modifier, self.max_value
        self.step = state.choice("stage", self.step, EXCHANGE_STEPS)
        self.target = state.number("target", self.target, 0, len(self.fighters) - 1)
        self.attack_trait = state.choice("attack_trait", self.attack_trait, TRAITS)
        self.attack_value = state.number("attack_value", self.attack_value, low, high)
        self.sneak = state.flag("sneak", self.sneak)
        if self.step != DEFENDING:
            self.gm_modifier = state.number("situation", self.gm_modifier, low, self.max_modifier)
        if self.step == REROLLING_DEFENSE:
            self.defense_trait = state.choice("defense_trait", self.defense_trait, TRAITS)
            self.defense_value = state.number("defense_value", self.defense_value, low, high)

    # The exchange

    def roll_attack(self, move: Move[Adventurer]) -> None:
        attacker = move.actor
        target = move.target if move.has_target else self._draw_target(attacker)
        self.target = target.index
        self.attack_trait = attacker.default_trait if move.option == NO_ARGUMENT else move.option
        self.gm_modifier = move.modifier
        self.sneak = attacker.hidden and not attacker.sneak_used
        if attacker.hidden:
            attacker.hidden, attacker.sneak_used = False, True
        if self.has_effects:
            self._count_exchange_roll(attacker)
        self._roll_attack_value(attacker, "attack")
        if self.recording:
            roll, trait = self._describe_attack(attacker), TRAITS[self.attack_trait]
            self.tell(events.Attacked(roll, target, trait, self.sneak, not move.has_target))
        if attacker.burning:
            self._apply_effect_damage(attacker, "burning", self.ruleset.burn_damage)
        if attacker.poisoned and not attacker.out:
            self._apply_effect_damage(attacker, "poisoned", self.ruleset.poison_damage)
        if attacker.out:
            if self.recording:
                self.tell(events.Voided(attacker))
        elif self._can_reroll(attacker, self.attack_trait, self.attack_value, True):
            self.asked, self.step = attacker.index, REROLLING_ATTACK
        else:
            self._request_defense()

    def roll_defense(self, move: Move[Adventurer]) -> None:
        defender, covered = move.actor, self.get_fighter(self.target)
        self.target = defender.index
        self.defense_trait = defender.default_trait if move.option == NO_ARGUMENT else move.option
        self.gm_modifier = move.modifier
        if self.has_effects:
            self._count_exchange_roll(defender)
        self._roll_defense_value(defender, "defense")
        if self.recording:
            trait = "" if defender.is_monster else TRAITS[self.defense_trait]
            roll = self._describe_defense(defender)
            self.tell(events.Defended(roll, trait, None if covered is defender else covered))
        if self._can_reroll(defender, self.defense_trait, self.defense_value, False):
            self.asked, self.step = defender.index, REROLLING_DEFENSE
        else:
            self._resolve_exchange(True)

    def _count_exchange_roll(self, fighter: Adventurer) -> None:
        """Count a roll whose effects must last for its reroll and its damage."""
        expire_spent_effects(self, fighter)
        count_roll(self, fighter, True)

    def _clamp_value(self, value: i64) -> i64:
        """Limit `value` to its bounds in `keep`, which effects plus a GM's modifier can exceed."""
        return max(-self.max_modifier, min(value, self.max_value))

    def _can_reroll(self, fighter: Adventurer, trait: i64, value: i64, attacking: bool) -> bool:
        return value < self.ruleset.reroll_below and fighter.can_reroll(trait, attacking)

    def resolve_reroll(self, fighter: Adventurer, rerolls: bool) -> None:
        attacking = self.step == REROLLING_ATTACK
        if rerolls:
            fighter.reroll_used = True
            if attacking:
                self._roll_attack_value(fighter, "reroll")
            else:
                self._roll_defense_value(fighter, "reroll")
        if self.recording and rerolls:
            roll = self._describe_attack(fighter) if attacking else self._describe_defense(fighter)
            self.tell(events.Rerolled(roll, fighter.ability_name))
        elif self.recording:
            self.tell(events.RerollDeclined(fighter))
        if attacking:
            self._request_defense()
        else:
            self._resolve_exchange(True)

    def can_defend(self, defender: Adventurer) -> bool:
        """Return whether `defender` rolls a defense, which a dungeon NPC may not (A18)."""
        # RULING: the text keeps NPCs from blocking in round 1, and gives them no defense after it.
        return not defender.is_monster or (
            self.ruleset.npc_blocks and not self.rounds_until_blocks and not defender.frozen
        )

    def count_visible_enemies(self, attacker: Adventurer) -> int:
        count = 0
        for enemy in self.get_enemies(attacker):
            if enemy.is_targetable() and not enemy.hidden:
                count += 1
        return count

    def _draw_target(self, attacker: Adventurer) -> Adventurer:
        count = self.count_visible_enemies(attacker)
        lot = self.dice.lot(count) if count > 1 else 0
        for enemy in self.get_enemies(attacker):
            if enemy.is_targetable() and not enemy.hidden:
                if lot == 0:
                    return enemy
                lot -= 1
        raise ValueError(f"attacker {attacker.name!r} has no visible enemy")

    def _roll_attack_value(self, attacker: Adventurer, purpose: str) -> None:
        face = self.roll(self.ruleset.get_die(attacker), attacker, purpose)
        self.attack_value = face + attacker.attack_bonuses[self.attack_trait] + self.gm_modifier
        if self.has_effects:
            self.attack_value = self._clamp_value(self.attack_value + attacker.get_exchange_roll_bonus())

    def _roll_defense_value(self, defender: Adventurer, purpose: str) -> None:
        face = self.roll(self.ruleset.get_die(defender), defender, purpose)
        bonus = defender.get_defense_bonus(self.defense_trait)
        self.defense_value = face + bonus + self.gm_modifier
        if self.has_effects:
            effect_bonus = defender.get_exchange_roll_bonus() + defender.effect_defense_bonus
            self.defense_value = self._clamp_value(self.defense_value + effect_bonus)

    def _request_defense(self) -> None:
        if self.can_defend(self.get_fighter(self.target)):
            self.asked, self.step = self.target, DEFENDING
        else:
            # A fighter who rolls no defense still has its `defense_bonus` as a defense value.
            self.defense_value = self.get_fighter(self.target).effect_defense_bonus
            self._resolve_exchange(self.defense_value != 0)

    def _resolve_exchange(self, defended: bool) -> None:
        attacker, defender = self.get_fighter(self.active_index), self.get_fighter(self.target)
        attack, defense, trait = self.attack_value, self.defense_value, self.attack_trait
        self.asked = NO_FIGHTER
        if attack > defense:
            self._resolve_hit(attacker, defender, defended)
        elif attack < defense and defender.is_counter(trait, self.defense_trait):
            self._resolve_counter(attacker, defender)
        else:
            if self.recording:
                rolled_defense = defense if defended else None
                self.tell(events.Resolved(attacker, defender, attack, rolled_defense))
            if attack < defense:
                self._heal_on_defense(defender, False)
        if self.ruleset.can_afflict(attacker, trait, attack, attack > defense):
            self._afflict(attacker, defender)
        if self.has_effects:
            expire_spent_effects(self, attacker)
            expire_spent_effects(self, defender)

    def _resolve_hit(self, attacker: Adventurer, defender: Adventurer, defended: bool) -> None:
        attack, trait = self.attack_value, self.attack_trait
        multiplier = self.ruleset.get_sneak_multiplier(attacker, trait) if self.sneak else 1
        damage = apply_multiplier(attack, multiplier) - self.defense_value
        if self.recording:
            by_ability = attacker.has_ability(HIDDEN_STRIKE, trait)
            cause = attacker.ability_name if by_ability else "sneak attack"
            defense = self.defense_value if defended else None
            self.tell(events.Landed(attacker, defender, attack, defense, multiplier, cause, damage))
        self.apply_hit(attacker, defender, damage)

    def _resolve_counter(self, attacker: Adventurer, defender: Adventurer) -> None:
        attack, defense = self.attack_value, self.defense_value
        raised = defender.get_counter_value(self.attack_trait, defense)
        damage = raised - attack
        if self.recording:
            harmony = defender.ability == HARMONY and self.defense_trait != self.attack_trait
            cause = defender.ability_name if harmony or raised != defense else ""
            self.tell(events.Countered(attacker, defender, attack, defense, raised, cause, damage))
        self.apply_hit(defender, attacker, damage)
        self._heal_on_defense(defender, True)

    # Stealth and perks

    def roll_stealth(self, move: Move[Adventurer]) -> None:
        """Resolve the opposed SKL rolls of a `hide` or `stay` move (A8, A9)."""
        fighter, opponent, staying = move.actor, move.target, move.actor.hidden
        total = self._roll_trait(fighter, SKL, "stealth") + move.modifier
        roll = self._describe_trait(fighter, SKL, total) if self.recording else None
        opposing_total = self._roll_trait(opponent, SKL, "stealth")
        fighter.hidden = total > opposing_total
        if staying and not fighter.hidden:
            fighter.sneak_used = True
        if roll is not None:
            opposing_roll = self._describe_trait(opponent, SKL, opposing_total)
            self.tell(events.StealthRolled(roll, opposing_roll, staying, fighter.hidden))
        if self.has_effects:
            count_roll(self, fighter)
            count_roll(self, opponent)

    def check_perk(self, move: Move[Adventurer]) -> None:
        """Roll the perk `move.option` against the difficulty `move.number` (A22)."""
        fighter, perk = move.actor, self.ruleset.perks[move.option]
        trait = self.ruleset.perk_traits[move.option]
        total = self._roll_trait(fighter, trait, perk) + move.modifier
        if self.recording:
            roll = self._describe_trait(fighter, trait, total)
            self.tell(events.PerkChecked(roll, perk, move.number, total >= move.number))
        if self.has_effects:
            count_roll(self, fighter)

    def _roll_trait(self, fighter: Adventurer, trait: int, purpose: str) -> i64:
        return self.roll(self.ruleset.die, fighter, purpose) + fighter.traits[trait] + fighter.effect_roll_bonus

    # Breakdowns of the last roll

    def _describe_trait(self, fighter: Adventurer, trait: int, total: int) -> events.RollBreakdown:
        return build_breakdown(fighter, self.dice.last, trait, fighter.traits[trait], total, list_roll_terms(fighter))

    def _describe_attack(self, attacker: Adventurer) -> events.RollBreakdown:
        trait, total = self.attack_trait, self.attack_value
        bonus = attacker.attack_bonuses[trait]
        role_bonus = self.ruleset.dps_bonus if attacker.role == DPS else 0
        effect_terms = list_effect_terms(attacker, "roll_bonus")
        return build_breakdown(attacker, self.dice.last, trait, bonus, total, effect_terms, role_bonus)

    def _describe_defense(self, defender: Adventurer) -> events.RollBreakdown:
        trait, bonus = self.defense_trait, defender.get_defense_bonus(self.defense_trait)
        effect_terms = list_effect_terms(defender, "roll_bonus") + list_effect_terms(defender, "defense_bonus")
        return build_breakdown(defender, self.dice.last, trait, bonus, self.defense_value, effect_terms)

    # Engine hooks

    def tier(self, fighter: Adventurer) -> int:
        return 1 if fighter.is_monster else 0

    def start_round(self) -> None:
        if self.ruleset.npc_blocks and self.rounds_until_blocks:
            self.rounds_until_blocks -= 1

    def can_intercept(self, tank: Adventurer) -> bool:
        """Return whether `tank` may intercept (A16). Valid only while a defense is pending."""
        target = self.get_fighter(self.target)
        return tank is not target and tank.side == target.side and tank.is_targetable() and not tank.hidden

    def stand_ins(self) -> list[Adventurer]:
        if self.step != DEFENDING:
            return []
        return [tank for tank in self.tanks if self.can_intercept(tank)]

    def reconcile(self) -> None:
        if self.asked != NO_FIGHTER:
            attacker, target = self.get_fighter(self.active_index), self.get_fighter(self.target)
            if attacker.out or target.out or attacker.side == target.side:
                if self.recording:
                    self.tell(events.Voided(attacker))
                self.close_turn(attacker)
            elif self.step == DEFENDING:
                self._request_defense()
        for fighter in self.fighters:
            if fighter.has_pending_turn and fighter.frozen and fighter.index != self.active_index:
                if self.recording:
                    self.tell(events.Skipped(fighter))
                self.close_turn(fighter)
