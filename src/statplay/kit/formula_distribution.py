"""The exact distribution of a formula, as integer weights."""

import math
from collections import defaultdict
from itertools import product

from statplay.kit.formula import (
    Conditional,
    Constant,
    Formula,
    Node,
    Number,
    Operation,
    Values,
    Variable,
    apply_operator,
    get_value,
)
from statplay.kit.formula_dice import FormulaError, get_roll

MAX_DISTRIBUTION_STEPS = 250_000
# The number of `DiceSpec.estimate_steps` that cost as much as one step here.
_GROUP_STEPS_PER_STEP = 10
MAX_WEIGHT_BITS = 4096

# The weight of each (value, natural).
type _Weights = dict[tuple[Number, int], int]


class TooManyOutcomes(FormulaError):
    """A distribution exceeds its `StepBudget`."""


class StepBudget:
    """Limits the work of one or several distributions."""

    def __init__(self, step_count: int = MAX_DISTRIBUTION_STEPS) -> None:
        self.remaining_steps = step_count

    def consume_steps(self, step_count: int) -> None:
        self.remaining_steps -= step_count
        if self.remaining_steps < 0:
            raise TooManyOutcomes("there are too many outcomes to list; use fewer or smaller dice")


def count_totals(formula: Formula, values: Values | None = None, budget: StepBudget | None = None) -> dict[int, int]:
    """Return the weight of each total, in ascending order."""
    weights = count_rolls(formula, values or {}, budget or StepBudget(), track_natural=False)
    return {total: weight for (total, _), weight in weights.items()}


def count_rolls(
    formula: Formula, values: Values, budget: StepBudget, *, track_natural: bool = True
) -> dict[tuple[int, int], int]:
    """Return the weight of each (total, natural), in ascending order. Unless `track_natural`, natural is 0."""
    weights: dict[tuple[int, int], int] = defaultdict(int)
    for (value, natural), weight in _Counter(values, budget, track_natural).count_node(formula.root).items():
        weights[math.floor(value), natural] += weight
    return dict(sorted(weights.items()))


def combine_weights[K](components: list[tuple[int, dict[K, int]]]) -> dict[K, int]:
    """Return the mixture of distributions, each of which is given after its own weight."""
    totals = [sum(weights.values()) for _, weights in components]
    common_total = math.lcm(*totals)
    if common_total.bit_length() > MAX_WEIGHT_BITS:
        raise TooManyOutcomes("there are too many outcomes to list; use fewer or smaller dice")
    mixture: dict[K, int] = defaultdict(int)
    for (component_weight, weights), total in zip(components, totals, strict=True):
        scale = component_weight * (common_total // total)
        for key, weight in weights.items():
            mixture[key] += scale * weight
    return dict(mixture)


class _Counter:
    def __init__(self, values: Values, budget: StepBudget, track_natural: bool) -> None:
        self.values = values
        self.budget = budget
        self.track_natural = track_natural

    def count_node(self, node: Node) -> _Weights:
        match node:
            case Constant():
                return {(node.value, 0): 1}
            case Variable():
                return {(get_value(self.values, node.name), 0): 1}
            case Operation():
                return self._count_operation(node)
            case Conditional():
                return self._count_conditional(node)
        components: list[tuple[int, _Weights]] = []
        operands = product(self.count_node(node.left).items(), self.count_node(node.right).items())
        for ((left, _), left_weight), ((right, _), right_weight) in operands:
            spec = node.build_spec(left, right)
            self.budget.consume_steps(spec.keep * spec.sides + 1 + spec.estimate_steps() // _GROUP_STEPS_PER_STEP)
            counts = get_roll(spec).count_outcomes()
            weights: _Weights = {(value, value if self.track_natural else 0): counts[value] for value in counts}
            components.append((left_weight * right_weight, weights))
        return combine_weights(components)

    def _count_operation(self, node: Operation) -> _Weights:
        operands = list(map(self.count_node, node.operands))
        self.budget.consume_steps(math.prod(map(len, operands)))
        weights: _Weights = defaultdict(int)
        if len(operands) == 1:
            for (value, natural), weight in operands[0].items():
                weights[apply_operator(node.operator, value), natural] += weight
            return weights
        for (left, left_natural), left_weight in operands[0].items():
            for (right, right_natural), right_weight in operands[1].items():
                key = apply_operator(node.operator, left, right), left_natural + right_natural
                weights[key] += left_weight * right_weight
        return weights

    def _count_conditional(self, node: Conditional) -> _Weights:
        branches: dict[bool, _Weights] = {}
        components: list[tuple[int, _Weights]] = []
        for (condition, condition_natural), weight in self.count_node(node.condition).items():
            is_true = bool(condition)
            if is_true not in branches:
                branches[is_true] = self.count_node(node.if_true if is_true else node.if_false)
            branch = branches[is_true]
            self.budget.consume_steps(len(branch))
            shifted = {(value, natural + condition_natural): count for (value, natural), count in branch.items()}
            components.append((weight, shifted))
        return combine_weights(components)
