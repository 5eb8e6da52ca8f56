"""Models of Adventurer's switches and of the rows in tables.toml."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from statplay.kit.model import HitPoints, Model, Name, whole
from statplay.kit.sheet import Tables
from statplay.systems.adventurer.fighter import MAX_TURNS

Trait = Literal["phy", "arc", "skl"]
Role = Literal["tank", "healer", "dps"]
Amount = Annotated[int, *whole(0, 100)]
Positive = Annotated[int, *whole(1, 100)]
Rating = Annotated[int, *whole(0, 30)]
Turns = Annotated[int, *whole(1, MAX_TURNS)]

Kind = Literal[
    "none",
    "attack bonus",
    "tough hide",
    "pets",
    "reroll",
    "attack reroll",
    "counter bonus",
    "counter multiplier",
    "phalanx",
    "party counter heal",
    "unstoppable",
    "harmony",
    "party heal",
    "hidden strike",
    "freeze",
    "burn",
    "poison",
]
KINDS: tuple[str, ...] = get_args(Kind)
_HEALING_KINDS = {"phalanx", "party counter heal", "unstoppable", "party heal"}
_KINDS_WITHOUT_TRAIT = {"none", "tough hide", "harmony", *_HEALING_KINDS}
_KINDS_WITHOUT_AMOUNT = {"none", "reroll", "attack reroll", "harmony", "freeze", "burn", "poison"}


class Switches(Model):
    dungeon: bool = Field(False, description="A party with roles against NPCs (A15 to A19).")
    effects_need_hit: bool = Field(
        True, description="[R] Off, an effect needs only the value and no hit, as the text reads (A14)."
    )
    freeze_immunity_turns: Annotated[int, *whole(0, MAX_TURNS)] = Field(
        0, description="[D] Turns after a freeze in which a fighter cannot be frozen again (A14)."
    )
    npc_blocks: bool = Field(False, description="[R] Dungeon NPCs defend from round 2 on (A18).")
    npc_hp_scale: Annotated[int, *whole(1, 1_000_000_000)] = Field(
        1000, description="In-game health per HP; the text offers 100 for low-level zones (A17)."
    )
    max_pets: Rating = Field(3, description="[D] The text sets no limit on pets (A10).")


class Numbers(Model):
    starting_points: Amount
    max_points: Amount = Field(alias="most_points")
    trait_cap: Rating
    points_for_a_win: Amount
    points_for_a_loss: Amount
    die: Annotated[int, *whole(2, 100)]
    heal: Positive
    sneak_multiplier: Positive
    reroll_below: Amount
    effect_above: Amount
    freeze_turns: Turns
    burn_turns: Turns
    burn_damage: Positive
    poison_turns: Turns
    poison_damage: Positive
    max_tanks: Amount = Field(alias="most_tanks")
    max_healers: Amount = Field(alias="most_healers")
    dps_bonus: Amount
    healer_regains: Amount
    npc_hp_cap: HitPoints
    npc_die: Annotated[int, *whole(2, 100)]
    npc_blocks_from_round: Positive
    rejoin_percent: Positive
    rest_hp: Amount
    rest_hours: Annotated[int, *whole(1, 10_000)]


class Armor(Model):
    hp: HitPoints


class Class(Model):
    armor: Name


class Spec(Model):
    ability: Name
    kind: Kind
    trait: Trait | None = None
    amount: Positive | None = None
    role: Role = "dps"
    natural_trait: Trait | None = None

    @model_validator(mode="after")
    def _validate_kind(self) -> Self:
        if self.trait is None and self.kind not in _KINDS_WITHOUT_TRAIT:
            raise ValueError(f"an ability of the kind {self.kind} needs a trait: phy, arc or skl")
        if self.amount is None and self.kind not in _KINDS_WITHOUT_AMOUNT:
            raise ValueError(f"an ability of the kind {self.kind} needs an amount")
        return self


class Perk(Model):
    trait: Trait


class AdventurerTables(Tables):
    numbers: Numbers = Field(description="The constants in the rules.")
    armor: dict[Name, Armor] = Field(description="HP by armor (A1). The author's table is lost.")
    classes: dict[Name, Class] = Field(description="Each class's armor is World of Warcraft's.")
    specs: dict[Name, dict[Name, Spec]] = Field(
        description="Each spec's ability (A10 to A14) and default role. `amount` is what the"
        " ability adds, heals or multiplies by. `natural_trait` changes no rule: it is where"
        " `statplay balance` puts the points of a spec whose ability names no trait."
    )
    perks: dict[Name, Perk] = Field(description="The trait of each perk (A22).")
