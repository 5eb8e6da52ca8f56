"""The sheet and table models of a definition, and the values that a sheet determines."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, ClassVar

from pydantic import Field, create_model

from statplay import limits
from statplay.formulas.action_rule import parse_located
from statplay.formulas.definition import MAX_ACTIONS, MAX_AMOUNT, MAX_TURNS, Amount, Definition, Stat, StatEffectRow
from statplay.kit.formatting import quote_value
from statplay.kit.formula import Values
from statplay.kit.formula_dice import FormulaError
from statplay.kit.model import Model, Name, whole
from statplay.kit.name_matching import find_choice, suggest_choice
from statplay.kit.setup import Setup
from statplay.kit.sheet import Layout, Sheet, Tables

MAX_CACHED_SHEET_MODELS = 128

# The name, default and description of each stat.
type StatFields = tuple[tuple[str, int, str], ...]


class FormulaSheet(Sheet):
    stat_fields: ClassVar[StatFields] = ()
    layout = Layout(seldom=("actions", "turns"), npc_only=("turns",))

    actions: Annotated[tuple[Name, ...], Field(max_length=MAX_ACTIONS)] = Field(
        (), description="The actions that it has, of those that only listed fighters may use."
    )
    turns: Annotated[int, *whole(1, MAX_TURNS)] = Field(1, description="Its turns in each round.")

    def __reduce__(self) -> tuple[Any, ...]:
        # A generated class cannot be pickled by name.
        return _create_empty_sheet, (self.stat_fields,), self.__getstate__()


class NoSwitches(Model):
    pass


class FormulaTables(Tables):
    gm_effects: dict[Name, StatEffectRow] = Field(  # type: ignore[assignment]
        {}, description="The effects that outcomes and `gm effect` know by name."
    )


type FormulaSetup = Setup[FormulaSheet, NoSwitches, FormulaTables]


def build_sheet_model(definition: Definition) -> type[FormulaSheet]:
    stats = definition.stats
    return _get_sheet_model(tuple((name, stat.default, _describe_stat(stat)) for name, stat in stats.items()))


@lru_cache(maxsize=MAX_CACHED_SHEET_MODELS)
def _get_sheet_model(stat_fields: StatFields) -> type[FormulaSheet]:
    fields: dict[str, Any] = {
        name: (Amount, Field(default, description=description)) for name, default, description in stat_fields
    }
    model = create_model("CustomSheet", __base__=FormulaSheet, **fields)
    model.stat_fields = stat_fields
    return model


def _create_empty_sheet(stat_fields: StatFields) -> FormulaSheet:
    return object.__new__(_get_sheet_model(stat_fields))


def _describe_stat(stat: Stat) -> str:
    bounds = [f"at {word} {bound}" for word, bound in (("least", stat.min), ("most", stat.max)) if bound is not None]
    return f"For a player, {' and '.join(bounds)}." if bounds else "A stat."


def get_stats(definition: Definition, sheet: FormulaSheet) -> dict[str, int]:
    return {name: getattr(sheet, name) for name in definition.stats}


def compute_hp(definition: Definition, stats: Values) -> int:
    hp = parse_located(definition, definition.hp, "hp").evaluate(stats)
    if not 1 <= hp <= limits.MAX_HP:
        raise FormulaError(f"hp must be from 1 to {limits.MAX_HP:,}, but {quote_value(definition.hp)} gives {hp:,}")
    return hp


def compute_resources(definition: Definition, stats: Values) -> dict[str, tuple[int, int]]:
    """Return the starting amount and the maximum of each resource."""
    amounts = {}
    for name, resource in definition.resources.items():
        maximum, start = (
            parse_located(definition, text, "resources", name, key).evaluate(stats)
            for key, text in (("max", resource.max), ("start", resource.start or resource.max))
        )
        maximum = max(0, min(maximum, MAX_AMOUNT))
        amounts[name] = max(0, min(start, maximum)), maximum
    return amounts


def is_action_granted(definition: Definition, sheet: FormulaSheet, name: str) -> bool:
    used_by = definition.actions[name].used_by
    if used_by == "listed":
        return any(find_choice(listed_name, definition.actions) == name for listed_name in sheet.actions)
    return used_by in ("all", "npc" if sheet.npc else "player")


def iter_sheet_problems(definition: Definition, sheet: FormulaSheet) -> Iterator[str]:
    for name in sheet.actions:
        if not find_choice(name, definition.actions):
            yield f"actions: no action {quote_value(name)}. {suggest_choice(name, definition.actions)}"
    stats = get_stats(definition, sheet)
    try:
        compute_resources(definition, stats)
        if sheet.hp is None:
            compute_hp(definition, stats)
    except FormulaError as error:
        yield str(error)


def iter_building_problems(definition: Definition, sheet: FormulaSheet) -> Iterator[str]:
    stats = get_stats(definition, sheet)
    for name, stat in definition.stats.items():
        if stat.min is not None and stats[name] < stat.min:
            yield f"{name} must be at least {stat.min}, not {stats[name]}, unless npc = true"
        if stat.max is not None and stats[name] > stat.max:
            yield f"{name} must be at most {stat.max}, not {stats[name]}, unless npc = true"
    if definition.points is not None and sum(stats.values()) > definition.points:
        yield f"the stats must sum to at most {definition.points} points, not {sum(stats.values())}, unless npc = true"
