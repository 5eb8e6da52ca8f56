"""Adventurer's sheet model, and the validation of sheets and parties."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from statplay.kit.formatting import format_count, format_list, quote_value
from statplay.kit.model import Name, TableReference, declare_aliases, row_of, whole
from statplay.kit.name_matching import find_choice, find_row, suggest_choice
from statplay.kit.setup import Setup
from statplay.kit.sheet import Layout, Sheet
from statplay.systems.adventurer.fighter import TRAITS
from statplay.systems.adventurer.tables import AdventurerTables, Amount, Rating, Role, Spec, Switches, Trait


class AdventurerSheet(Sheet):
    layout = Layout(seldom=("pets", "hidden", "role"), npc_only=("game_hp", "group", "trait"))

    class_: Annotated[str, *row_of("classes", "class")] | None = Field(
        None, alias="class", description="Its armor sets HP. An NPC may state `hp` instead."
    )
    spec: Name | None = Field(
        None,
        description="One of the class's; it gives the ability.",
        json_schema_extra=TableReference("specs", "class").to_schema() | declare_aliases("subclass"),
    )
    phy: Rating = Field(
        0, description="Physical: body, weapons and armor.", json_schema_extra=declare_aliases("physical")
    )
    arc: Rating = Field(0, description="Arcane: magic.", json_schema_extra=declare_aliases("arcane"))
    skl: Rating = Field(
        0, description="Skill: missiles, traps and dodging.", json_schema_extra=declare_aliases("skill")
    )
    points: Amount | None = Field(None, description="Trait points earned. Left out, those of a new character.")
    pets: Rating = Field(0, description="Pets on the field. Only a pets ability counts them.")
    hidden: bool = Field(False, description="Opens the fight from stealth.")
    role: Role | None = Field(None, description="Counts in a dungeon. Left out, the spec's.")
    game_hp: Annotated[int, *whole(1, 10**12)] | None = Field(None, description="A dungeon NPC's in-game health.")
    group: Annotated[int, *whole(1, 1000)] = Field(1, description="How many make up a dungeon NPC's horde.")
    trait: Trait = Field("phy", description="[R] The kind of a dungeon NPC's attacks.")


type AdventurerSetup = Setup[AdventurerSheet, Switches, AdventurerTables]


def get_specs(setup: AdventurerSetup, sheet: AdventurerSheet) -> dict[str, Spec]:
    return find_row(sheet.class_, setup.tables.specs) or {}


def find_spec(setup: AdventurerSetup, sheet: AdventurerSheet) -> Spec | None:
    return find_row(sheet.spec, get_specs(setup, sheet))


def find_role(setup: AdventurerSetup, sheet: AdventurerSheet) -> Role | None:
    """Return the role of `sheet`, or None for an NPC or outside a dungeon (A16)."""
    if sheet.npc or not setup.rules.dungeon:
        return None
    spec = find_spec(setup, sheet)
    return sheet.role or (spec.role if spec else "dps")


def get_point_budget(setup: AdventurerSetup, sheet: AdventurerSheet) -> int:
    return setup.tables.numbers.starting_points if sheet.points is None else sheet.points


def count_spent_points(sheet: AdventurerSheet) -> int:
    return sheet.phy + sheet.arc + sheet.skl


def validate_tables(setup: AdventurerSetup) -> Iterator[str]:
    """Report references to table rows that do not exist."""
    tables = setup.tables
    for name, row in tables.classes.items():
        if not find_choice(row.armor, tables.armor):
            hint = suggest_choice(row.armor, tables.armor)
            yield f"tables.classes.{name}: no armor {quote_value(row.armor)}. {hint}"
    for name in tables.specs:
        if not find_choice(name, tables.classes):
            hint = f"{suggest_choice(name, tables.classes)} Add your own under [tables.classes]."
            yield f"tables.specs: no class {quote_value(name)}. {hint}"


def validate_sheet(setup: AdventurerSetup, sheet: AdventurerSheet) -> Iterator[str]:
    specs, cap = get_specs(setup, sheet), setup.tables.numbers.trait_cap
    if sheet.spec and not sheet.class_:
        yield f"the spec {quote_value(sheet.spec)} needs its class"
    elif sheet.spec and not find_choice(sheet.spec, specs):
        hint = suggest_choice(sheet.spec, specs)
        yield f"the {sheet.class_} class has no spec {quote_value(sheet.spec)}. {hint}"
    for trait in TRAITS:
        if getattr(sheet, trait) > cap:
            yield f"{trait} {getattr(sheet, trait)} is above the cap of {cap}"
    if sheet.pets > (max_pets := setup.rules.max_pets):
        yield f"has {format_count(sheet.pets, 'pet')}, but the switch max_pets is {max_pets}"
    if setup.rules.dungeon and sheet.npc:
        yield from _validate_monster(sheet)
    elif sheet.game_hp or sheet.group > 1:
        needs = "dungeon = true under [rules]" if sheet.npc else "npc = true"
        yield f"game_hp and group are for the NPCs of a dungeon, so they need {needs}"
    elif not (sheet.class_ or sheet.hp or sheet.spec):
        yield "needs hp, or a class" if sheet.npc else _format_missing_class(setup)


def _validate_monster(sheet: AdventurerSheet) -> Iterator[str]:
    if not (sheet.hp or sheet.game_hp):
        yield "a dungeon NPC needs game_hp or hp"
    if sheet.role:
        yield "a dungeon NPC has no role"
    if sheet.hidden:
        yield "a dungeon NPC is never hidden"


def _format_missing_class(setup: AdventurerSetup) -> str:
    return f"needs a class, or npc = true. {suggest_choice('', setup.tables.classes)}"


def validate_build(setup: AdventurerSetup, sheet: AdventurerSheet) -> Iterator[str]:
    if not sheet.class_:
        yield _format_missing_class(setup)
    elif not sheet.spec and get_specs(setup, sheet):
        yield f"needs a spec. {suggest_choice('', get_specs(setup, sheet))}"
    earned, max_points = get_point_budget(setup, sheet), setup.tables.numbers.max_points
    if earned > max_points:
        yield f"has {earned} points, but nobody can earn more than {max_points}"
    if count_spent_points(sheet) > earned:
        hint = "; points says how many it has earned" if sheet.points is None else ""
        yield f"spends {format_count(count_spent_points(sheet), 'point')}, but has {earned}{hint}"


def validate_party(setup: AdventurerSetup) -> Iterator[str]:
    """Yield errors in the sides and role counts of a dungeon fight (A15)."""
    if not setup.rules.dungeon:
        return
    party = list(dict.fromkeys(setup.get_side(sheet) for sheet in setup.sheets if not sheet.npc))
    npc_sides = list(dict.fromkeys(setup.get_side(sheet) for sheet in setup.sheets if sheet.npc))
    for group, sides in (("players", party), ("NPCs", npc_sides)):
        if len(sides) > 1:
            side_list = format_list(sides, max_count=3)
            yield f"a dungeon's {group} need one side, not {side_list}; state it for each"
    if shared := [side for side in party if side in npc_sides]:
        yield f"a dungeon's players and NPCs are opposed, but {shared[0]} holds both"
    numbers = setup.tables.numbers
    for role, max_count in (("tank", numbers.max_tanks), ("healer", numbers.max_healers)):
        names = [sheet.name for sheet in setup.sheets if find_role(setup, sheet) == role]
        if len(names) > max_count:
            limit, name_list = format_count(max_count, role), format_list(names, max_count=5)
            yield f'a party may have {limit}, but has {name_list}; give the rest role = "dps"'
