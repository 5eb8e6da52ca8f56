"""Models of the dice-pool system's switches and of the rows in tables.toml."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from statplay.kit.formatting import quote_value
from statplay.kit.model import HitPoints, Model, Name, whole
from statplay.kit.sheet import Tables
from statplay.systems.pool.fighter import MAX_RATING

# Hollow stars are padding, as in ★★★☆☆, and a variation selector may follow an emoji star.
_STARS = re.compile(r"[*＊★⭐☆\ufe0f\s]+")
_FULL_STAR = re.compile("[*＊★⭐]")


def _parse_stars(value: Any) -> Any:
    if not isinstance(value, str) or re.fullmatch(r"\s*[-+]?\d+\s*", value):
        return value
    if not _STARS.fullmatch(value.strip()):
        expected = 'a whole number or stars, as 3 or "***"'
        raise ValueError(f"must be {expected}, not {quote_value(value)}")
    return len(_FULL_STAR.findall(value))


Rating = Annotated[int, *whole(0, MAX_RATING), BeforeValidator(_parse_stars)]
Rank = Annotated[int, *whole(1, MAX_RATING), BeforeValidator(_parse_stars)]


class Switches(Model):
    to_the_death: bool = Field(False, description="WP runs down to 0, and not to 1 (P6).")
    success_on: Annotated[int, *whole(2, 6)] = Field(
        4, description="The lowest face that is a success. The forum's die is not described [D]."
    )
    spell_attribute: Literal["intelligence", "agility"] = Field(
        "intelligence", description="What a spell rolls. The text names `agility` too [R]."
    )
    armor_stops_spells: bool = Field(
        False, description="Armor resists spells too. The text can be read either way [R]."
    )


class Numbers(Model):
    damage_per_star: Annotated[int, *whole(1, 1000)]
    least_damage: Annotated[int, *whole(0, 1000)]
    min_attribute: Rating = Field(alias="least_attribute")
    max_attribute: Rating = Field(alias="most_attribute")
    max_rating: Rating = Field(alias="most_rating")
    die_sides: Annotated[int, *whole(2, 100)]


class Ratings(Model):
    power: Rating = Field(0, description="Adds to damage.")
    speed: Rating = Field(0, description="Adds dice to the attack.")


class PoolTables(Tables):
    numbers: Numbers = Field(
        description="The constants in the rules. `most_rating` caps a character's armor and ward,"
        " and the power and speed of its weapons and spells."
    )
    ranks: dict[Name, HitPoints] = Field(description="WP by rank, from the forum's level rules.")
    unarmed: Ratings = Field(description="Bare hands, which every fighter has.")
