"""The base class of 3S verbs, and the adjacency and line-of-fire checks that they share."""

from typing import Final

from statplay.engine.moves import Move, Verb
from statplay.systems.three_s.fighter import Character
from statplay.systems.three_s.grid import NO_CELL
from statplay.systems.three_s.rules import GridBattle

VERBS_AFTER_STEP: Final = ("attack", "cast", "prepare", "spend")


class Action(Verb[GridBattle, Character]):
    """A verb that costs actions; see `get_move_rejection`, `get_cost` and `apply_effect`."""

    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        return None

    def get_cost(self, battle: GridBattle, move: Move[Character]) -> int:
        return 1

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        raise NotImplementedError

    def refusal(self, battle: GridBattle, move: Move[Character]) -> str | None:
        actor = move.actor
        if battle.stepped and self.name not in VERBS_AFTER_STEP:
            return f"after a step, {actor.name} may only attack, cast, prepare, spend or pass"
        if reason := self.get_move_rejection(battle, move):
            return reason
        cost = self.get_cost(battle, move)
        if cost > actor.actions:
            actions = "an action" if cost == 1 else f"{cost} actions"
            return f"that takes {actions}, and {actor.name} has {actor.actions} left"
        return None

    def perform(self, battle: GridBattle, move: Move[Character]) -> None:
        move.actor.actions -= self.get_cost(battle, move)
        battle.acted = True
        self.apply_effect(battle, move)


def get_adjacency_rejection(battle: GridBattle, actor: Character, cell: int, label: str) -> str | None:
    grid = battle.get_grid()
    if cell in grid.get_neighbors(actor.cell):
        return None
    detail = ": two walls meet between them" if grid.get_distance(actor.cell, cell) == 1 else ""
    return f"{label} is not adjacent to {actor.name}{detail}"


def get_direction_rejection(battle: GridBattle, actor: Character, cell: int, label: str) -> str | None:
    if battle.get_grid().get_direction(actor.cell, cell) == NO_CELL:
        return f"{label} is not on a row, column or diagonal from {actor.name}"
    return None


def get_line_rejection(battle: GridBattle, actor: Character, cell: int, label: str, is_piercing: bool) -> str | None:
    """Return why `actor` cannot shoot at `cell`, which messages call `label`, or None (T14)."""
    if reason := get_direction_rejection(battle, actor, cell, label):
        return reason
    grid = battle.get_grid()
    if cell not in grid.get_line_to(actor.cell, cell, is_piercing=True):
        return f"a wall is between {actor.name} and {label}"
    end = grid.get_line_to(actor.cell, cell, is_piercing)[-1]
    return None if end == cell else f"{battle.fighters[grid.occupants[end]].name} is in the way"
