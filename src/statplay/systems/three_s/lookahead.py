"""`smart`: a beam search over one turn, which is played by the real rules and rolled back.

A turn's utility is that of the resulting state, minus the loss that the enemy's reply could cause.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from statplay.engine.battle import PASS
from statplay.engine.fighter import NO_FIGHTER
from statplay.engine.moves import NO_ARGUMENT, Move
from statplay.systems.three_s import evaluation, verbs
from statplay.systems.three_s.actions import Action
from statplay.systems.three_s.evaluation import ThreatMap, get_aim_cells, get_gain, get_utility
from statplay.systems.three_s.fighter import NOT_PREPARED, PREPARED_ACTION, PREPARED_GUARD, Attack, Character
from statplay.systems.three_s.grid import DIRECTION_COUNT, FLOOR, NO_CELL
from statplay.systems.three_s.rules import GridBattle
from statplay.systems.three_s.shapes import EXPLOSION, RADIUS, TOUCH

# The number of moves of each kind that are expanded, and of enemies whose reply is evaluated.
BEAM_WIDTH: Final = 3
MAX_THREATS: Final = 6
# Caution is the weight of the enemy's reply, in tenths.
FULL_CAUTION: Final = 10
# In the units of `get_utility`.
VICTORY_UTILITY: Final = 10_000_000
DISTANCE_PENALTY: Final = 3
PREPARED_PER_DAMAGE: Final = 5
EXHAUSTED_PER_DAMAGE: Final = 8


class ScoredMove:
    def __init__(self, utility: int, move: Move[Character]) -> None:
        self.utility = utility
        self.move = move


class Beam:
    """The `capacity` moves with the highest utility; on a tie, the first added comes first."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.scored_moves: list[ScoredMove] = []

    def can_add(self, utility: int) -> bool:
        return len(self.scored_moves) < self.capacity or utility > self.scored_moves[-1].utility

    def add_move(self, utility: int, move: Move[Character]) -> None:
        index = len(self.scored_moves)
        while index and self.scored_moves[index - 1].utility < utility:
            index -= 1
        self.scored_moves.insert(index, ScoredMove(utility, move))
        if len(self.scored_moves) > self.capacity:
            self.scored_moves.pop()

    def get_moves(self) -> list[Move[Character]]:
        return [scored_move.move for scored_move in self.scored_moves]


def _get_prepared_utility(fighter: Character) -> int:
    if fighter.prepared == NOT_PREPARED:
        return 0
    damage = fighter.guard if fighter.prepared == PREPARED_GUARD else fighter.estimate_damage()
    return PREPARED_PER_DAMAGE * damage


def _build_cell_move(verb: Action, fighter: Character, cell: int) -> Move[Character]:
    return Move(verb, fighter, None, NO_ARGUMENT, cell)


class Lookahead:
    """Searches one turn of `fighter`. With `caution` 0, it never guards, heals or prepares."""

    def __init__(self, battle: GridBattle, fighter: Character, caution: int) -> None:
        self.battle = battle
        self.fighter = fighter
        self.caution = caution
        self.opportunities = evaluation.OpportunityMap(battle, fighter, caution > 0)
        self.max_distance = self.opportunities.distances[fighter.cell] + battle.ruleset.sprint_cells
        grid = battle.get_grid()
        enemies = [enemy for enemy in battle.get_enemies(fighter) if caution and enemy.is_targetable()]
        ranked = [(grid.get_distance(fighter.cell, enemy.cell), enemy.index) for enemy in enemies]
        self.nearest_enemies = [battle.fighters[index] for _, index in sorted(ranked)[:MAX_THREATS]]
        self.threats: dict[int, ThreatMap] = {}

    def find_best_move(self) -> Move[Character]:
        recording, self.battle.recording = self.battle.recording, False
        best = self._search_turn(True, BEAM_WIDTH)
        self.battle.recording = recording
        return best.move

    def _search_turn(self, may_walk: bool, beam_width: int) -> ScoredMove:
        """Return the best next move, and the utility of the turn that it leads to."""
        battle, fighter = self.battle, self.fighter
        base_utility = self._evaluate_state()
        if battle.over or fighter.out:
            return ScoredMove(base_utility, Move(PASS, fighter))
        threats = self._get_threats()
        pass_utility = base_utility + self._evaluate_cell(fighter.cell, threats, False)
        best = ScoredMove(pass_utility, Move(PASS, fighter))
        if not fighter.actions:
            return best
        moves = self._select_actions(beam_width)
        if not battle.acted:
            moves += self._select_first_moves(threats, not moves)
        if may_walk and not battle.stepped:
            moves += self._select_walks(best, base_utility, threats)
        if self.caution and fighter.guard and not battle.stepped:
            moves.append(Move(verbs.GUARD, fighter))
        snapshot = battle.save_state() if moves else vec[i64]()
        for move in moves:
            move.verb.perform(battle, move)
            is_action = move.verb not in (verbs.MOVE, verbs.STEP, verbs.SPEND)
            next_width = max(beam_width - is_action, 1)
            result = self._search_turn(may_walk and move.verb is not verbs.MOVE, next_width)
            battle.restore_state(snapshot)
            if result.utility > best.utility:
                best = ScoredMove(result.utility, move)
        return best

    def _evaluate_state(self) -> int:
        """Return the part of the utility that does not depend on the fighter's final cell."""
        battle, fighter = self.battle, self.fighter
        utility = fighter.mp - EXHAUSTED_PER_DAMAGE * fighter.exhausted * fighter.estimate_damage()
        for other in battle.fighters:
            if other.out or (other.away and other.side != fighter.side):
                continue
            # Without this term, a hit that a shield absorbs would be no better than a pass.
            shield_utility = evaluation.FIRST_HP_UTILITY * other.effect_shield
            if other.side == fighter.side:
                utility += get_utility(other, other.hp) + shield_utility
                utility += _get_prepared_utility(other) if self.caution else 0
            else:
                utility -= get_utility(other, other.hp) + shield_utility + _get_prepared_utility(other)
        if battle.over and battle.get_winning_side() != NO_FIGHTER:
            has_won = battle.get_winning_side() == fighter.side
            return utility + (VICTORY_UTILITY if has_won else -VICTORY_UTILITY)
        for door in self.opportunities.doors:
            utility += evaluation.DOOR_UTILITY if battle.get_grid().kinds[door] == FLOOR else 0
        return utility

    def _get_threats(self) -> list[ThreatMap]:
        threats: list[ThreatMap] = []
        for enemy in self.nearest_enemies:
            if not enemy.out:
                key = enemy.cell * len(self.battle.fighters) + enemy.index
                if key not in self.threats:
                    self.threats[key] = ThreatMap(self.battle, enemy, self.fighter)
                threats.append(self.threats[key])
        return threats

    def _evaluate_cell(self, cell: int, threats: list[ThreatMap], will_guard: bool) -> int:
        """Return the utility of ending the turn in `cell`."""
        fighter = self.fighter
        is_guarded = will_guard or fighter.guarding or fighter.prepared == PREPARED_GUARD
        max_damage = total = 0
        for threat in threats:
            damage = threat.guarded_damage[cell] if is_guarded else threat.unguarded_damage[cell]
            max_damage, total = max(max_damage, damage), total + damage
        # Every enemy but the most dangerous counts half, since it may attack another target.
        hp_left = fighter.hp - (max_damage + total) // 2
        loss = get_utility(fighter, fighter.hp) - get_utility(fighter, hp_left) if total else 0
        distance = min(self.opportunities.distances[cell], self.max_distance)
        return -loss * self.caution // FULL_CAUTION - DISTANCE_PENALTY * distance

    def _select_walks(self, best: ScoredMove, base_utility: int, threats: list[ThreatMap]) -> list[Move[Character]]:
        """Return walks that enable an action; update `best` with those that end the turn."""
        battle, fighter = self.battle, self.fighter
        walk_map, beam = battle.get_walk_map(fighter), Beam(BEAM_WIDTH)
        for cell in walk_map.cells[1:]:
            actions_left = fighter.actions - battle.ruleset.get_walk_cost(walk_map.distances[cell])
            if actions_left < 0:
                break
            utility = base_utility + self._evaluate_cell(cell, threats, actions_left > 0)
            if utility > best.utility:
                best.utility, best.move = utility, _build_cell_move(verbs.MOVE, fighter, cell)
            if gain := actions_left * self.opportunities.gains[cell]:
                utility = self._evaluate_cell(cell, threats, False) + gain
                if beam.can_add(utility):
                    beam.add_move(utility, _build_cell_move(verbs.MOVE, fighter, cell))
        return beam.get_moves()

    def _select_first_moves(self, threats: list[ThreatMap], is_idle: bool) -> list[Move[Character]]:
        """Return the `step`, `spend` and `prepare` moves to try at the start of a turn."""
        battle, fighter, grid = self.battle, self.fighter, self.battle.get_grid()
        steps = Beam(BEAM_WIDTH)
        for cell in [] if battle.stepped else grid.get_neighbors(fighter.cell):
            if cell != NO_CELL and grid.is_free(cell) and self.opportunities.gains[cell]:
                utility = fighter.actions * self.opportunities.gains[cell]
                step = _build_cell_move(verbs.STEP, fighter, cell)
                steps.add_move(utility + self._evaluate_cell(cell, threats, False), step)
        moves = steps.get_moves()
        if fighter.prepared == PREPARED_ACTION:
            moves.append(Move(verbs.SPEND, fighter))
        elif fighter.prepared == NOT_PREPARED and self.caution and not battle.stepped:
            moves += [Move(verbs.PREPARE, fighter)] if is_idle else []
            moves += [Move(verbs.PREPARE, fighter, None, 0)] if fighter.guard else []
        return moves

    def _select_actions(self, beam_width: int) -> list[Move[Character]]:
        """Return the best attacks, spells, heals and unlocks from the fighter's cell."""
        battle, fighter, grid = self.battle, self.fighter, self.battle.get_grid()
        beam, charges = Beam(beam_width), Beam(1)
        for option, weapon in enumerate(fighter.weapons):
            if weapon.shape == RADIUS:
                move = Move(verbs.ATTACK, fighter, None, option)
                self._try_add_move(beam, move, self._evaluate_attack(weapon, fighter.cell))
                continue
            for target in self._get_targets_in_range(weapon):
                if target.side != fighter.side:
                    move = Move(verbs.ATTACK, fighter, target, option)
                    self._try_add_move(beam, move, self._evaluate_attack(weapon, target.cell))
            if weapon.shape == TOUCH and fighter.actions >= battle.ruleset.charge_actions:
                self._add_charges(charges, option)
        for option, spell in enumerate(fighter.spells):
            if spell.mp <= fighter.mp:
                self._add_casts(beam, option)
        for cell in [fighter.cell, *grid.get_neighbors(fighter.cell)]:
            if cell in self.opportunities.doors:
                move = _build_cell_move(verbs.UNLOCK, fighter, cell)
                self._try_add_move(beam, move, evaluation.DOOR_UTILITY)
            if self.caution and fighter.heal and grid.is_occupied(cell):
                ally = battle.fighters[grid.occupants[cell]]
                gain = get_gain(fighter, ally, fighter.heal)
                self._try_add_move(beam, Move(verbs.HEAL, fighter, ally), gain)
        return beam.get_moves() + charges.get_moves()

    def _add_charges(self, charges: Beam, option: int) -> None:
        battle, fighter, grid = self.battle, self.fighter, self.battle.get_grid()
        for direction in range(DIRECTION_COUNT):
            path = grid.get_free_line(fighter.cell, direction, battle.ruleset.charge_cells - 1)
            cell = grid.get_neighbors(path[-1])[direction] if path else NO_CELL
            if grid.is_occupied(cell):
                target = battle.fighters[grid.occupants[cell]]
                damage = battle.ruleset.get_damage(fighter.weapons[option], target, len(path))
                move = Move(verbs.CHARGE, fighter, target, option)
                self._try_add_move(charges, move, get_gain(fighter, target, -damage))

    def _add_casts(self, beam: Beam, option: int) -> None:
        battle, fighter, spell = self.battle, self.fighter, self.fighter.spells[option]
        moves: list[Move[Character]] = []
        if spell.shape == RADIUS:
            moves.append(Move(verbs.CAST, fighter, None, option))
        elif spell.shape == EXPLOSION:
            for direction in range(DIRECTION_COUNT):
                for cell in get_aim_cells(battle, fighter, spell, fighter.cell, direction):
                    moves.append(Move(verbs.CAST, fighter, None, option, cell))
        else:
            targets = self._get_targets_in_range(spell)
            for target in [*targets, fighter] if spell.shape == TOUCH else targets:
                moves.append(Move(verbs.CAST, fighter, target, option))
        for move in moves:
            aim_cell = battle.get_aim_cell(move)
            mp_cost = battle.get_mp_cost(spell, fighter.cell, aim_cell)
            self._try_add_move(beam, move, self._evaluate_attack(spell, aim_cell) - mp_cost)

    def _get_targets_in_range(self, attack: Attack) -> list[Character]:
        battle, occupants = self.battle, self.battle.get_grid().occupants
        return [
            battle.fighters[occupants[cell]]
            for direction in range(DIRECTION_COUNT)
            for cell in get_aim_cells(battle, self.fighter, attack, self.fighter.cell, direction)
            if occupants[cell] != NO_FIGHTER and not battle.fighters[occupants[cell]].away
        ]

    def _evaluate_attack(self, attack: Attack, aim_cell: int) -> int:
        battle, fighter = self.battle, self.fighter
        direction, total = battle.get_grid().get_direction(fighter.cell, aim_cell), 0
        for target in battle.get_targets(attack, fighter.cell, aim_cell):
            if target is fighter and attack.push:
                continue
            damage = evaluation.get_hp_loss(battle, attack, target, target.cell, direction)
            if damage > 0 and target.guarding:
                damage = max(damage - target.guard, 0)
            if damage > 0 or self.caution or target.side != fighter.side:
                total += get_gain(fighter, target, -damage)
        return total

    def _try_add_move(self, beam: Beam, move: Move[Character], utility: int) -> None:
        if utility > 0 and beam.can_add(utility) and move.verb.refusal(self.battle, move) is None:
            beam.add_move(utility, move)
