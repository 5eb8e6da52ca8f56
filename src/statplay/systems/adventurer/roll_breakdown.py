"""Split a roll's total into named terms. Called only while `recording` is true."""

from statplay.engine.events import Term, Thrown
from statplay.systems.adventurer.events import RollBreakdown
from statplay.systems.adventurer.fighter import DPS, ROLES, TRAITS, Adventurer


def build_breakdown(
    fighter: Adventurer,
    thrown: Thrown,
    trait: int,
    bonus: int,
    total: int,
    effect_terms: list[Term],
    role_bonus: int = 0,
) -> RollBreakdown:
    """`bonus` is the sheet's part of `total`, `role_bonus` included; the remainder is the GM's."""
    points = fighter.traits[trait] if bonus else 0
    terms = (
        Term(points, TRAITS[trait]),
        Term(bonus - points - role_bonus, fighter.ability_name),
        Term(role_bonus, ROLES[DPS]),
        Term(total - thrown.value - bonus - sum(term.amount for term in effect_terms), "situation"),
        *effect_terms,
    )
    return RollBreakdown(fighter, thrown, tuple(term for term in terms if term.amount), total)
