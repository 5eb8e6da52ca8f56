"""Models of Spix's switches and of the rows in tables.toml."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from statplay.kit.model import HitPoints, Model, Name, whole
from statplay.kit.sheet import Tables

ADVANCED = ("shield_breaking", "scarring", "multifire", "unpredictable_magic", "class_healing", "exhaustion")

Stat = Annotated[int, *whole(0, 5)]
Amount = Annotated[int, *whole(0, 100)]
Healing = Literal["none", "plain", "potent", "steady", "over time", "chain"]
HEALING: tuple[str, ...] = get_args(Healing)


class Switches(Model):
    extended_health: bool = Field(False, description="More HP, and stronger heals (S4, S15).")
    advanced: bool = Field(False, description="Turns on the six below, but for any that is stated beside it.")
    shield_breaking: bool = Field(False, description="Two-handed weapons dent shields (S17).")
    scarring: bool = Field(False, description="Posts say how hard each hit was (S18).")
    multifire: bool = Field(False, description="A bow may loose two weaker arrows (S19).")
    unpredictable_magic: bool = Field(False, description="A spell may trade damage for an effect (S20).")
    class_healing: bool = Field(False, description="Each healing class has its own way (S21).")
    exhaustion: bool = Field(False, description="The badly hurt fight worse (S22).")

    @model_validator(mode="after")
    def _apply_advanced_defaults(self) -> Self:
        if self.advanced:
            # Bypass pydantic, so that these stay out of `model_fields_set`.
            vars(self).update(dict.fromkeys(set(ADVANCED) - self.model_fields_set, True))
        return self


class Numbers(Model):
    base_defense: Amount
    defense_cap: Amount
    damage_cap: Amount
    modifier_cap: Amount
    dual_wield_penalty: Amount
    spell_damage: Amount
    throw_damage: Amount
    bash_base: Amount
    bash_max: Amount
    hp_per_sufferance: Amount
    extended_hp_per_sufferance: Amount
    heal_above: Amount
    potent_heal_above: Amount
    heal_rate: Amount
    extended_heal_rate: Amount
    melee_heal_rate: Amount
    exhaustion_penalty: Amount
    prestige_points: Amount
    companion_cap: Amount


class Age(Model):
    points: Amount
    raises_cap: bool = False


class Health(Model):
    hp: HitPoints
    extended_hp: HitPoints
    exhaustion: Amount


class Class(Health):
    armor: Name = "cloth"
    shield: bool = False
    casts: bool = False
    healing: Healing = "none"
    keeps_companion: bool = False
    companion: bool = False


class Stats(Model):
    might: Stat = 0
    agility: Stat = 0
    sufferance: Stat = 0
    intelligence: Stat = 0


class Weapon(Model):
    kind: Literal["natural", "one-handed", "two-handed", "ranged"]
    base: Amount
    max: Amount | None = None
    spares_shields: bool = False
    multifire: bool = False

    @model_validator(mode="after")
    def _validate_max(self) -> Self:
        if self.kind != "ranged" and (self.max is None or self.max < self.base):
            raise ValueError(f"a melee weapon needs a max of at least its base, {self.base}")
        return self


class Armor(Model):
    defense: Amount
    weight: Amount = 0


class Shield(Model):
    defense: Annotated[int, *whole(1, 100)]


class School(Model):
    effect: Name


class Effect(Model):
    damage: Amount = 0
    roll_penalty: Amount = 0
    defense_penalty: Amount = 0


class Duration(Model):
    margin: Amount
    turns: Annotated[int, *whole(0, 9)]


class Build(Stats):
    """Stats and gear, whether from a sheet or from the large-scale table."""

    weapon: Name | None = None
    offhand: Name | None = None
    ranged: Name | None = None
    armor: Name = "cloth"
    shield: Name | None = None


class SpixTables(Tables):
    numbers: Numbers = Field(description="The constants in the rules.")
    ages: dict[Name, Age] = Field(description="Points to spend (S1, S2).")
    classes: dict[Name, Class] = Field(
        description="Base HP is inferred: a pet's exhaustion HP is a quarter of its 8 HP, so each"
        " class has four times its own, and half as much again when extended. The hunter has"
        " less, for balance. `armor` is the heaviest allowed; gear rights are World of Warcraft's."
    )
    classless: Health = Field(description="An NPC without a class, which is like a pet.")
    specs: dict[Name, dict[Name, Stats]] = Field(description="Each spec's caps (S2).")
    weapons: dict[Name, Weapon] = Field(description="A ranged weapon always deals its base.")
    armor: dict[Name, Armor] = Field(description="A class may wear up to its own armor's weight.")
    shields: dict[Name, Shield] = Field(description="A shield's defense is also its HP (S17).")
    schools: dict[Name, School] = Field(description="The effect of each school of magic (S20).")
    effects: dict[Name, Effect] = Field(description="`damage` comes at the start of each turn.")
    durations: dict[Name, Duration] = Field(description="How long an effect lasts, by margin.")
    large_scale: dict[Name, Build] = Field(
        description="What `basic = true` gives each class: 3 points, or 4 in cloth or leather."
    )
