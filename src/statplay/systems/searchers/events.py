"""The events of a Searchers fight, in addition to the engine's."""

from statplay.engine.events import Event, Term, Thrown
from statplay.engine.fighter import Fighter


class Attacked(Event, stored_name="Attacked"):
    """A roll to hit. `terms` are added to the target's AC, or under target20 to the roll."""

    attacker: Fighter
    target: Fighter
    weapon: str
    thrown: Thrown
    ac: int
    terms: tuple[Term, ...]
    hit: bool


class Damaged(Event, stored_name="Damaged"):
    """A hit's damage dice. `modifier` is on each die if there is a `degree`, else on their sum."""

    attacker: Fighter
    target: Fighter
    degree: str
    thrown: Thrown
    modifier: Term
    damage: int


class Checked(Event, stored_name="Checked"):
    """A check succeeds if the roll is at most the sum of `terms`."""

    fighter: Fighter
    check: str
    thrown: Thrown
    terms: tuple[Term, ...]
    success: bool
