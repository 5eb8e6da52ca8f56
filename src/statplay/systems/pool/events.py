"""Events of the dice-pool system."""

from statplay.engine.events import Event, Term, Thrown
from statplay.engine.fighter import Fighter


class Attacked(Event, stored_name="Attacked"):
    """Both pools, and the terms of their sizes and of the damage. `damage` is None for a miss."""

    attacker: Fighter
    target: Fighter
    action: str
    magical: bool
    attack_dice: tuple[Term, ...]
    attack: Thrown
    defense_dice: tuple[Term, ...]
    defense: Thrown
    stars: tuple[Term, ...]
    damage: int | None


class Enchanted(Event, stored_name="Enchanted"):
    """A shield or buff is applied. `replaced` is the power of the previous one, or 0."""

    caster: Fighter
    bearer: Fighter
    spell: str
    raises: str
    power: int
    turns: int
    replaced: int


class Faded(Event, stored_name="Faded"):
    bearer: Fighter
    raised: str
