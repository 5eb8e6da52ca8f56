"""One verb for each action of a definition, and `defend`."""

from typing import Final

from statplay.engine.moves import (
    ALLY,
    ANSWER,
    ANY_TIME,
    ANYONE,
    ENEMY,
    NO_ARGUMENT,
    OPTION,
    TURN,
    Move,
    Parameter,
    Verb,
)
from statplay.formulas.definition import DEFEND_VERB, MAX_AMOUNT
from statplay.formulas.fighter import UNLIMITED_TARGETS, ActionSlot, CompiledAction, FormulaFighter
from statplay.formulas.rules import FormulaBattle
from statplay.kit.formatting import format_count, quote_value
from statplay.kit.name_matching import find_choice, suggest_choice

ALL_OPTION: Final = "all"
# The number of targets that a move may name, for an action that takes any number.
MAX_NAMED_TARGETS: Final = 8
_PARAMETER_KINDS: Final = {"enemy": ENEMY, "ally": ALLY, "any": ANYONE}


def _build_parameters(action: CompiledAction) -> tuple[Parameter, ...]:
    if action.target_kind == "self":
        return ()
    kind = _PARAMETER_KINDS[action.target_kind]
    if action.max_targets == 1:
        return (Parameter("TARGET", kind),)
    count = MAX_NAMED_TARGETS if action.max_targets == UNLIMITED_TARGETS else action.max_targets
    targets = [Parameter(f"TARGET{number}", kind, True) for number in range(1, count + 1)]
    return (*targets, Parameter("SIDE", OPTION, True))


def list_candidates(battle: FormulaBattle, action: CompiledAction, actor: FormulaFighter) -> list[FormulaFighter]:
    """Return the fighters in play whom `action` may target, in file order."""
    kind = action.target_kind
    if kind == "self":
        return [actor]
    group = (
        battle.fighters if kind == "any" else battle.get_allies(actor) if kind == "ally" else battle.get_enemies(actor)
    )
    return [fighter for fighter in group if fighter.is_targetable()]


class ActionVerb(Verb[FormulaBattle, FormulaFighter]):
    """An action with several targets takes their names, a side, or by default every candidate."""

    def __init__(self, action: CompiledAction, summary: str) -> None:
        timing = ANY_TIME if action.is_any_time else TURN
        super().__init__(action.name, summary, _build_parameters(action), timing, action.has_roll)
        self.action: Final = action
        self.value_names = tuple(action.parameter_names)

    def options(self, battle: FormulaBattle, actor: FormulaFighter) -> list[str]:
        if self.action.max_targets == 1:
            return []
        # A fighter's name takes precedence over an identical option.
        names = [fighter.name for fighter in battle.fighters]
        return [option for option in [ALL_OPTION, *battle.side_names] if not find_choice(option, names)]

    def list_targets(self, battle: FormulaBattle, move: Move[FormulaFighter]) -> list[FormulaFighter]:
        if move.has_target:
            return move.get_targets()
        candidates = list_candidates(battle, self.action, move.actor)
        if move.option == NO_ARGUMENT:
            return candidates
        option = self.options(battle, move.actor)[move.option]
        if option not in battle.side_names:
            return candidates
        return [fighter for fighter in candidates if battle.side_names[fighter.side] == option]

    def refusal(self, battle: FormulaBattle, move: Move[FormulaFighter]) -> str | None:
        slot = move.actor.find_slot(self.action)
        if slot is None:
            return f"{move.actor.name} does not have the action {self.name}"
        if not move.actor.can_use(slot):
            return _describe_unavailable(move.actor, slot)
        return self._validate_named_values(move) or self._validate_targets(battle, move)

    def _validate_named_values(self, move: Move[FormulaFighter]) -> str | None:
        names = [name for name, _ in move.named_values]
        for name, value in move.named_values:
            if name not in self.value_names:
                return f"{self.name} has no parameter {quote_value(name)}. {suggest_choice(name, self.value_names)}"
            if names.count(name) > 1:
                return f"{name} is stated twice"
            if abs(value) > MAX_AMOUNT:
                return f"{name} must be at most {MAX_AMOUNT:,}, up or down"
        return None

    def _validate_targets(self, battle: FormulaBattle, move: Move[FormulaFighter]) -> str | None:
        targets, max_targets = self.list_targets(battle, move), self.action.max_targets
        if move.has_target and move.option != NO_ARGUMENT:
            return f"{self.name} takes a side or names, not both"
        if not targets:
            return f"{self.name} has no target there"
        if len(targets) > max_targets:
            return f"{self.name} takes at most {max_targets} targets; name them"
        if len({int(target.index) for target in targets}) < len(targets):
            return f"{self.name} names one target twice"
        return None

    def is_ruling(self, move: Move[FormulaFighter]) -> bool:
        slot = move.actor.find_slot(self.action)
        return move.option != NO_ARGUMENT or (slot is not None and slot.is_used_this_turn)

    def perform(self, battle: FormulaBattle, move: Move[FormulaFighter]) -> None:
        action = self.action
        is_unmodified = action.max_targets == 1 and not (move.modifier or move.named_values)
        if is_unmodified and battle.try_cached_action(action, move.actor, move.target):
            return
        slot = move.actor.find_slot(action)
        assert slot is not None
        parameters = action.default_parameters
        if move.named_values:
            parameters = list(parameters)
            for name, value in move.named_values:
                parameters[action.parameter_names.index(name)] = value
        targets = [move.target] if action.max_targets == 1 else self.list_targets(battle, move)
        battle.use_action(slot, move.actor, targets, parameters, move.modifier)


def _describe_unavailable(actor: FormulaFighter, slot: ActionSlot) -> str:
    action = slot.action
    if action.uses and not slot.uses_left:
        return f"{actor.name} has no uses of {action.name} left"
    if slot.cooldown_left:
        return f"{action.name} is on cooldown for {format_count(int(slot.cooldown_left), 'more turn')} of {actor.name}"
    for index, amount in action.costs:
        pool = actor.resources[index]
        if int(pool.amount) < amount:
            return f"{action.name} costs {amount} {pool.name}, and {actor.name} has {pool.amount}"
    return f"{action.name} costs {action.hp_cost} HP, and {actor.name} must keep at least 1"


class DefendVerb(Verb[FormulaBattle, FormulaFighter]):
    def __init__(self, allows_cover: bool) -> None:
        summary = "Make the opposed roll" + (", or make it in an ally's place." if allows_cover else ".")
        parameters = (Parameter("ALLY", ALLY, True),) if allows_cover else ()
        super().__init__(DEFEND_VERB, summary, parameters, ANSWER, True)

    def get_target(self, battle: FormulaBattle, move: Move[FormulaFighter]) -> FormulaFighter:
        """Return the fighter whose defense `move` makes."""
        defenders = battle.list_defenders()
        if move.has_target or move.actor in defenders:
            return move.target
        allies = [defender for defender in defenders if defender.side == move.actor.side]
        return allies[0] if allies else move.actor

    def refusal(self, battle: FormulaBattle, move: Move[FormulaFighter]) -> str | None:
        target, action = self.get_target(battle, move), battle.get_pending_action()
        if target not in battle.list_defenders():
            return f"{target.name} has no defense to make"
        if target is not move.actor and not action.allows_cover:
            return f"no ally may cover against {action.name}"
        return None

    def perform(self, battle: FormulaBattle, move: Move[FormulaFighter]) -> None:
        battle.resolve_defense(move.actor, self.get_target(battle, move), move.modifier)
