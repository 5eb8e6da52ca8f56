"""The verbs of 3S (T6 to T14). The classes of the attack verbs are in attacks.py."""

from typing import Any, Final

from statplay.engine import moves
from statplay.engine.battle import PASS, YIELD
from statplay.engine.moves import NO_ARGUMENT, OPTION, TURN, Move, Parameter, Verb
from statplay.systems.three_s import events
from statplay.systems.three_s.actions import Action, get_adjacency_rejection
from statplay.systems.three_s.attacks import Cast, Charge, Strike
from statplay.systems.three_s.fighter import MAX_ACTIONS, NOT_PREPARED, PREPARED_ACTION, PREPARED_GUARD, Character
from statplay.systems.three_s.grid import DOOR, PIT, UNREACHABLE
from statplay.systems.three_s.rules import GridBattle

CELL_PARAMETERS: Final = (Parameter("CELL", moves.CELL),)
WEAPON_PARAMETER: Final = Parameter("WEAPON", OPTION, True)
CHARGE_PARAMETERS: Final = (Parameter("TARGET", moves.ENEMY), WEAPON_PARAMETER)


def _apply_movement(battle: GridBattle, move: Move[Character], kind: str, distance: int) -> None:
    if battle.recording:
        start, end = battle.cells()[move.actor.cell], battle.cells()[move.cell]
        battle.tell(events.Moved(move.actor, kind, start, end, distance))
    battle.set_cell(move.actor, move.cell)


class Walk(Action):
    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        if reason := battle.get_cell_rejection(move.cell):
            return reason
        if battle.get_walk_map(move.actor).distances[move.cell] == UNREACHABLE:
            cell, max_distance = battle.cells()[move.cell], battle.ruleset.sprint_cells
            return f"{move.actor.name} has no path of at most {max_distance} cells to {cell}"
        return None

    def get_cost(self, battle: GridBattle, move: Move[Character]) -> int:
        return battle.ruleset.get_walk_cost(battle.get_walk_map(move.actor).distances[move.cell])

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        distance = battle.get_walk_map(move.actor).distances[move.cell]
        kind = "sprint" if distance > battle.ruleset.move_cells else "move"
        _apply_movement(battle, move, kind, distance)


class Step(Action):
    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        if battle.acted:
            return "a step must be the first move of a turn"
        name = battle.cells()[move.cell]
        return battle.get_cell_rejection(move.cell) or get_adjacency_rejection(battle, move.actor, move.cell, name)

    def get_cost(self, battle: GridBattle, move: Move[Character]) -> int:
        return 0

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        # Unlike every other move, a step still allows `prepare`.
        battle.stepped, battle.acted = True, False
        _apply_movement(battle, move, "step", 1)


class Jump(Action):
    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        name = battle.cells()[move.cell]
        if battle.get_grid().kinds[move.cell] != PIT:
            return f"{name} is not a pit"
        return get_adjacency_rejection(battle, move.actor, move.cell, name)

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        _apply_movement(battle, move, "jump", 1)


class Prepare(Action):
    def options(self, battle: GridBattle, actor: Character) -> list[str]:
        return ["guard"]

    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        if battle.acted:
            return "preparing must be the first move of a turn, or come right after a step"
        if move.actor.prepared != NOT_PREPARED:
            return f"{move.actor.name} has something prepared already"
        return None

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        move.actor.prepared = PREPARED_ACTION if move.option == NO_ARGUMENT else PREPARED_GUARD
        battle.just_prepared = True
        if battle.recording:
            battle.tell(events.Prepared(move.actor, move.option != NO_ARGUMENT))


class Spend(Action):
    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        if move.actor.prepared == PREPARED_GUARD:
            return "a prepared guard cannot be spent; it goes up by itself"
        if move.actor.prepared == NOT_PREPARED:
            return f"{move.actor.name} has prepared no action"
        return "a prepared action keeps until a later turn" if battle.just_prepared else None

    def get_cost(self, battle: GridBattle, move: Move[Character]) -> int:
        return 0

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        move.actor.prepared = NOT_PREPARED
        move.actor.actions = min(move.actor.actions, MAX_ACTIONS) + 1
        if battle.recording:
            battle.tell(events.Spent(move.actor))


class Guard(Action):
    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        move.actor.guarding = True
        move.actor.actions = 0
        if battle.recording:
            battle.tell(events.Guarded(move.actor, False))


class Heal(Action):
    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        actor, target = move.actor, move.target
        if not actor.heal:
            return f"{actor.name} has no heal skill"
        return None if target is actor else get_adjacency_rejection(battle, actor, target.cell, target.name)

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        if battle.recording:
            battle.tell(events.Tended(move.actor, move.target, move.actor.heal))
        battle.heal(move.target, move.actor.heal)


class Unlock(Action):
    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        actor, grid, name = move.actor, battle.get_grid(), battle.cells()[move.cell]
        if grid.kinds[move.cell] != DOOR:
            return f"{name} is not a locked door"
        if not grid.can_unlock(move.cell, actor.security):
            lock = grid.terrains[move.cell].rating
            return f"the lock at {name} takes security {lock}, which {actor.name} lacks"
        return get_adjacency_rejection(battle, actor, move.cell, name)

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        battle.open_door(move.cell)
        if battle.recording:
            door = battle.get_grid().terrains[move.cell].name
            battle.tell(events.Unlocked(move.actor, door, battle.cells()[move.cell]))


ATTACK: Final = Strike(
    "attack",
    "Hit an enemy in reach. Only a radius weapon takes no target. 1 action.",
    (Parameter("TARGET", moves.ENEMY, True), WEAPON_PARAMETER),
    TURN,
    True,
)
CHARGE: Final = Charge("charge", "Run straight at an enemy, and hit. 2 actions.", CHARGE_PARAMETERS, TURN, True)
CAST: Final = Cast(
    "cast",
    "A spell, at a fighter or (an explosion) at a cell. 1 action.",
    (Parameter("SPELL", OPTION), Parameter("TARGET|CELL", moves.ANYONE_OR_CELL, True)),
    TURN,
    True,
)
MOVE: Final = Walk("move", "Walk for 1 action, or sprint for 2.", CELL_PARAMETERS)
STEP: Final = Step("step", "One free cell, as the turn's first move.", CELL_PARAMETERS)
GUARD: Final = Guard("guard", "Take less damage until the next turn. Ends this one.")
PREPARE: Final = Prepare("prepare", "Store 1 action for later, or as a guard.", (Parameter("guard", OPTION, True),))
SPEND: Final = Spend("spend", "Use the stored action. Free.")
HEAL: Final = Heal("heal", "Heal oneself or an adjacent ally. 1 action.", (Parameter("TARGET", moves.ALLY),))
UNLOCK: Final = Unlock("unlock", "Open an adjacent door. 1 action.", CELL_PARAMETERS)
JUMP: Final = Jump("jump", "Enter an adjacent pit, and die. 1 action.", CELL_PARAMETERS)
_ACTIONS: Final = [ATTACK, CHARGE, CAST, MOVE, STEP, GUARD, PREPARE, SPEND, HEAL, UNLOCK, JUMP]
VERBS: Final[list[Verb[Any, Any]]] = [*_ACTIONS, PASS, YIELD]
