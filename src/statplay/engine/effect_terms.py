"""The terms that effects add to a roll's breakdown."""

from statplay.engine.events import Term
from statplay.engine.fighter import Fighter


def list_effect_terms(fighter: Fighter, key: str, sign: int = 1, include_spent: bool = True) -> list[Term]:
    """Return one term for each active effect of `fighter` that has `key`, multiplied by `sign`."""
    return [
        Term(sign * slot.effect.get_amount(key), slot.effect.name)
        for slot in fighter.list_active_slots()
        if slot.effect.get_amount(key) and (include_spent or not slot.is_spent())
    ]


def list_roll_terms(fighter: Fighter) -> list[Term]:
    """Return the terms of `fighter.effect_roll_bonus`."""
    return list_effect_terms(fighter, "roll_bonus", 1, False)
