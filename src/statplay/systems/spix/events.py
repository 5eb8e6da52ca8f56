"""Spix's events."""

from statplay.engine.events import Event, Term, Thrown
from statplay.engine.fighter import Fighter


class Struck(Event, stored_name="Struck"):
    """One attack roll. `damage` is None for a miss, and `extra` is the damage from the margin."""

    attacker: Fighter
    target: Fighter
    verb: str
    weapon: str
    thrown: Thrown
    terms: tuple[Term, ...]
    total: int
    defense: int
    base: int
    extra: int
    damage: int | None
    # The effects that `defense` includes.
    defense_terms: tuple[Term, ...]


class Wasted(Event, stored_name="Wasted"):
    """A second attack roll whose target was put out by the first."""

    attacker: Fighter
    weapon: str
    thrown: Thrown


class Wounded(Event, stored_name="Wounded"):
    """The severity of a hit (S18)."""

    fighter: Fighter
    damage: int
    injured: bool
    may_scar: bool


class ShieldDamaged(Event, stored_name="ShieldDamaged"):
    fighter: Fighter
    left: int


class Afflicted(Event, stored_name="Afflicted"):
    fighter: Fighter
    effect: str
    turns: int


class Suffered(Event, stored_name="Suffered"):
    fighter: Fighter
    effect: str
    damage: int


class Recovered(Event, stored_name="Recovered"):
    fighter: Fighter
    effect: str


class HealChecked(Event, stored_name="HealChecked"):
    healer: Fighter
    targets: tuple[Fighter, ...]
    thrown: Thrown
    terms: tuple[Term, ...]
    total: int
    above: int
    rate: int
    in_melee: bool
    amount: int


class HealShared(Event, stored_name="HealShared"):
    """One link of a chain heal, or half of a heal over time with `later` HP still pending."""

    healer: Fighter
    target: Fighter
    amount: int
    later: int
