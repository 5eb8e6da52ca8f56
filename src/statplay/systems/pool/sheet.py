"""The dice-pool system's sheet model, and its validation."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from statplay.kit.formatting import format_list, quote_value
from statplay.kit.model import HitPoints, Name, declare_aliases, whole
from statplay.kit.name_matching import normalize_name_keeping_accents
from statplay.kit.setup import Setup
from statplay.kit.sheet import Layout, Sheet
from statplay.systems.pool.fighter import ATTRIBUTES
from statplay.systems.pool.tables import PoolTables, Rank, Rating, Ratings, Switches

DEFAULT_RATING = 3
DEFAULT_TURNS = 3
MAX_TURNS = 1000
MAX_ACTION_COUNT = 50


class Weapon(Ratings):
    name: Name


class Spell(Weapon):
    kind: Literal["attack", "shield", "buff"] = "attack"
    attribute: Literal["power", "agility", "toughness", "intelligence", "willpower"] | None = Field(
        None, description="What a buff raises."
    )
    turns: Annotated[int, *whole(1, MAX_TURNS)] = Field(DEFAULT_TURNS, description="How long a shield or buff lasts.")

    @model_validator(mode="after")
    def _validate_kind(self) -> Self:
        if self.kind == "buff" and not self.attribute:
            raise ValueError(f"a buff needs an attribute: {format_list(ATTRIBUTES, 'or')}")
        if self.kind != "buff" and self.attribute:
            raise ValueError('only a spell with kind = "buff" has an attribute')
        if self.kind != "attack" and self.speed:
            raise ValueError(f"a {self.kind} rolls nothing, so it has no speed")
        if self.kind == "attack" and self.turns != DEFAULT_TURNS:
            raise ValueError('only a spell with kind = "shield" or "buff" lasts for turns')
        return self


class PoolSheet(Sheet):
    layout = Layout(
        hints={
            "hp": "Replaces the rank's WP.",
            "start_hp": "To begin hurt.",
            "weapons": "Holder weapons included.",
            "spells": "Attacks, shields and buffs.",
        }
    )

    hp: HitPoints | None = Field(
        None, description="Replaces the rank's WP. Also `wp`.", json_schema_extra=declare_aliases("wp")
    )
    start_hp: HitPoints | None = Field(
        None, description="To begin hurt. Also `start_wp`.", json_schema_extra=declare_aliases("start_wp")
    )
    rank: Rank = Field(1, description="Sets WP.")
    power: Rating = Field(DEFAULT_RATING, description="Adds to all damage.")
    agility: Rating = Field(DEFAULT_RATING, description="Dice for weapons, and for every defense.")
    toughness: Rating = Field(DEFAULT_RATING, description="Resists weapons.")
    intelligence: Rating = Field(DEFAULT_RATING, description="Dice for spells.")
    willpower: Rating = Field(DEFAULT_RATING, description="Resists spells.")
    armor: Rating = Field(0, description="Resists weapons.", json_schema_extra=declare_aliases("armour"))
    ward: Rating = Field(0, description="A magical shield that is always up [R].")
    weapons: Annotated[tuple[Weapon, ...], Field(max_length=MAX_ACTION_COUNT)] = Field(
        (), description="A list of `{ name, power, speed }`, holder weapons included."
    )
    spells: Annotated[tuple[Spell, ...], Field(max_length=MAX_ACTION_COUNT)] = Field(
        (),
        description='A list of `{ name, power, speed }`, `{ name, kind = "shield", power, turns }`'
        ' or `{ name, kind = "buff", attribute, power, turns }`. `turns` defaults to 3.',
    )


type PoolSetup = Setup[PoolSheet, Switches, PoolTables]


def validate_tables(setup: PoolSetup) -> Iterator[str]:
    numbers, success_on = setup.tables.numbers, setup.rules.success_on
    if success_on > numbers.die_sides:
        yield f"success_on is {success_on}, which a d{numbers.die_sides} never shows"
    for rank in setup.tables.ranks:
        if not rank.isdecimal():
            yield f"tables.ranks: a rank is a number, not {quote_value(rank)}"


def validate_sheet(setup: PoolSetup, sheet: PoolSheet) -> Iterator[str]:
    if str(sheet.rank) not in setup.tables.ranks:
        ranks = format_list(list(setup.tables.ranks), "or")
        yield f"rank must be {ranks}, not {sheet.rank}. Add your own under [tables.ranks]."
    for noun, items in (("weapons", sheet.weapons), ("spells", sheet.spells)):
        keys = [normalize_name_keeping_accents(item.name) for item in items]
        repeated = [item.name for item, key in zip(items, keys, strict=True) if keys.count(key) > 1]
        for name in dict.fromkeys(repeated):
            yield f"{quote_value(name)} names more than one of its {noun}"


def validate_build(setup: PoolSetup, sheet: PoolSheet) -> Iterator[str]:
    numbers = setup.tables.numbers
    minimum, maximum = numbers.min_attribute, numbers.max_attribute
    for attribute in ATTRIBUTES:
        if not minimum <= (value := getattr(sheet, attribute)) <= maximum:
            yield f"{attribute} must be from {minimum} to {maximum}, not {value}, unless npc = true"
    ratings = [("armor", sheet.armor), ("ward", sheet.ward)]
    for item in (*sheet.weapons, *sheet.spells):
        ratings += [(f"{item.name}'s power", item.power), (f"{item.name}'s speed", item.speed)]
    for label, value in ratings:
        if value > numbers.max_rating:
            yield f"{label} must be at most {numbers.max_rating}, not {value}, unless npc = true"
