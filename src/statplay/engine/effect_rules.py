"""Applies, counts and expires effects. Call the per-turn and per-roll functions only `if battle.has_effects`."""

from typing import Any

from mypy_extensions import i64

from statplay.engine.battle_base import BattleBase
from statplay.engine.effects import Effect, EffectSlot, get_or_add_slot
from statplay.engine.events import AwayChanged, EffectApplied, EffectTicked, TurnSkipped
from statplay.engine.fighter import NO_FIGHTER, Fighter
from statplay.engine.moves import Move

# Applying and removing


def declare_effect(battle: BattleBase[Any], fighter: Fighter, effect: Effect) -> EffectSlot:
    """Add an inactive slot that rules may pass to `activate_effect`. Call it while constructing `battle`."""
    slot = EffectSlot(effect, True)
    fighter.effect_slots.append(slot)
    battle.has_effects = True
    return slot


def activate_effect(battle: BattleBase[Any], fighter: Fighter, slot: EffectSlot) -> None:
    """Start or restart `slot` of `fighter`, replacing any effect of the same name."""
    if fighter.out:
        return
    for other_slot in fighter.effect_slots:
        if other_slot.effect.name == slot.effect.name:
            other_slot.is_active = False
    slot.activate()
    fighter.sum_effects()
    if battle.recording:
        battle.tell(EffectApplied(fighter, slot.effect.name, slot.effect.to_dict()))


def add_effect(battle: BattleBase[Any], fighter: Fighter, effect: Effect) -> None:
    """Apply any `effect`. This changes the state's layout, so it invalidates saved and packed states."""
    battle.prune_effects()
    activate_effect(battle, fighter, get_or_add_slot(fighter.effect_slots, effect))
    battle.prune_effects()


def set_away(battle: BattleBase[Any], fighter: Fighter, is_away: bool) -> None:
    fighter.away = is_away
    if battle.recording:
        battle.tell(AwayChanged(fighter, is_away))
    battle.prune_effects()


# Rolls


def count_roll(battle: BattleBase[Any], fighter: Fighter, defer_expiry: bool = False, key: str = "") -> None:
    """Count one roll against the `rolls` of each effect of `fighter`, or only of those that have `key`.

    With `defer_expiry`, a spent effect keeps all but its `roll_bonus` until `expire_spent_effects`.
    """
    for slot in fighter.effect_slots:
        if slot.is_active and slot.rolls_left and (not key or slot.effect.get_amount(key)):
            slot.rolls_left -= 1
            if not slot.rolls_left and defer_expiry:
                fighter.sum_effects()
            elif not slot.rolls_left:
                battle.expire_effect(fighter, slot)


def expire_spent_effects(battle: BattleBase[Any], fighter: Fighter) -> None:
    for slot in fighter.effect_slots:
        if slot.is_active and slot.is_spent():
            battle.expire_effect(fighter, slot)


def perform_with_effects(battle: BattleBase[Any], move: Move[Any], attacker_index: i64) -> None:
    """Perform `move` for a system whose rules ignore effects. `attacker_index` is the active fighter's."""
    actor: Fighter = move.actor
    if actor.effect_roll_bonus and move.verb.takes_modifier:
        move = move.copy()
        move.modifier += actor.effect_roll_bonus
    for fighter in battle.fighters:
        fighter.has_effect_roll = False
    battle.effect_attacker_index = attacker_index
    try:
        move.verb.perform(battle, move)
    finally:
        battle.effect_attacker_index = NO_FIGHTER
    for fighter in battle.fighters:
        if fighter.has_effect_roll or (fighter is actor and move.verb.takes_modifier):
            count_roll(battle, fighter)


# Turns


def start_effect_turn(battle: BattleBase[Any], fighter: Fighter) -> None:
    """Mark the effects that cover the turn that `fighter` begins, and apply their `hp_per_turn`."""
    for slot in fighter.effect_slots:
        if slot.is_active and not battle.over:
            effect = slot.effect
            slot.covers_turn = effect.turns > 0 or effect.skip_turn
            if effect.hp_per_turn < 0 or (effect.hp_per_turn > 0 and fighter.hp < fighter.max_hp):
                if battle.recording:
                    battle.tell(EffectTicked(fighter, effect.name, effect.hp_per_turn))
                if effect.hp_per_turn > 0:
                    battle.heal(fighter, effect.hp_per_turn)
                else:
                    battle.subtract_hp(fighter, -effect.hp_per_turn)


def end_effect_turn(battle: BattleBase[Any], fighter: Fighter) -> None:
    """Count the turn that `fighter` ends against the `turns` of each effect that covered it."""
    for slot in fighter.effect_slots:
        if slot.is_active and slot.covers_turn:
            slot.covers_turn = False
            if slot.turns_left:
                slot.turns_left -= 1
                if not slot.turns_left:
                    battle.expire_effect(fighter, slot)
    expire_spent_effects(battle, fighter)


def get_skip_cause(fighter: Fighter) -> str:
    """Return "away", or the name of the effect that skips the current turn of `fighter`, or ""."""
    if fighter.away:
        return "away"
    for slot in fighter.effect_slots:
        if slot.is_active and slot.covers_turn and slot.effect.skip_turn:
            return slot.effect.name
    return ""


def emit_skip(battle: BattleBase[Any], fighter: Fighter) -> bool:
    """Return whether the pending turn of `fighter` must be closed unplayed, and if so emit `TurnSkipped`.

    If no fighter will ever act again, the turn stays pending, since skipping would not terminate.
    """
    cause = get_skip_cause(fighter)
    if not cause or not _can_anyone_act(battle):
        return False
    if battle.recording:
        battle.tell(TurnSkipped(fighter, cause))
    return True


def _can_anyone_act(battle: BattleBase[Any]) -> bool:
    return any(not (fighter.out or fighter.away or _is_skipped_until_cleared(fighter)) for fighter in battle.fighters)


def _is_skipped_until_cleared(fighter: Fighter) -> bool:
    return any(slot.is_active and slot.effect.skip_turn and not slot.effect.turns for slot in fighter.effect_slots)


def is_forced_to_pass(battle: BattleBase[Any], fighter: Fighter) -> bool:
    """Return whether tactics must pass the turn: it is skipped, or every standing enemy of `fighter` is away."""
    if get_skip_cause(fighter):
        return True
    has_away_enemy = False
    for enemy in battle.get_enemies(fighter):
        if not enemy.out:
            if not enemy.away:
                return False
            has_away_enemy = True
    return has_away_enemy
