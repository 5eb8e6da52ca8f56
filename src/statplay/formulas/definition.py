"""The schema of a definition file. `validation` checks what spans several fields."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from statplay import limits
from statplay.kit.effect_table import EffectRow
from statplay.kit.formatting import quote_value
from statplay.kit.formula_parser import MAX_FORMULA_LENGTH
from statplay.kit.model import Model, Name, Text, whole

DEFEND_VERB = "defend"
MAX_DEFINITION_BYTES = 100_000
MAX_STATS = 30
MAX_RESOURCES = 10
MAX_ACTIONS = 40
MAX_OUTCOME_ROWS = 100
MAX_PARAMETERS = 8
MAX_EFFECTS = 30
MAX_PRESETS = 100
MAX_TARGETS = 20
MAX_COUNTER = 1_000
MAX_TURNS = 10
# The magnitude of a stat, resource or parameter. A state field has at most 20 bits.
MAX_AMOUNT = 100_000

type KeyPath = tuple[str | int, ...]


def _convert_to_formula_text(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise ValueError(f"must be a whole number, or a formula in quotes, not {quote_value(value)}")
    return str(value)


def _normalize_identifier(text: str) -> str:
    text = unicodedata.normalize("NFC", text).casefold()
    if not re.fullmatch(r"[^\W\d_]\w*", text):
        raise ValueError("must start with a letter, and hold only letters, digits and underscores")
    return text


def _require_distinct_keys(table: Any) -> Any:
    if isinstance(table, Mapping) and len({str(key).strip().casefold() for key in table}) < len(table):
        raise ValueError("must not state one name twice")
    return table


FormulaText = Annotated[str, Field(max_length=MAX_FORMULA_LENGTH), BeforeValidator(_convert_to_formula_text)]
Identifier = Annotated[str, Field(max_length=limits.MAX_NAME_LENGTH), AfterValidator(_normalize_identifier)]
Amount = Annotated[int, *whole(-MAX_AMOUNT, MAX_AMOUNT)]
DISTINCT_KEYS = BeforeValidator(_require_distinct_keys)


class Stat(Model):
    """`min` and `max` are building limits, from which NPCs are exempt."""

    default: Amount = 0
    min: Amount | None = None
    max: Amount | None = None

    @model_validator(mode="after")
    def _validate_limits(self) -> Self:
        if self.min is not None and self.default < self.min:
            raise ValueError(f"default is {self.default}, below min = {self.min}")
        if self.max is not None and self.default > self.max:
            raise ValueError(f"default is {self.default}, above max = {self.max}")
        return self


def _expand_stat(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return {"default": value}
    has_default = any(Stat.resolve_field_name(str(key)) == "default" for key in value)
    minimum = value.get("min")
    return value if has_default or not isinstance(minimum, int) else {**value, "default": max(minimum, 0)}


class Resource(Model):
    """`start` is the amount at the start of a fight; by default, `max`."""

    max: FormulaText
    start: FormulaText | None = None


def _expand_resource(value: Any) -> Any:
    return value if isinstance(value, Mapping) else {"max": value}


class OutcomeRow(Model):
    when: FormulaText | None = None
    label: Text = ""
    damage: FormulaText | None = None
    heal: FormulaText | None = None
    effect: Name | None = None
    set: Annotated[dict[Identifier, FormulaText], Field(max_length=MAX_RESOURCES)] = {}
    self_damage: FormulaText | None = None
    self_heal: FormulaText | None = None
    self_effect: Name | None = None
    self_set: Annotated[dict[Identifier, FormulaText], Field(max_length=MAX_RESOURCES)] = {}


def _validate_max_targets(value: Any) -> Any:
    is_count = type(value) is int and 1 <= value <= MAX_TARGETS
    if not (is_count or value == "all"):
        raise ValueError(f'must be a number from 1 to {MAX_TARGETS}, or "all", not {quote_value(value)}')
    return value


class Action(Model):
    like: Name | None = None
    summary: Text = ""
    target: Literal["enemy", "ally", "self", "any"] = "enemy"
    max_targets: Annotated[int | Literal["all"], BeforeValidator(_validate_max_targets)] = 1
    roll: FormulaText | None = None
    opposed: FormulaText | None = None
    cover: bool = False
    used_by: Literal["all", "player", "npc", "listed"] = "all"
    uses: Annotated[int, *whole(1, MAX_COUNTER)] | None = None
    cooldown: Annotated[int, *whole(0, MAX_COUNTER)] = 0
    cost: Annotated[dict[Identifier, Amount], Field(max_length=MAX_RESOURCES + 1), DISTINCT_KEYS] = {}
    free: bool = False
    parameters: Annotated[dict[Identifier, Amount], Field(max_length=MAX_PARAMETERS), DISTINCT_KEYS] = {}
    outcomes: Annotated[tuple[OutcomeRow, ...], Field(max_length=MAX_OUTCOME_ROWS)] = ()


class StatEffectRow(EffectRow):
    stats: Annotated[dict[Identifier, Amount], Field(max_length=MAX_STATS)] = Field(
        {}, description="Added to the bearer's stats."
    )


class Definition(Model):
    title: Name
    author: Text = ""
    summary: Text = ""
    hp: FormulaText
    order: Literal["listed", "rolled", "sides"] = "listed"
    initiative: FormulaText | None = None
    points: Amount | None = None
    stats: Annotated[
        dict[Identifier, Annotated[Stat, BeforeValidator(_expand_stat)]], Field(max_length=MAX_STATS), DISTINCT_KEYS
    ] = {}
    resources: Annotated[
        dict[Identifier, Annotated[Resource, BeforeValidator(_expand_resource)]],
        Field(max_length=MAX_RESOURCES),
        DISTINCT_KEYS,
    ] = {}
    actions: Annotated[dict[Name, Action], Field(max_length=MAX_ACTIONS), DISTINCT_KEYS] = {}
    effects: Annotated[dict[Name, StatEffectRow], Field(max_length=MAX_EFFECTS), DISTINCT_KEYS] = {}
    presets: Annotated[dict[Name, dict[str, Any]], Field(max_length=MAX_PRESETS), DISTINCT_KEYS] = {}
    # Written to stored copies, because a record's hash and JSON tools ignore the order of keys.
    action_order: Annotated[tuple[Name, ...], Field(max_length=MAX_ACTIONS)] = ()
