"""Converts a formula's roll to the report that an event carries."""

import re

from statplay.engine.events import Term
from statplay.engine.fighter import Fighter
from statplay.formulas.action_rule import TARGET_PREFIX
from statplay.formulas.events import RollReport
from statplay.kit.formula import FormulaRoll

_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]*")


def build_roll_report(
    purpose: str, result: FormulaRoll, values: dict[str, int], terms: list[Term], actor: Fighter, target: Fighter
) -> RollReport:
    """`values` are the formula's variables, and `terms` the modifiers that are added to its total."""
    sources: dict[Fighter, None] = {}

    def format_variable(match: re.Match[str]) -> str:
        name = match[0].casefold()
        if name not in values:
            return match[0]
        sources[target if name.startswith(TARGET_PREFIX) else actor] = None
        return f"{values[name]} {name.removeprefix(TARGET_PREFIX)}"

    breakdown = _NAME.sub(format_variable, result.format_breakdown())
    total = result.total + sum(term.amount for term in terms)
    return RollReport(purpose, breakdown, result.format_dice(), tuple(terms), total, tuple(sources))
