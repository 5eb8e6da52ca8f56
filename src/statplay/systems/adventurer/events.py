"""Adventurer's events."""

from dataclasses import dataclass, field

from statplay.engine.events import Event, Term, Thrown
from statplay.engine.fighter import Fighter


@dataclass(frozen=True)
class RollBreakdown:
    """One fighter's die and its modifiers."""

    fighter: Fighter
    thrown: Thrown
    terms: tuple[Term, ...]
    total: int


class Attacked(Event, stored_name="Attacked"):
    roll: RollBreakdown
    target: Fighter
    trait: str
    sneak: bool
    by_lot: bool


class Defended(Event, stored_name="Defended"):
    """`trait` is empty for a dungeon NPC. `covered` is the original target of an interception."""

    roll: RollBreakdown
    trait: str
    covered: Fighter | None


class Rerolled(Event, stored_name="Rerolled"):
    roll: RollBreakdown
    ability: str


class RerollDeclined(Event, stored_name="Kept"):
    fighter: Fighter


class Resolved(Event, stored_name="Resolved"):
    """The end of an exchange. `defense` is None if the defender did not roll."""

    attacker: Fighter
    defender: Fighter
    attack: int
    defense: int | None


class Landed(Resolved):
    multiplier: int
    cause: str
    damage: int


class Countered(Resolved):
    """`raised` is the defense value after `ability`, which is empty if none applied."""

    raised: int
    ability: str
    damage: int


class Voided(Event, stored_name="Voided"):
    attacker: Fighter


class Healed(Event, stored_name="Healed"):
    """`target` is None for the entire side. `cause` is an ability, a role or empty."""

    healer: Fighter
    target: Fighter | None
    amount: int
    cause: str


class StealthRolled(Event, stored_name="StealthRolled"):
    actor_roll: RollBreakdown = field(metadata={"stored_name": "own"})
    opponent_roll: RollBreakdown = field(metadata={"stored_name": "theirs"})
    staying: bool
    won: bool


class PerkChecked(Event, stored_name="PerkChecked"):
    roll: RollBreakdown
    perk: str
    needed: int
    succeeded: bool


class Afflicted(Event, stored_name="Afflicted"):
    fighter: Fighter
    effect: str
    turns: int
    ability: str


class Suffered(Event, stored_name="Suffered"):
    fighter: Fighter
    effect: str
    damage: int


class Skipped(Event, stored_name="Skipped"):
    fighter: Fighter


class Recovered(Event, stored_name="Recovered"):
    fighter: Fighter
    effect: str
