"""The events of a 3S fight, in addition to the engine's. Cells are identified by name."""

from statplay.engine.events import Event, Term
from statplay.engine.fighter import Fighter


class Moved(Event, stored_name="Moved"):
    """`gait` is move, sprint, step or jump."""

    fighter: Fighter
    gait: str
    start: str
    end: str
    cells: int


class Attacked(Event, stored_name="Attacked"):
    attacker: Fighter
    target: Fighter
    weapon: str


class RadiusAttacked(Event, stored_name="RadiusAttacked"):
    attacker: Fighter
    weapon: str
    target_count: int


class Charged(Event, stored_name="Charged"):
    attacker: Fighter
    target: Fighter
    weapon: str
    end: str
    cells: int
    exhausted: int


class SpellCast(Event, stored_name="SpellCast"):
    """`aim` names a fighter or a cell, if any. `left` is MP; `caught` is the target count."""

    caster: Fighter
    spell: str
    element: str
    aim: str
    cost: int
    left: int
    caught: int
    # Empty unless an explosion bursts before it reaches `aim`.
    burst_cell: str


class Hit(Event, stored_name="Hit"):
    """T16: `terms` are the modifiers that each step applies to `base`."""

    attacker: Fighter
    target: Fighter
    base: int
    terms: tuple[Term, ...]
    damage: int


class Restored(Event, stored_name="Restored"):
    """T17: healing by a spell."""

    caster: Fighter
    target: Fighter
    base: int
    terms: tuple[Term, ...]
    amount: int


class Tended(Event, stored_name="Tended"):
    """T11: healing by the heal skill."""

    healer: Fighter
    target: Fighter
    amount: int


class Pushed(Event, stored_name="Pushed"):
    fighter: Fighter
    end: str
    cells: int
    into_pit: bool


class Prepared(Event, stored_name="Prepared"):
    fighter: Fighter
    guard: bool


class Spent(Event, stored_name="Spent"):
    fighter: Fighter


class Guarded(Event, stored_name="Guarded"):
    fighter: Fighter
    prepared: bool


class Unlocked(Event, stored_name="Unlocked"):
    fighter: Fighter
    door: str
    cell: str


class Rested(Event, stored_name="Rested"):
    """A turn was skipped because exhaustion left no action."""

    fighter: Fighter


class Placed(Event, stored_name="Placed"):
    """An added or revived fighter entered the map."""

    fighter: Fighter
    cell: str
