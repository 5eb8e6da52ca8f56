"""The exact distribution of an action's outcomes, computed once for each set of inputs."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

from statplay.formulas.action_rule import EMPTY_OUTCOME, ActionRule, LocatedFormula, build_roll_values, clamp_total
from statplay.formulas.outcome_table import NO_ROW, Impact, Outcome, OutcomeTable
from statplay.kit.formula import Conditional, Constant, Node, Operation, Values, Variable
from statplay.kit.formula_distribution import StepBudget, TooManyOutcomes, combine_weights, count_rolls, count_totals

MAX_CACHED_DISTRIBUTIONS = 4096
MAX_OUTCOMES = 1_000
# The number of multiplications in a convolution that cost as much as one budget step.
_PRODUCTS_PER_STEP = 10
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")

# A roll's total and natural.
type Rolled = tuple[int, int]


@dataclass(frozen=True)
class ActionDistribution:
    """`uncovered` holds the values of `variable` (`roll`, `opposed` or `margin`) at which no row may apply."""

    table: OutcomeTable
    row_probabilities: list[float]
    variable: str
    uncovered: list[int]


@lru_cache(maxsize=MAX_CACHED_DISTRIBUTIONS)
def get_distribution(
    rule: ActionRule, inputs: tuple[int, ...], roll_bonus: int, defense_bonus: int, rolled: Rolled | None
) -> ActionDistribution | None:
    """Return None if there are too many outcomes. `inputs` are the values of `rule.input_names`.

    With `rolled`, the actor's roll is already made.
    """
    values = dict(zip(rule.input_names, inputs, strict=True))
    try:
        return compute_distribution(rule, values, StepBudget(), roll_bonus, defense_bonus, rolled)
    except TooManyOutcomes:
        return None


def compute_distribution(
    rule: ActionRule,
    inputs: Values,
    budget: StepBudget,
    roll_bonus: int = 0,
    defense_bonus: int = 0,
    rolled: Rolled | None = None,
) -> ActionDistribution:
    variable = "margin" if rule.roll and rule.opposed else "opposed" if rule.opposed else "roll"
    uncovered: set[int] = set()
    # The weight of each row, by the values of the variables that its amounts read.
    cases: dict[tuple[int, tuple[tuple[str, int], ...]], int] = defaultdict(int)
    amount_names = [sorted({name for amount in row.amounts for name in amount.formula.names}) for row in rule.rows]
    step_count = (
        1 + len(rule.rows) // 10 + sum(len(row.condition.formula.text) for row in rule.rows if row.condition) // 8
    )
    for roll_values, weight in _iter_rolls(rule, inputs, budget, (roll_bonus, defense_bonus), rolled):
        budget.consume_steps(step_count)
        values = {**inputs, **roll_values}
        row_index = rule.select_row(values)
        if row_index == NO_ROW:
            uncovered.add(values[variable])
        names = amount_names[row_index] if row_index != NO_ROW else []
        cases[row_index, tuple((name, values[name]) for name in names)] += weight
    row_weights: dict[int, int] = defaultdict(int)
    outcomes: dict[Any, Outcome] = {}
    components = []
    for (row_index, items), weight in cases.items():
        row_weights[row_index] += weight
        outcome_weights: dict[Any, int] = defaultdict(int)
        for outcome, outcome_weight in _iter_outcomes(rule, row_index, dict(items), budget):
            key = _get_impact_key(outcome.on_target), _get_impact_key(outcome.on_actor)
            outcomes.setdefault(key, outcome)
            outcome_weights[key] += outcome_weight
        if len(outcomes) > MAX_OUTCOMES:
            raise TooManyOutcomes(f"{rule.name} has more than {MAX_OUTCOMES:,} outcomes")
        components.append((weight, outcome_weights))
    weights, total = combine_weights(components), sum(row_weights.values())
    table = OutcomeTable([outcomes[key] for key in weights], list(weights.values()))
    row_probabilities = [row_weights[index] / total for index in range(len(rule.rows))]
    return ActionDistribution(table, row_probabilities, variable, sorted(uncovered)[:MAX_OUTCOMES])


def _get_impact_key(impact: Impact) -> tuple[Any, ...]:
    return impact.damage, impact.heal, impact.effect_index, *impact.resource_values


def _iter_outcomes(
    rule: ActionRule, row_index: int, values: Values, budget: StepBudget
) -> Iterator[tuple[Outcome, int]]:
    if row_index == NO_ROW:
        yield EMPTY_OUTCOME, 1
        return
    row, distributions = rule.rows[row_index], []
    for amount in row.amounts:
        with amount.locate_errors():
            distributions.append(count_totals(amount.formula, values, budget).items())
    budget.consume_steps(5 * math.prod(map(len, distributions)))
    for combination in product(*distributions):
        yield row.build_outcome([total for total, _ in combination]), math.prod(weight for _, weight in combination)


def _iter_rolls(
    rule: ActionRule, inputs: Values, budget: StepBudget, bonuses: tuple[int, int], rolled: Rolled | None
) -> Iterator[tuple[dict[str, int], int]]:
    """Yield the values of `ROLL_NAMES` that the rows can distinguish, with their weights."""

    def count_side(located: LocatedFormula | None, natural_name: str, bonus: int) -> dict[Rolled, int]:
        if located is None:
            return {(0, 0): 1}
        with located.locate_errors():
            counts = count_rolls(located.formula, inputs, budget, track_natural=natural_name in rule.roll_names)
        weights: dict[Rolled, int] = defaultdict(int)
        for (total, natural), weight in counts.items():
            weights[clamp_total(total + bonus), clamp_total(natural)] += weight
        return weights

    rolls = {rolled: 1} if rolled else count_side(rule.roll, "natural", bonuses[0])
    defenses = count_side(rule.opposed, "opposed_natural", bonuses[1])
    if not (rule.roll and rule.opposed and _is_margin_only(rule)):
        budget.consume_steps(len(rolls) * len(defenses))
        for (roll, roll_weight), (defense, defense_weight) in product(rolls.items(), defenses.items()):
            yield build_roll_values(*roll, *defense), roll_weight * defense_weight
        return
    budget.consume_steps(len(rolls) * len(defenses) // _PRODUCTS_PER_STEP)
    margins: dict[int, int] = defaultdict(int)
    for (roll_total, _), roll_weight in rolls.items():
        for (defense_total, _), defense_weight in defenses.items():
            margins[roll_total - defense_total] += roll_weight * defense_weight
    for margin, weight in margins.items():
        yield build_roll_values(margin, 0, 0, 0), weight


def _is_margin_only(rule: ActionRule) -> bool:
    """Return whether adding one number to both `roll` and `opposed` changes no row."""
    has_intervals = any(row.interval for row in rule.rows)
    return not has_intervals and all(_compute_slope(formula.root) == 0 for formula in rule.row_formulas)


def _compute_slope(node: Node) -> int | None:
    """Return the change of `node` when `roll` and `opposed` both rise by 1, or None if it is not constant."""
    match node:
        case Constant():
            return 0
        case Variable(name):
            return None if name in ("natural", "opposed_natural") else int(name in ("roll", "opposed"))
        case Operation(operator, operands):
            slopes = list(map(_compute_slope, operands))
            left, right = slopes[0], slopes[-1]
            if left is None or right is None:
                return None
            if operator in ("+", "-"):
                return left + right if operator == "+" else left - right
            return 0 if left == right and (operator in _COMPARISONS or left == 0) else None
        case Conditional():
            children = [node.condition, node.if_true, node.if_false]
        case _:
            children = [node.left, node.right]
    return 0 if all(_compute_slope(child) == 0 for child in children) else None
