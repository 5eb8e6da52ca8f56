"""3S combat rules: turns (T4, T8, T10), hits (T13 to T18) and the GM's changes."""

from typing import Any, Final

from statplay.engine.battle import Battle
from statplay.engine.effect_rules import count_roll
from statplay.engine.effect_terms import list_effect_terms, list_roll_terms
from statplay.engine.events import Term
from statplay.engine.fighter import NO_FIGHTER
from statplay.engine.moves import NO_ARGUMENT, Move, Verb
from statplay.engine.state import State
from statplay.errors import Illegal
from statplay.systems.three_s import events
from statplay.systems.three_s.fighter import NOT_PREPARED, PREPARED_GUARD, Attack, Character
from statplay.systems.three_s.grid import FLOOR, NO_CELL, PIT, CellTerrain, DistanceMap, Grid
from statplay.systems.three_s.shapes import EXPLOSION, LINEAR, RADIUS

MIN_CHARGE_DISTANCE: Final = 2


class Ruleset:
    """The table values that apply to all fighters, and the formulas of T13 and T16."""

    def __init__(self, numbers: dict[str, int]) -> None:
        self.actions = numbers["actions"]
        self.move_cells = numbers["move_cells"]
        self.sprint_cells = numbers["sprint_cells"]
        self.sprint_actions = numbers["sprint_actions"]
        self.charge_cells = numbers["charge_cells"]
        self.charge_actions = numbers["charge_actions"]
        self.exhausting_cells = numbers["exhausting_cells"]
        self.piercing_bonus = numbers["piercing_bonus"]
        self.further_mp = numbers["further_mp"]
        self.further_diagonal_mp = numbers["further_diagonal_mp"]
        self.weak_percent = numbers["weak_percent"]
        self.resist_percent = numbers["resist_percent"]

    def get_walk_cost(self, distance: int) -> int:
        return 1 if distance <= self.move_cells else self.sprint_actions

    def get_mp_per_extra_cell(self, direction: int) -> int:
        return self.further_diagonal_mp if direction % 2 else self.further_mp

    def get_raw_damage(self, attack: Attack, extra: int = 0) -> int:
        """Return the damage before defenses (T16 step 1). `extra` is charge plus GM modifier."""
        piercing = self.piercing_bonus if attack.piercing else 0
        return max(attack.base_damage + attack.bonus + attack.effect_roll_bonus + extra + piercing, 0)

    def apply_element(self, attack: Attack, target: Character, raw_damage: int) -> int:
        """Scale `raw_damage` by the elemental weakness or resistance of `target` (T16 step 2)."""
        if attack.is_spell and attack.element in target.weaknesses:
            raw_damage = raw_damage * self.weak_percent // 100
        if attack.is_spell and attack.element in target.resistances:
            raw_damage = raw_damage * self.resist_percent // 100
        return raw_damage

    def get_protection(self, attack: Attack, target: Character, cover: CellTerrain | None) -> int:
        """Return the damage that DR or MR and `cover` absorb, after piercing (T16 step 3)."""
        pierceable = target.mr if attack.is_spell else target.dr
        unpierceable = 0
        if cover is not None and cover.pierceable:
            pierceable += cover.rating
        elif cover is not None:
            unpierceable = cover.rating
        # RULING: armor and pierceable cover are pierced as one sum.
        return max(pierceable - (attack.base_damage if attack.piercing else 0), 0) + unpierceable

    def get_damage(self, attack: Attack, target: Character, extra: int = 0, cover: CellTerrain | None = None) -> int:
        """Return the damage of a hit on a `target` that is not guarding."""
        adjusted_damage = self.apply_element(attack, target, self.get_raw_damage(attack, extra))
        adjusted_damage += attack.effect_damage_bonus - target.effect_defense_bonus
        return max(adjusted_damage - self.get_protection(attack, target, cover), 0)


class GridBattle(Battle[Character]):
    def __init__(
        self, fighters: list[Character], order: str, verbs: list[Verb[Any, Character]], ruleset: Ruleset, grid: Grid
    ) -> None:
        super().__init__(fighters, order, verbs)
        self.ruleset = ruleset
        self.has_effect_rules = True
        self._grid = grid
        # Whether the current turn has had a `step`, any other move, and a `prepare`.
        self.stepped = False
        self.acted = False
        self.just_prepared = False
        # 1 for each fighter who left the map, to distinguish a revival from `gm set NAME at`.
        self.off_board = [0 for _ in fighters]
        # The occupants and the walk map are recomputed on demand.
        self._is_stale = True
        self._walk_map: DistanceMap | None = None

    def keep(self, state: State) -> None:
        super().keep(state)
        self.stepped = state.flag("stepped", self.stepped)
        self.acted = state.flag("acted", self.acted)
        self.just_prepared = state.flag("just_prepared", self.just_prepared)
        state.numbers("off_board", self.off_board, 0, 1)
        grid = self._grid
        for door in grid.doors:
            grid.set_door(door, state.flag("open " + grid.names[door], grid.kinds[door] == FLOOR))
        self._is_stale = True

    def cells(self) -> list[str]:
        return self._grid.names

    def get_grid(self) -> Grid:
        """Return the grid, with up-to-date `occupants`."""
        grid = self._grid
        if self._is_stale:
            self._is_stale = False
            self._walk_map = None
            grid.occupants = [NO_FIGHTER] * len(grid.kinds)
            for fighter in self.fighters:
                if not fighter.out:
                    grid.occupants[fighter.cell] = fighter.index
        return grid

    def get_walk_map(self, fighter: Character) -> DistanceMap:
        """Return the distances to the cells that `fighter` can reach in a sprint."""
        grid, walk_map = self.get_grid(), self._walk_map
        if walk_map is None or walk_map.cells[0] != fighter.cell:
            max_distance = max(self.ruleset.sprint_cells, self.ruleset.move_cells)
            walk_map = self._walk_map = grid.compute_walk_map([fighter.cell], max_distance)
        return walk_map

    def set_cell(self, fighter: Character, cell: int) -> None:
        grid = self.get_grid()
        grid.occupants[fighter.cell] = NO_FIGHTER
        grid.occupants[cell] = fighter.index
        fighter.cell = cell
        self._walk_map = None
        if grid.kinds[cell] == PIT:
            self.set_hp(fighter, 0)

    def open_door(self, cell: int) -> None:
        self._grid.set_door(cell, True)
        self._walk_map = None

    def get_cell_rejection(self, cell: int) -> str | None:
        """Return why a fighter cannot enter `cell`, or None."""
        grid = self.get_grid()
        if grid.kinds[cell] != FLOOR:
            return f"{grid.names[cell]} is not floor ({grid.terrains[cell].name})"
        if grid.occupants[cell] != NO_FIGHTER:
            return f"{self.fighters[grid.occupants[cell]].name} is at {grid.names[cell]}"
        return None

    def fell(self, fighter: Character) -> None:
        fighter.guarding = False
        self.off_board[fighter.index] = 1
        self._is_stale = True

    def admit(self, added_fighters: list[Character]) -> None:
        # A wave that the lab brings in takes the nearest free cells.
        self._put_on_grid(added_fighters, not added_fighters[0].wave)
        super().admit(added_fighters)

    def reconcile(self) -> None:
        standing = [fighter for fighter in self.fighters if not fighter.out]
        self._put_on_grid([fighter for fighter in standing if self.off_board[fighter.index]], False)

    def _put_on_grid(self, entering: list[Character], is_added: bool) -> None:
        """Validate every fighter's cell. One in `entering` may move to the nearest free cell."""
        grid = self.get_grid()
        grid.occupants = [NO_FIGHTER] * len(grid.kinds)
        on_grid = [fighter for fighter in self.fighters if not (fighter.out or fighter in entering)]
        for fighter in on_grid + entering:
            if fighter in entering and (fighter.may_start_near or not is_added):
                cell = grid.find_nearest_free(fighter.cell)
                if cell == NO_CELL:
                    raise Illegal(f"the map has no room for {fighter.name}")
                fighter.cell = cell
                if self.recording:
                    self.tell(events.Placed(fighter, grid.names[cell]))
            if reason := self.get_cell_rejection(fighter.cell):
                raise Illegal(f"{reason}, so {fighter.name} cannot be there")
            grid.occupants[fighter.cell] = fighter.index
            self.off_board[fighter.index] = 0
        self._is_stale = True

    def start_turn(self, fighter: Character) -> bool:
        fighter.guarding = False
        fighter.actions = max(self.ruleset.actions - fighter.exhausted, 0)
        fighter.exhausted = 0
        if self.recording and not fighter.actions:
            self.tell(events.Rested(fighter))
        return fighter.actions > 0

    def prepare_lull_move(self, fighter: Character) -> None:
        self.end_turn(fighter)
        fighter.actions = self.ruleset.actions

    def turn_continues(self, fighter: Character) -> bool:
        return fighter.actions > 0

    def end_turn(self, fighter: Character) -> None:
        fighter.actions = 0
        self.stepped = self.acted = self.just_prepared = False

    def get_aim_cell(self, move: Move[Character]) -> int:
        """Return the cell that `move` targets; for a radius, the attacker's."""
        return move.target.cell if move.cell == NO_ARGUMENT else move.cell

    def get_mp_cost(self, spell: Attack, start: int, aim_cell: int) -> int:
        """Return the MP cost of `spell`, including cells beyond its reach (T13)."""
        extra_cells = self._grid.get_distance(start, aim_cell) - spell.reach
        if extra_cells <= 0:
            return spell.mp
        direction = self._grid.get_direction(start, aim_cell)
        return spell.mp + extra_cells * self.ruleset.get_mp_per_extra_cell(direction)

    def get_piercing_line(self, attack: Attack, start: int, aim_cell: int) -> list[int]:
        """Return the cells that a piercing shot passes through (T14)."""
        grid = self.get_grid()
        reach = max(attack.reach, grid.get_distance(start, aim_cell))
        return grid.get_line(start, grid.get_direction(start, aim_cell), reach, True)

    def find_blast_center(self, attack: Attack, start: int, aim_cell: int) -> int:
        """Return where a blast bursts; an explosion stops at a fighter or before a wall (T14)."""
        if attack.shape != EXPLOSION:
            return aim_cell
        cells = self.get_grid().get_line_to(start, aim_cell, is_piercing=False)
        return cells[-1] if cells else start

    def get_targets(self, attack: Attack, start: int, aim_cell: int) -> list[Character]:
        """Return the fighters hit: nearest first on a line, and in file order in a blast."""
        grid = self.get_grid()
        if attack.shape in (RADIUS, EXPLOSION):
            center = self.find_blast_center(attack, start, aim_cell)
            distances = grid.get_blast_distances(center, attack.radius)
            min_distance = 1 if attack.shape == RADIUS else 0
            return [
                fighter
                for fighter in self.fighters
                if not fighter.out and min_distance <= distances[fighter.cell] <= attack.radius
            ]
        passes_through = attack.can_pass_through()
        cells = self.get_piercing_line(attack, start, aim_cell) if passes_through else [aim_cell]
        return [self.fighters[grid.occupants[cell]] for cell in cells if grid.is_occupied(cell)]

    def resolve_attack(
        self, move: Move[Character], attack: Attack, targets: list[Character], charge_cells: int = 0
    ) -> None:
        """Resolve `attack` against all `targets`, even if the fight is decided meanwhile (G4)."""
        for target in targets:
            if attack.is_healing(target):
                self._apply_healing(move, attack, target)
            else:
                self._apply_hit(move, attack, target, charge_cells)
        if attack.push:
            direction = self._grid.get_direction(move.actor.cell, self.get_aim_cell(move))
            for target in reversed(targets):
                if not target.out and target is not move.actor:
                    self._apply_push(target, direction, attack.push)
        if self.has_effects:
            # 3S has no dice, so each move that takes a modifier counts as a roll.
            count_roll(self, move.actor)

    def _apply_hit(self, move: Move[Character], attack: Attack, target: Character, charge_cells: int) -> None:
        grid = self._grid
        cover: CellTerrain | None = None
        if attack.shape == LINEAR:
            cover = grid.find_cover(target.cell, grid.get_direction(move.actor.cell, target.cell))
        damage = self.ruleset.get_damage(attack, target, charge_cells + move.modifier, cover)
        # RULING: a prepared guard is triggered only by a hit that would deal damage.
        if damage and target.prepared == PREPARED_GUARD and not target.guarding:
            target.prepared, target.guarding = NOT_PREPARED, True
            if self.recording:
                self.tell(events.Guarded(target, True))
        guard = target.guard if target.guarding else 0
        damage = max(damage - guard, 0)
        if self.recording:
            terms = (
                *self._build_bonus_terms(attack, charge_cells, move.modifier),
                *list_roll_terms(move.actor),
                *self._build_defense_terms(attack, target, charge_cells + move.modifier, cover),
                *list_effect_terms(move.actor, "damage_bonus"),
                *list_effect_terms(target, "defense_bonus", -1),
                Term(-guard, "guard"),
            )
            self.tell(events.Hit(move.actor, target, attack.base_damage, terms, damage))
        self.hurt(target, damage)

    def _apply_healing(self, move: Move[Character], spell: Attack, target: Character) -> None:
        amount = self.ruleset.get_raw_damage(spell, move.modifier)
        if self.recording:
            terms = tuple(self._build_bonus_terms(spell, 0, move.modifier) + list_roll_terms(move.actor))
            self.tell(events.Restored(move.actor, target, spell.base_damage, terms, amount))
        self.heal(target, amount)

    def _apply_push(self, target: Character, direction: int, push: int) -> None:
        grid = self.get_grid()
        end = grid.get_push_end(target.cell, direction, push)
        if self.recording:
            distance = grid.get_distance(target.cell, end)
            self.tell(events.Pushed(target, grid.names[end], distance, grid.kinds[end] == PIT))
        self.set_cell(target, end)

    def _build_bonus_terms(self, attack: Attack, charge_cells: int, modifier: int) -> list[Term]:
        return [
            Term(attack.bonus, attack.skill),
            Term(charge_cells, "charge"),
            Term(self.ruleset.piercing_bonus if attack.piercing else 0, "piercing"),
            Term(modifier, "GM"),
        ]

    def _build_defense_terms(
        self, attack: Attack, target: Character, extra: int, cover: CellTerrain | None
    ) -> list[Term]:
        raw_damage = self.ruleset.get_raw_damage(attack, extra)
        change = self.ruleset.apply_element(attack, target, raw_damage) - raw_damage
        armor = Term(-target.mr, "mr") if attack.is_spell else Term(-target.dr, "dr")
        cover_term = Term(0, "") if cover is None else Term(-cover.rating, cover.name)
        protection = self.ruleset.get_protection(attack, target, cover)
        pierced = -armor.amount - cover_term.amount - protection
        element = Term(change, "weakness" if change > 0 else "resistance")
        return [element, armor, cover_term, Term(pierced, "pierced")]
