"""The fields of a 3S sheet, their derived values (T2), and the building rules T1 and T3."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from statplay.kit.formatting import format_count, quote_value
from statplay.kit.model import Model, Name, Text, declare_aliases, row_of, whole
from statplay.kit.name_matching import normalize_name, normalize_name_keeping_accents
from statplay.kit.setup import Setup
from statplay.kit.sheet import Layout, Sheet
from statplay.systems.three_s.tables import Amount, Reach, Switches, ThreeSTables

Skill = Literal["heal", "melee", "ranged", "endurance", "security", "crafting", "occult", "stamina"]
SKILLS: tuple[Skill, ...] = get_args(Skill)
UNEMPLOYED = "unemployed"
MAX_ITEMS = 20
BLAST_TYPES = ("radius", "explosion")


def _parse_cell(value: Any) -> Any:
    if not (isinstance(value, str) and re.fullmatch("[a-z][1-9][0-9]?", normalize_name(value))):
        raise ValueError(f'must be a cell such as "c3", not {quote_value(value)}')
    return normalize_name(value)


def _normalize_prose(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.splitlines())
    text = "\n".join(filter(None, lines))
    if re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", text):
        raise ValueError("must not contain control characters")
    return text


def _to_str(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _wrap_in_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Rank = Annotated[int, *whole(0, 200)]
Prose = Annotated[str, Field(max_length=20_000), BeforeValidator(_to_str), AfterValidator(_normalize_prose)]
ElementName = Annotated[str, *row_of("elements", "element")]
Elements = Annotated[tuple[ElementName, ...], Field(max_length=MAX_ITEMS), BeforeValidator(_wrap_in_list)]


class Weapon(Model):
    name: Name
    damage: Amount = 0
    type: Literal["touch", "linear", "radius"] = "touch"
    range: Reach | None = None
    piercing: bool = False


class Spell(Model):
    name: Name
    element: ElementName
    type: Literal["touch", "linear", "radius", "explosion"] = "touch"
    piercing: bool = False
    upgrades: Rank = 0
    push: Rank = 0


class ThreeSSheet(Sheet):
    layout = Layout(
        seldom=("at", "near", "exp", "bonuses", "weak", "resists", "undead"),
        hints={
            "at": "As `c3`. Left empty, it starts with its side.",
            "near": "If that cell is taken, start on the nearest free floor.",
            "bonuses": "The class's extra ranks, which cost no points.",
            "weapons": "The first is the default.",
            "spells": "Radius and explosion spells take upgrades; the others may pierce or push.",
        },
    )

    at: Annotated[str, BeforeValidator(_parse_cell)] = Field(
        title="Starting cell",
        description="The starting cell, as `c3`. With `count`, a list of cells.",
        json_schema_extra={"cell": True},
    )
    near: bool = Field(False, description="If `at` is taken, start on the nearest free floor, as a group may.")
    level: Annotated[int, *whole(1, 1000)] = Field(
        1, description="Gives HP, MP, points and upgrades.", json_schema_extra=declare_aliases("lvl")
    )
    exp: Annotated[int, *whole(0, 1_000_000)] = Field(0, description="Towards the next level.")
    class_: Text | None = Field(None, alias="class", description="Free text. The `unemployed` have more points (T1).")
    bonuses: dict[Skill, Rank] = Field(
        {}, description="The class's extra ranks, which cost no points, as `{ melee = 1 }`."
    )
    heal: Rank = Field(0, description="What `heal` gives back.")
    melee: Rank = Field(
        0, description="Adds to touch and radius weapons.", json_schema_extra=declare_aliases("melee combat")
    )
    ranged: Rank = Field(0, description="Adds to linear weapons.", json_schema_extra=declare_aliases("ranged combat"))
    endurance: Rank = Field(0, description="What a guard stops.")
    security: Rank = Field(0, description="The hardest lock that it opens.")
    crafting: Rank = Field(0, description="The hardest item that it makes.")
    occult: Rank = Field(0, description="MP and MR.")
    stamina: Rank = Field(0, description="MP at each new level.")
    dr: Amount = Field(0, description="Armor's damage resistance, against weapons.")
    block: Amount = Field(0, description="What a shield adds to a guard.")
    weapons: Annotated[tuple[Weapon, ...], Field(max_length=MAX_ITEMS)] = Field(
        (),
        description="Each has `name` and `damage`, and may have `type` (`touch`, `linear` or,"
        " with `gm_exceptions`, `radius`), `range` and `piercing`. The first is the default.",
    )
    spells: Annotated[tuple[Spell, ...], Field(max_length=MAX_ITEMS)] = Field(
        (),
        description="Each has `name`, `element` and `type` (`touch`, `linear`, `radius` or"
        " `explosion`), and may have `piercing`, `upgrades` and `push`.",
    )
    weak: Elements = Field((), description="Elements that hurt it more.")
    resists: Elements = Field((), description="Elements that hurt it less.")
    undead: bool = Field(False, description="Also for anything of negative energy (T17).")
    sex: Prose = Field("", description="Free text.")
    race: Prose = Field("", description="Free text.")
    description: Prose = Field("", description="Free text.", json_schema_extra=declare_aliases("physical description"))
    personality: Prose = Field("", description="Free text.")
    biography: Prose = Field("", description="Free text.")
    important_person: Prose = Field("", description="Free text.", json_schema_extra=declare_aliases("loved one"))
    notes: Prose = Field("", description="Anything else on a forum sheet, as free text.")
    class_notes: Prose = Field("", description="Class bonuses that are not ranks, as free text.")
    adr: Prose = Field("", title="ADR", description="Free text: the source never says what ADR is.")
    adr_attack: Prose = Field(
        "", title="ADR attack", description="Free text, likewise.", json_schema_extra=declare_aliases("adr attack 1")
    )


type ThreeSSetup = Setup[ThreeSSheet, Switches, ThreeSTables]


def get_skill(sheet: ThreeSSheet, name: Skill) -> int:
    """Return the skill `name` including its class bonus, which counts everywhere but in T1."""
    return int(getattr(sheet, name)) + sheet.bonuses.get(name, 0)


def get_level_hp(tables: ThreeSTables, level: int) -> int:
    return tables.numbers.hp + tables.numbers.hp_per_level * (level - 1)


def get_max_mp(tables: ThreeSTables, sheet: ThreeSSheet) -> int:
    level_mp = get_skill(sheet, "stamina") * (sheet.level - 1)
    return tables.numbers.mp + get_skill(sheet, "occult") + level_mp


def get_magic_resistance(tables: ThreeSTables, sheet: ThreeSSheet) -> int:
    return get_skill(sheet, "occult") // tables.numbers.occult_per_mr


def get_level_up_exp(tables: ThreeSTables, level: int) -> int:
    return level * tables.numbers.exp_per_level


def is_unemployed(sheet: ThreeSSheet) -> bool:
    return normalize_name(sheet.class_ or "") == UNEMPLOYED


def get_point_budget(tables: ThreeSTables, sheet: ThreeSSheet) -> int:
    numbers = tables.numbers
    base_points = numbers.unemployed_points if is_unemployed(sheet) else numbers.points
    return base_points + numbers.points_per_level * (sheet.level - 1)


def count_spent_points(sheet: ThreeSSheet) -> int:
    return sum(getattr(sheet, name) for name in SKILLS)


def count_unspent_points(tables: ThreeSTables, sheet: ThreeSSheet) -> int:
    return get_point_budget(tables, sheet) - count_spent_points(sheet)


def validate_sheet(tables: ThreeSTables, sheet: ThreeSSheet) -> Iterator[str]:
    yield from _validate_unique_names("weapons", [weapon.name for weapon in sheet.weapons])
    yield from _validate_unique_names("spells", [spell.name for spell in sheet.spells])
    for spell in sheet.spells:
        is_blast = spell.type in BLAST_TYPES
        if spell.upgrades and not is_blast:
            yield f"{spell.name}: only radius and explosion spells take upgrades"
        if is_blast and spell.push:
            yield f"{spell.name}: only touch and linear spells push"
        if spell.push and not tables.elements[spell.element].pushes:
            elements = " or ".join(name for name, row in tables.elements.items() if row.pushes)
            yield f"{spell.name}: push needs {elements or 'another element'}, not {spell.element}"


def validate_gm_exceptions(sheet: ThreeSSheet) -> Iterator[str]:
    """Yield a problem for each weapon or spell that requires the `gm_exceptions` switch (T19)."""
    requirement = "needs gm_exceptions = true under [rules]"
    for weapon in sheet.weapons:
        if weapon.type == "radius":
            yield f"{weapon.name}: a radius weapon {requirement}"
    for spell in sheet.spells:
        if spell.piercing and spell.type in BLAST_TYPES:
            yield f"{spell.name}: a piercing {spell.type} spell {requirement}"


def _validate_unique_names(noun: str, names: list[str]) -> Iterator[str]:
    keys = [normalize_name_keeping_accents(name) for name in names]
    for index, name in enumerate(names):
        if keys[index] in keys[:index]:
            yield f"has two {noun} called {quote_value(name)}"


def validate_build(tables: ThreeSTables, sheet: ThreeSSheet) -> Iterator[str]:
    if (spent := count_spent_points(sheet)) > (budget := get_point_budget(tables, sheet)):
        yield f"spends {format_count(spent, 'point')}, but has {budget}"
    if is_unemployed(sheet) and any(sheet.bonuses.values()):
        yield "the unemployed have more points instead of class bonuses"
    upgrades = sum(spell.upgrades for spell in sheet.spells)
    max_upgrades = tables.numbers.upgrades_per_level * (sheet.level - 1)
    if upgrades > max_upgrades:
        upgrade_count = format_count(upgrades, "spell upgrade")
        yield f"has {upgrade_count}, but level {sheet.level} allows {max_upgrades}"
    for spell in sheet.spells:
        if spell.push > tables.numbers.max_push:
            yield f"{spell.name}: push is at most {tables.numbers.max_push}, not {spell.push}"
