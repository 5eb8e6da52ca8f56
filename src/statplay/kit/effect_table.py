"""The rows of `[tables.gm_effects]`, and the built-in ones."""

from typing import Annotated, Any

from pydantic import Field

from statplay import limits
from statplay.engine.effects import Effect
from statplay.kit.model import Model, whole

MAX_DURATION = 100
MAX_DAMAGE_MODIFIER = 10_000
# Per fighter, the maximum sum of magnitudes of the keys that can add dice to a roll.
MAX_SUMS = {"roll_bonus": limits.MAX_MODIFIER, "defense_bonus": limits.MAX_MODIFIER}

Modifier = Annotated[int, *whole(-limits.MAX_MODIFIER, limits.MAX_MODIFIER)]
Duration = Annotated[int, *whole(1, MAX_DURATION)]

BUILT_IN_EFFECTS: dict[str, dict[str, Any]] = {
    "stunned": {"skip_turn": True},
    "poisoned": {"hp_per_turn": -1},
    "regenerating": {"hp_per_turn": 1},
    "blessed": {"roll_bonus": 1},
    "cursed": {"roll_bonus": -1},
    "protected": {"defense_bonus": 2},
    "exposed": {"defense_bonus": -2},
    "enraged": {"damage_bonus": 2},
    "weakened": {"damage_bonus": -2},
    "shielded": {"shield": 5},
}


class EffectRow(Model):
    """The keys of `gm effect`. A subclass may add `stats`, which `Effect` also accepts."""

    roll_bonus: Modifier | None = Field(default=None, description="Added as a situational modifier.")
    defense_bonus: Modifier | None = Field(default=None, description="Helps the bearer against attacks.")
    damage_bonus: Annotated[int, *whole(-MAX_DAMAGE_MODIFIER, MAX_DAMAGE_MODIFIER)] | None = Field(
        default=None, description="Added to the damage of each hit."
    )
    damage_reduction: Annotated[int, *whole(0, MAX_DAMAGE_MODIFIER)] | None = Field(
        default=None, description="Subtracted from all damage taken."
    )
    shield: Annotated[int, *whole(0, limits.MAX_HP)] | None = Field(
        default=None, description="Absorbs this much damage."
    )
    hp_per_turn: Annotated[int, *whole(-limits.MAX_HP, limits.MAX_HP)] | None = Field(
        default=None, description="At the start of the bearer's turn; negative for poison."
    )
    skip_turn: bool = Field(default=False, description="The bearer's turns are skipped.")
    turns: Duration | None = Field(default=None, description="It lasts this many of the bearer's turns.")
    rolls: Duration | None = Field(default=None, description="It lasts this many of the bearer's rolls.")

    def build_effect(self, name: str) -> Effect:
        return Effect(name, **self.model_dump(exclude_none=True))


def build_default_effects() -> dict[str, EffectRow]:
    return {name: EffectRow.model_validate(row) for name, row in BUILT_IN_EFFECTS.items()}
