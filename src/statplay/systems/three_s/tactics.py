"""The `basic` and `smart` tactics of 3S."""

from typing import Final

from statplay import limits
from statplay.engine.battle import PASS
from statplay.engine.fighter import NO_FIGHTER
from statplay.engine.moves import NO_ARGUMENT, Move
from statplay.engine.state import State
from statplay.systems.three_s.fighter import Attack, Character
from statplay.systems.three_s.grid import DIRECTION_COUNT, NO_CELL, UNREACHABLE, Grid
from statplay.systems.three_s.lookahead import Lookahead
from statplay.systems.three_s.rules import GridBattle, Ruleset
from statplay.systems.three_s.shapes import RADIUS
from statplay.systems.three_s.verbs import ATTACK, MOVE, VERBS

# The caution of `smart`, indexed by the rounds since any fighter reached a new lowest HP. It decays
# to 0, or two fighters would each wait indefinitely for the other to come in range.
CAUTION_BY_IDLE_ROUNDS: Final = [6, 4, 0]
# The cost of a decision in the lab's compute budget.
COST_PER_CELL: Final = 2
COST_PER_SMART_FIGHTER: Final = 500


class GridTactics(GridBattle):
    def __init__(self, fighters: list[Character], order: str, ruleset: Ruleset, grid: Grid) -> None:
        super().__init__(fighters, order, VERBS, ruleset, grid)
        self.idle_rounds = 0
        self.lowest_hps = [fighter.hp for fighter in fighters]
        self.min_gap = UNREACHABLE

    def keep(self, state: State) -> None:
        super().keep(state)
        self.idle_rounds = state.number("lull", self.idle_rounds, 0, len(CAUTION_BY_IDLE_ROUNDS) - 1)
        state.numbers("lows", self.lowest_hps, 0, limits.MAX_HP)
        self.min_gap = state.number("closest", self.min_gap, 0, UNREACHABLE)

    def start_round(self) -> None:
        gap = self._get_min_enemy_distance() if self.min_gap > self.ruleset.sprint_cells else 0
        # A round in which distant sides approach each other is not idle.
        if not self.ruleset.sprint_cells < gap < self.min_gap:
            self.idle_rounds = min(self.idle_rounds + 1, len(CAUTION_BY_IDLE_ROUNDS) - 1)
        self.min_gap = min(self.min_gap, gap)
        for fighter in self.fighters:
            if fighter.hp < self.lowest_hps[fighter.index]:
                self.lowest_hps[fighter.index], self.idle_rounds = fighter.hp, 0

    def _get_min_enemy_distance(self) -> int:
        """Return the minimum distance between two enemies."""
        grid, gap = self.get_grid(), UNREACHABLE
        for fighter in self.fighters:
            for enemy in self.get_enemies(fighter):
                if not (fighter.out or enemy.out):
                    gap = min(gap, grid.get_distance(fighter.cell, enemy.cell))
        return gap

    def decision_cost(self) -> int:
        smart_count = sum([1 for fighter in self.fighters if fighter.smart])
        return COST_PER_CELL * len(self.cells()) + COST_PER_SMART_FIGHTER * smart_count

    def smart(self, fighter: Character) -> Move[Character]:
        return Lookahead(self, fighter, CAUTION_BY_IDLE_ROUNDS[self.idle_rounds]).find_best_move()

    def usual(self, fighter: Character) -> Move[Character]:
        return Move(ATTACK, fighter, None, 0)

    def basic(self, fighter: Character) -> Move[Character]:
        grid, weapon = self.get_grid(), fighter.weapons[0]
        candidates = []
        for cell in self._find_cells_in_range(weapon, fighter.cell):
            if grid.is_occupied(cell):
                other = self.fighters[grid.occupants[cell]]
                if other.side != fighter.side and not other.away:
                    candidates.append((other.hp, other.index))
        if fighter.actions and candidates:
            target = None if weapon.shape == RADIUS else self.fighters[min(candidates)[1]]
            return Move(ATTACK, fighter, target, 0)
        can_walk = fighter.actions > 0 and not self.stepped
        if can_walk and (cell := self._find_approach_cell(fighter)) != NO_CELL:
            return Move(MOVE, fighter, None, NO_ARGUMENT, cell)
        return Move(PASS, fighter)

    def _find_cells_in_range(self, weapon: Attack, start: int) -> list[int]:
        """Return the cells that `weapon` reaches from `start`; the relation is symmetric."""
        grid = self.get_grid()
        if weapon.shape == RADIUS:
            return grid.get_cells_around(start, weapon.radius)
        return [
            cell
            for direction in range(DIRECTION_COUNT)
            for cell in grid.get_line(start, direction, weapon.reach, weapon.piercing)
        ]

    def _find_approach_cell(self, fighter: Character) -> int:
        """Return the cell within one walk that is nearest to an attack, or NO_CELL."""
        grid, weapon = self.get_grid(), fighter.weapons[0]
        walk_map = grid.compute_walk_map([fighter.cell], self.ruleset.move_cells)
        grid.occupants[fighter.cell] = NO_FIGHTER
        goals = [
            cell
            for enemy in self.get_enemies(fighter)
            if enemy.is_targetable()
            for cell in self._find_cells_in_range(weapon, enemy.cell)
            if grid.is_free(cell)
        ]
        distances = grid.compute_walk_map(goals).distances
        grid.occupants[fighter.cell] = fighter.index
        if distances[fighter.cell] == UNREACHABLE:
            return NO_CELL
        ranked = [(distances[cell], walk_map.distances[cell], cell % grid.width, cell) for cell in walk_map.cells[1:]]
        return min(ranked)[3]
