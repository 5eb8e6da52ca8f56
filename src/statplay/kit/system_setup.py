"""A setup together with its system. Applications use this; a system's hooks need only `Setup`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from statplay import limits
from statplay.engine.battle import Battle
from statplay.engine.hit_dice import HitDice
from statplay.engine.rolls import Roll
from statplay.errors import Illegal
from statplay.kit.model import Model
from statplay.kit.setup import Setup
from statplay.kit.sheet import Sheet, Tables
from statplay.kit.system import System


@dataclass(frozen=True)
class SystemSetup[S: Sheet, R: Model, T: Tables](Setup[S, R, T]):
    system: System[S, R, T]
    # Fight-file data of waves whose fighters are not in `sheets`: see `hide_waves`.
    hidden_waves: tuple[dict[str, Any], ...] = field(default=(), kw_only=True)

    def hide_waves(self) -> Self:
        """Return a copy without the waves' sheets, whose fight-file data still has the waves."""
        waves = tuple(self._dump_waves(lambda sheet: sheet.to_minimal_dict()))
        return replace(self, sheets=tuple(self._list_sheets(0)), waves=(), hidden_waves=waves)

    def require_enemies(self) -> None:
        """Raise `Illegal` if all fighters, those of the waves included, are on one side."""
        if len(self.sides) == 1:
            raise Illegal(
                f"everyone is on one side, {self.sides[0]}; a fight needs two. Add an enemy under [[fighters]] or"
                " [[waves]], or to a stored fight with gm add"
            )

    def build_battle(self) -> Battle[Any]:
        """Create a battle that has not begun."""
        return self.system.battle(self)

    def hit_dice(self, sheet: S) -> tuple[Roll, int] | None:
        """Return the dice and bonus for the HP of `sheet`, or None if its HP is not rolled."""
        return self.system.hit_dice(self, sheet) if sheet.hp is None else None

    def get_hit_dice(self, sheet: S) -> HitDice | None:
        """Return `hit_dice` with the HP limits applied."""
        roll_and_bonus = self.hit_dice(sheet)
        return HitDice(*roll_and_bonus, limits.MAX_HP) if roll_and_bonus else None

    def build_sheet(self, raw_sheet: Any) -> S:
        """Validate the fields of `raw_sheet` against the tables, or raise `ValidationError`."""
        return self.system.sheet.model_validate(raw_sheet, context=self.tables)

    def build_solo_setup(self, raw_sheet: dict[str, Any]) -> Self:
        """Return a copy whose only fighter is `raw_sheet`."""
        (placed_sheet,) = self.system.placed(self, [dict(raw_sheet)])
        return replace(self, sheets=(self.build_sheet(placed_sheet),), waves=())

    def to_full_dict(self) -> dict[str, Any]:
        """Return fight-file data that includes every default, so that no release can change it."""
        return self._build_dict(
            self.system.get_reference(is_frozen=True),
            rules=self.rules.model_dump(mode="json"),
            tables=self.tables.model_dump(mode="json"),
            map=self.map and self.map.model_dump(mode="json"),
            fighters=[sheet.model_dump(mode="json") for sheet in self._list_sheets(0)],
            waves=self._dump_waves(lambda sheet: sheet.model_dump(mode="json")),
        )

    def to_minimal_dict(self) -> dict[str, Any]:
        """Return the shortest fight-file data that produces this setup."""
        tables = self.tables.model_dump(mode="json")
        return self._build_dict(
            self.system.get_reference(),
            rules=_minimize_switches(self.rules),
            tables=_subtract_defaults(tables, self.system.get_default_tables()),
            map=self.map and self.map.to_minimal_dict(),
            fighters=[sheet.to_minimal_dict() for sheet in self._list_sheets(0)],
            waves=self._dump_waves(lambda sheet: sheet.to_minimal_dict()),
        )

    def _list_sheets(self, wave_number: int) -> list[S]:
        return [sheet for sheet in self.sheets if self.get_wave_number(sheet.name) == wave_number]

    def _dump_waves(self, dump_sheet: Callable[[S], dict[str, Any]]) -> list[dict[str, Any]]:
        return list(self.hidden_waves) or [
            {**({"name": wave.name} if wave.name else {}), "fighters": list(map(dump_sheet, self._list_sheets(number)))}
            for number, wave in enumerate(self.waves, 1)
        ]

    def _build_dict(self, system_reference: str | dict[str, Any], **sections: Any) -> dict[str, Any]:
        header = {"title": self.title, "order": self.order, "out_means": self.out_means}
        data = {"system": system_reference, **header, **sections}
        return {name: value for name, value in data.items() if value}


type AnySetup = SystemSetup[Any, Any, Any]


def _minimize_switches(rules: Model) -> dict[str, Any]:
    """Drop redundant switches. One may enable others, so comparing with defaults is not enough."""
    full = minimal = rules.model_dump(mode="json")
    for name in reversed(full):
        without = {other: value for other, value in minimal.items() if other != name}
        if rules.model_validate(without).model_dump(mode="json") == full:
            minimal = without
    return minimal


def _subtract_defaults(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _subtract_defaults(value, defaults[name])
        if isinstance(value, dict) and isinstance(defaults.get(name), dict)
        else value
        for name, value in values.items()
        if value != defaults.get(name)
    }
