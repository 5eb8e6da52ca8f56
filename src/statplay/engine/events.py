"""The events that all systems share."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, dataclass_transform

from statplay.engine.fighter import Fighter

__all__ = ["Event", "InitiativeRolled", "Term", "Thrown"]


@dataclass(frozen=True)
class Thrown:
    """The result of a roll. `faces` is empty if a player reported only the value."""

    faces: tuple[int, ...]
    value: int


@dataclass(frozen=True)
class Term:
    """One modifier and its cause."""

    amount: int
    cause: str


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class Event:
    """The base of every event. A subclass only lists its fields, and is made a dataclass.

    Records hold `stored_name`, by default the class name. A field is stored under its own name,
    or under the `stored_name` in its metadata. Neither may change after a release.
    """

    stored_name: ClassVar[str]

    def __init_subclass__(cls, stored_name: str = "") -> None:
        cls.stored_name = stored_name or cls.__name__
        # Every command defines dozens of these classes, and each generated method slows start-up.
        dataclass(cls, eq=False, repr=False)


class InitiativeRolled(Event, stored_name="InitiativeRolled"):
    fighter: Fighter
    thrown: Thrown
    terms: tuple[Term, ...]
    total: int


class OrderSet(Event, stored_name="OrderSet"):
    fighters: tuple[Fighter, ...]


class RoundBegan(Event, stored_name="RoundBegan"):
    number: int


class Passed(Event, stored_name="Passed"):
    fighter: Fighter


class HealthChanged(Event, stored_name="HealthChanged"):
    fighter: Fighter
    before: int
    after: int


class WentOut(Event, stored_name="WentOut"):
    """`reason` is a phrase such as "yields", or empty for a fighter who was beaten."""

    fighter: Fighter
    reason: str = field(metadata={"stored_name": "how"})


class FightOver(Event, stored_name="FightOver"):
    standing: tuple[Fighter, ...]


class EffectApplied(Event, stored_name="EffectApplied"):
    """`definition` is the output of `Effect.to_dict`."""

    fighter: Fighter
    effect: str
    definition: dict[str, Any]


class EffectTicked(Event, stored_name="EffectTicked"):
    """`amount` is the effect's `hp_per_turn`. A `HealthChanged` follows."""

    fighter: Fighter
    effect: str
    amount: int


class EffectExpired(Event, stored_name="EffectExpired"):
    fighter: Fighter
    effect: str


class DamageAdjusted(Event, stored_name="DamageAdjusted"):
    """Effects changed the damage to `fighter` from `before` to `after`. `attacker` is None unless it was a hit."""

    fighter: Fighter
    attacker: Fighter | None
    before: int
    terms: tuple[Term, ...]
    after: int


class TurnSkipped(Event, stored_name="TurnSkipped"):
    """`cause` is "away", or the name of an effect."""

    fighter: Fighter
    cause: str


class AwayChanged(Event, stored_name="AwayChanged"):
    fighter: Fighter
    away: bool


class ExchangeDropped(Event, stored_name="ExchangeDropped"):
    attacker: Fighter
