"""A fight's initial configuration: validated sheets, switches and tables."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from statplay.engine.fighter import NO_FIGHTER, Entrant
from statplay.kit.model import Model
from statplay.kit.name_matching import normalize_name, normalize_name_keeping_accents
from statplay.kit.sheet import Sheet, Tables

__all__ = ["Setup"]


@dataclass(frozen=True)
class Wave:
    """Fighters who enter together, after the start. `name` may be empty."""

    name: str
    fighter_names: frozenset[str]
    preset_names: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Setup[S: Sheet, R: Model, T: Tables]:
    title: str
    order: str
    out_means: str
    rules: R
    tables: T
    map: Any
    sheets: tuple[S, ...]
    # Their sheets are the last of `sheets`, in the same order.
    waves: tuple[Wave, ...] = field(default=(), kw_only=True)

    def get_wave_number(self, fighter_name: str) -> int:
        """Return the 1-based number of a fighter's wave, or 0 if it is in the fight from the start."""
        return next((number for number, wave in enumerate(self.waves, 1) if fighter_name in wave.fighter_names), 0)

    @cached_property
    def name_keys(self) -> set[str]:
        """Every fighter's name and aliases, normalized."""
        return {normalize_name_keeping_accents(name) for sheet in self.sheets for name in (sheet.name, *sheet.aliases)}

    def find_leader(self, sheet: S) -> S | None:
        if not (name := sheet.get_leader_name()):
            return None
        leader = self._sheets_by_key.get(normalize_name_keeping_accents(name))
        return leader or self._sheets_by_key.get(normalize_name(name))

    def get_side(self, sheet: S) -> str:
        leader = self.find_leader(sheet) or sheet
        return self._side_names[normalize_name_keeping_accents(leader.side or leader.name)]

    @cached_property
    def sides(self) -> list[str]:
        """The sides' names in file order; `fighter.side` is an index into them."""
        return list(dict.fromkeys(self.get_side(sheet) for sheet in self.sheets))

    @cached_property
    def entrants(self) -> list[tuple[Entrant, S]]:
        sides = {side: index for index, side in enumerate(self.sides)}
        indexes = {sheet.name: index for index, sheet in enumerate(self.sheets)}
        entrants = []
        for index, sheet in enumerate(self.sheets):
            leader = self.find_leader(sheet)
            entrant = Entrant(
                fighter_index=index,
                name=sheet.name,
                side=sides[self.get_side(sheet)],
                npc=sheet.npc,
                smart=sheet.tactics != "basic",
                hp=sheet.hp,
                start_hp=sheet.start_hp,
                leader_index=indexes[leader.name] if leader else NO_FIGHTER,
                wave=self.get_wave_number(sheet.name),
            )
            entrants.append((entrant, sheet))
        return entrants

    def __getstate__(self) -> dict[str, Any]:
        """Omit the cached properties from a pickle."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

    @cached_property
    def _sheets_by_key(self) -> dict[str, S]:
        return {
            normalize(sheet.name): sheet
            for normalize in (normalize_name, normalize_name_keeping_accents)
            for sheet in self.sheets
        }

    @cached_property
    def _side_names(self) -> dict[str, str]:
        """The first spelling of each side, by its normalized name."""
        names = [sheet.side or sheet.name for sheet in self.sheets]
        return {normalize_name_keeping_accents(name): name for name in reversed(names)}
