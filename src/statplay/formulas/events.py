"""Events of custom systems."""

from dataclasses import dataclass

from statplay.engine.events import Event, Term
from statplay.engine.fighter import Fighter


@dataclass(frozen=True)
class RollReport:
    """`breakdown` shows the faces and variables, and `dice` only the faces. `sources` own the variables."""

    purpose: str
    breakdown: str
    dice: str
    terms: tuple[Term, ...]
    total: int
    sources: tuple[Fighter, ...]


class ActionUsed(Event, stored_name="ActionUsed"):
    actor: Fighter
    targets: tuple[Fighter, ...]
    action: str
    parameters: tuple[Term, ...]
    roll: RollReport | None


class DefenseRolled(Event, stored_name="DefenseRolled"):
    """`target` differs from `defender` if an ally covers it."""

    defender: Fighter
    target: Fighter
    attacker: Fighter
    action: str
    roll: RollReport


class OutcomeSelected(Event, stored_name="OutcomeSelected"):
    """`row` is the 1-based number of the row that applies, or 0 for none."""

    actor: Fighter
    target: Fighter
    row: int
    label: str
    rolls: tuple[RollReport, ...]
    is_empty: bool
    is_one_of_several: bool


class DamageDealt(Event, stored_name="DamageDealt"):
    """With `reveals_hp`, the amount was computed from a fighter's HP."""

    attacker: Fighter
    target: Fighter
    damage: int
    reveals_hp: bool


class HealingDone(Event, stored_name="HealingDone"):
    healer: Fighter
    target: Fighter
    amount: int
    reveals_hp: bool


class HpPaid(Event, stored_name="HpPaid"):
    """The payer is the `attacker`, so that the recap counts the cost as self-inflicted."""

    attacker: Fighter
    damage: int


class ResourceChanged(Event, stored_name="ResourceChanged"):
    fighter: Fighter
    resource: str
    before: int
    after: int
