"""Parses the `WHO EXPRESSION` arguments of GM commands."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from statplay.engine.fighter import Fighter
from statplay.errors import Ambiguous, NotFound, Unreadable
from statplay.kit.formatting import quote_value
from statplay.parsing.tokenizer import Word
from statplay.referee.fight_state import FightState
from statplay.referee.fighter_selection import resolve_fighters
lazy from statplay.kit.formula import Formula
lazy from statplay.kit.formula_parser import parse_formula
lazy from statplay.parsing.dice_notation import read_expression

MAX_EXPRESSION_WORDS = 40
_DICE_OR_OPERATOR = re.compile(r"(?<![^\W\d])d[\d%]|[+*/(]", re.I)


def parse_roll_formula(text: str, *, allow_names: bool = False, require_dice: bool = True) -> Formula:
    """Parse all of `text`. The dice of a range such as `0-99` are reported as the numbers in it."""
    expression = read_expression(text, allow_names=allow_names, require_dice=require_dice)
    if expression.label:
        raise Unreadable(f"did not expect {quote_value(expression.label)}. Put -- before a label.")
    if expression.bonus and (match := re.fullmatch(r"(\d+) ?- ?(\d+)", text)):
        return parse_formula(f"random({match[1]}, {match[2]})")
    return expression.formula


def split_selection[T](
    fight_state: FightState, words: Sequence[Word], parse_expression: Callable[[str], T], usage: str
) -> tuple[list[Fighter], T]:
    """Split `words` into the longest WHO that resolves and leaves a valid expression."""
    texts = [f'"{word.text}"' if word.is_quoted else word.text for word in words]
    splits = [
        (" ".join(texts[:index]), " ".join(word.text for word in words[index:]))
        for index in range(len(words) - 1, max(len(words) - 1 - MAX_EXPRESSION_WORDS, 0), -1)
    ]
    selection_error: NotFound | Ambiguous | None = None
    unresolved_selection = ""
    expression_errors: dict[str, Unreadable | Ambiguous] = {}
    for selection, expression_text in splits:
        try:
            expression = parse_expression(expression_text)
        except (Unreadable, Ambiguous) as error:
            expression_errors[selection] = error
            continue
        try:
            return resolve_fighters(fight_state, selection), expression
        except (NotFound, Ambiguous) as error:
            selection_error, unresolved_selection = error, selection
    # If the shortest WHO that leaves an expression has no dice in it, the error is in that WHO.
    if selection_error and not _DICE_OR_OPERATOR.search(unresolved_selection):
        raise selection_error
    for selection, expression_error in expression_errors.items():
        with suppress(NotFound, Ambiguous):
            resolve_fighters(fight_state, selection)
            raise Unreadable(f"{str(expression_error).rstrip('.')}. The form is {usage}")
    raise selection_error or Unreadable(f"the form is {usage}")
