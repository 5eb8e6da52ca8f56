"""Formats an effect's definition and counters."""

from collections.abc import Mapping
from typing import Any

from statplay.engine.effects import EffectSlot
from statplay.kit.formatting import format_count

_AMOUNT_FORMATS = {
    "roll_bonus": "{:+} to rolls",
    "defense_bonus": "{:+} defense",
    "damage_bonus": "{:+} damage",
    "damage_reduction": "{} less damage taken",
    "shield": "shield {}",
    "hp_per_turn": "{:+} HP a turn",
}


def format_definition(definition: Mapping[str, Any]) -> str:
    """Format the output of `Effect.to_dict` as `blessed (+1 to rolls; 2 turns)`."""
    modifiers = [text.format(definition[key]) for key, text in _AMOUNT_FORMATS.items() if definition.get(key)]
    modifiers += [f"{bonus:+} {stat}" for stat, bonus in definition.get("stats", {}).items()]
    if definition.get("skip_turn"):
        modifiers.append("skips turns")
    durations = [format_count(definition[f"{unit}s"], unit) for unit in ("turn", "roll") if definition.get(f"{unit}s")]
    details = "; ".join(filter(None, [", ".join(modifiers), " or ".join(durations)]))
    return f"{definition['name']} ({details})" if details else str(definition["name"])


def format_slot(slot: EffectSlot) -> str:
    """Format an active effect with its remaining turns, rolls and shield."""
    counters = {"turns": slot.turns_left, "rolls": slot.rolls_left, "shield": slot.shield_left}
    return format_definition(slot.effect.to_dict() | counters)
