"""Warnings about a valid definition, from its outcome distributions for sample fighters."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, product

from statplay.errors import Problem
from statplay.formulas.action_rule import ROLL_NAMES, TARGET_PREFIX, ActionRule
from statplay.formulas.definition import Definition
from statplay.formulas.distribution import ActionDistribution, compute_distribution
from statplay.formulas.outcome_table import NO_EFFECT, Impact
from statplay.formulas.sheet import compute_hp, compute_resources
from statplay.formulas.validation import build_problem
from statplay.kit.formatting import format_list
from statplay.kit.formula import Values
from statplay.kit.formula_dice import FormulaError
from statplay.kit.formula_distribution import StepBudget, TooManyOutcomes

MAX_SAMPLES_PER_ACTION = 25


def build_start_values(definition: Definition, stats: Values, hp: int | None = None) -> dict[str, int]:
    """Return the variables of a fighter with `stats` at the start of a fight."""
    max_hp = hp or compute_hp(definition, stats)
    resources = {name: start for name, (start, _) in compute_resources(definition, stats).items()}
    return {**stats, **resources, "hp": max_hp, "max_hp": max_hp}


def build_inputs(rule: ActionRule, actor: Values, target: Values) -> tuple[int, ...]:
    values = {**actor, **rule.action.parameters, **{TARGET_PREFIX + name: target[name] for name in target}}
    return tuple(values[name] for name in rule.input_names)


def list_warnings(definition: Definition, rules: Sequence[ActionRule], fighters: Sequence[Values]) -> list[Problem]:
    """Analyze each action between pairs of `fighters` and of sheets at the defaults and the building limits."""
    samples, budget = [*fighters, *_iter_limit_values(definition)], StepBudget()
    warnings: list[Problem] = []
    can_end = False
    for rule in rules:
        all_inputs = list(dict.fromkeys(build_inputs(rule, *pair) for pair in product(samples[:12], repeat=2)))
        distributions, is_complete = [], 0 < len(all_inputs) <= MAX_SAMPLES_PER_ACTION
        for inputs in all_inputs[:MAX_SAMPLES_PER_ACTION]:
            values = dict(zip(rule.input_names, inputs, strict=True))
            try:
                distributions.append(compute_distribution(rule, values, budget))
            except TooManyOutcomes:
                is_complete = False
            except FormulaError as error:
                is_complete = False
                context = format_list([f"{name} = {value}" for name, value in values.items()])
                message = f"{error}{f', with {context}' if context else ''}; such a move is refused"
                if not any(warning.path == ("actions", rule.name) for warning in warnings):
                    warnings.append(Problem(message, "actions", path=("actions", rule.name)))
        if is_complete:
            warnings += _iter_unreachable_rows(rule, distributions)
        warnings += _iter_uncovered_ranges(rule, distributions)
        outcomes = [outcome for distribution in distributions for outcome in distribution.table.outcomes]
        impacts = [impact for outcome in outcomes for impact in (outcome.on_target, outcome.on_actor)]
        can_end = can_end or any(_is_harmful(definition, impact) for impact in impacts)
        can_end = can_end or (not is_complete and any(row.damage or row.self_damage for row in rule.action.outcomes))
    if not can_end:
        warnings.append(build_problem(("actions",), "no outcome deals damage, so a fight cannot end without the GM"))
    return warnings


def _iter_limit_values(definition: Definition) -> Iterator[Values]:
    for key in ("default", "max", "min"):
        bounds = {name: getattr(stat, key) for name, stat in definition.stats.items()}
        stats = {
            name: stat.default if bounds[name] is None else bounds[name] for name, stat in definition.stats.items()
        }
        with suppress(FormulaError):
            yield build_start_values(definition, stats)


def _iter_unreachable_rows(rule: ActionRule, distributions: list[ActionDistribution]) -> Iterator[Problem]:
    for index, row in enumerate(rule.rows):
        # The samples cover only the start of a fight, and not every stat.
        is_sampled = row.condition is None or set(row.condition.formula.names) <= {*ROLL_NAMES}
        if is_sampled and not any(distribution.row_probabilities[index] for distribution in distributions):
            message = "this row can never apply without a modifier or other stats"
            yield build_problem(("actions", rule.name, "outcomes", index, "when"), message)


def _iter_uncovered_ranges(rule: ActionRule, distributions: list[ActionDistribution]) -> Iterator[Problem]:
    values = sorted({value for distribution in distributions for value in distribution.uncovered})
    if values and rule.rows and (rule.roll or rule.opposed):
        runs = [[value for _, value in run] for _, run in groupby(enumerate(values), lambda item: item[1] - item[0])]
        ranges = format_list([f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs], "or", 5)
        message = f"no row covers {distributions[0].variable} = {ranges}, so nothing happens there"
        yield build_problem(("actions", rule.name, "outcomes"), message)


def _is_harmful(definition: Definition, impact: Impact) -> bool:
    if impact.effect_index == NO_EFFECT:
        return impact.damage > 0
    return impact.damage > 0 or (list(definition.effects.values())[impact.effect_index].hp_per_turn or 0) < 0
