"""The attack verbs of 3S: `attack`, `charge` and `cast`."""

from statplay.engine.moves import NO_ARGUMENT, Move
from statplay.systems.three_s import events
from statplay.systems.three_s.actions import (
    Action,
    get_adjacency_rejection,
    get_direction_rejection,
    get_line_rejection,
)
from statplay.systems.three_s.fighter import MAX_ACTIONS, Attack, Character
from statplay.systems.three_s.grid import UNREACHABLE
from statplay.systems.three_s.rules import MIN_CHARGE_DISTANCE, GridBattle
from statplay.systems.three_s.shapes import EXPLOSION, RADIUS, TOUCH


class WeaponAction(Action):
    def options(self, battle: GridBattle, actor: Character) -> list[str]:
        return [weapon.name for weapon in actor.weapons]

    def default_option(self, battle: GridBattle, actor: Character) -> int:
        return 0

    def get_weapon(self, move: Move[Character]) -> Attack:
        return move.actor.weapons[max(move.option, 0)]


class Strike(WeaponAction):
    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        actor, target, weapon = move.actor, move.target, self.get_weapon(move)
        if weapon.shape == RADIUS:
            return f"{weapon.name} is a radius, with no target" if move.has_target else None
        if not move.has_target:
            return f"{weapon.name} needs a target: {self.name} TARGET (WEAPON)"
        if weapon.shape == TOUCH:
            return get_adjacency_rejection(battle, actor, target.cell, target.name)
        distance = battle.get_grid().get_distance(actor.cell, target.cell)
        if distance > weapon.reach:
            return f"{target.name} is {distance} cells away, beyond the range of {weapon.name}"
        return get_line_rejection(battle, actor, target.cell, target.name, weapon.piercing)

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        weapon = self.get_weapon(move)
        targets = battle.get_targets(weapon, move.actor.cell, move.target.cell)
        if battle.recording and move.has_target:
            battle.tell(events.Attacked(move.actor, move.target, weapon.name))
        elif battle.recording:
            battle.tell(events.RadiusAttacked(move.actor, weapon.name, len(targets)))
        battle.resolve_attack(move, weapon, targets)


class Charge(WeaponAction):
    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        actor, target, grid = move.actor, move.target, battle.get_grid()
        if self.get_weapon(move).shape != TOUCH:
            return f"a charge needs a touch weapon, such as fists, not {self.get_weapon(move).name}"
        distance, limit = grid.get_distance(actor.cell, target.cell), battle.ruleset.charge_cells
        if not MIN_CHARGE_DISTANCE <= distance <= limit:
            return f"a charge is from {MIN_CHARGE_DISTANCE} to {limit} cells away, not {distance}"
        if reason := get_line_rejection(battle, actor, target.cell, target.name, False):
            return reason
        if len(self.get_path(battle, move)) < distance - 1:
            return f"a pit or cover is between {actor.name} and {target.name}"
        return None

    def get_path(self, battle: GridBattle, move: Move[Character]) -> list[int]:
        grid, start = battle.get_grid(), move.actor.cell
        return grid.get_free_line(start, grid.get_direction(start, move.target.cell), UNREACHABLE)

    def get_cost(self, battle: GridBattle, move: Move[Character]) -> int:
        return battle.ruleset.charge_actions

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        actor, weapon, path = move.actor, self.get_weapon(move), self.get_path(battle, move)
        lost_actions = len(path) // battle.ruleset.exhausting_cells
        actor.exhausted = min(actor.exhausted + lost_actions, MAX_ACTIONS)
        if battle.recording:
            target, end = move.target, battle.cells()[path[-1]]
            battle.tell(events.Charged(actor, target, weapon.name, end, len(path), lost_actions))
        battle.set_cell(actor, path[-1])
        battle.resolve_attack(move, weapon, [move.target], len(path))


class Cast(Action):
    def options(self, battle: GridBattle, actor: Character) -> list[str]:
        return [spell.name for spell in actor.spells]

    def get_move_rejection(self, battle: GridBattle, move: Move[Character]) -> str | None:
        caster, spell = move.actor, move.actor.spells[move.option]
        if reason := self._check_aim(battle, move, spell):
            return reason
        cost = battle.get_mp_cost(spell, caster.cell, battle.get_aim_cell(move))
        if cost > caster.mp:
            return f"{spell.name} would cost {cost} MP, and {caster.name} has {caster.mp}"
        return None

    def _check_aim(self, battle: GridBattle, move: Move[Character], spell: Attack) -> str | None:
        caster, aim_cell = move.actor, battle.get_aim_cell(move)
        has_cell = move.cell != NO_ARGUMENT
        is_aimed = move.has_target or has_cell
        if spell.shape == RADIUS:
            return f"{spell.name} is a radius, with no target" if is_aimed else None
        if has_cell and spell.shape != EXPLOSION:
            return f"only an explosion may be aimed at a cell; name a fighter for {spell.name}"
        if not is_aimed:
            return f"{spell.name} needs a target"
        if aim_cell == caster.cell:
            is_touch = spell.shape == TOUCH
            return None if is_touch else "only a touch spell may be aimed at its own caster"
        label = battle.cells()[aim_cell] if has_cell else move.target.name
        if spell.shape == TOUCH:
            return get_adjacency_rejection(battle, caster, aim_cell, label)
        if spell.shape == EXPLOSION:
            return get_direction_rejection(battle, caster, aim_cell, label)
        return get_line_rejection(battle, caster, aim_cell, label, spell.piercing)

    def apply_effect(self, battle: GridBattle, move: Move[Character]) -> None:
        caster, spell = move.actor, move.actor.spells[move.option]
        aim_cell = battle.get_aim_cell(move)
        cost = battle.get_mp_cost(spell, caster.cell, aim_cell)
        targets = battle.get_targets(spell, caster.cell, aim_cell)
        caster.mp -= cost
        if battle.recording:
            cell = "" if move.cell == NO_ARGUMENT else battle.cells()[aim_cell]
            aim = move.target.name if move.has_target else cell
            center = battle.find_blast_center(spell, caster.cell, aim_cell)
            burst_cell = "" if center == aim_cell else battle.cells()[center]
            event = events.SpellCast(caster, spell.name, spell.element, aim, cost, caster.mp, len(targets), burst_cell)
            battle.tell(event)
        battle.resolve_attack(move, spell, targets)
