"""The GM's own dice: `gm roll`, open or hidden, and the amounts of `gm damage` and `gm heal`."""

import hmac

from statplay import limits
from statplay.engine.fighter import NO_FIGHTER, Fighter
from statplay.errors import Illegal, Unreadable
from statplay.kit.text import Span, line
from statplay.parsing.tokenizer import ReportedDie, format_faces, tokenize_line
from statplay.referee.call_events import GmDamaged, GmHealed, record_event
from statplay.referee.call_state import CallState
from statplay.referee.committed_dice import FIGHT_OWNER
from statplay.referee.entry_builder import EntryBuilder
from statplay.referee.fighter_selection import format_selection
from statplay.referee.gm_arguments import parse_roll_formula, split_selection
from statplay.referee.gm_command import GmCommand
from statplay.referee.gm_edits import revive_fighter
from statplay.referee.move_execution import resume_battle
lazy from statplay.kit.formula import Formula, FormulaRoll

_AMOUNT_ARGUMENTS = "WHO AMOUNT (half)"
_ROLL_ARGUMENTS = "(hidden) EXPRESSION (-- LABEL)"
_HIDDEN_ROLL_PREFIX = "hidden_roll."


def reveal_hidden_rolls(builder: EntryBuilder) -> None:
    """Add a line for each hidden roll that is not undone."""
    for text in _list_hidden_rolls(builder):
        builder.add_line(Span("Hidden roll", "strong"), f" {text}.")


def _list_hidden_rolls(builder: EntryBuilder) -> list[str]:
    fields, texts = builder.fight_state.extra_state, list[str]()
    while isinstance(stored := fields.get(f"{_HIDDEN_ROLL_PREFIX}{len(texts)}"), dict):
        texts.append(str(stored.get("text")))
    return texts


def _roll_for_gm(builder: EntryBuilder, text: str) -> None:
    tokens = tokenize_line(text)
    words = [word.text for word in tokens.words if word.text.casefold() != "hidden"]
    is_hidden = len(words) < len(tokens.words)
    if not words:
        raise Unreadable(f"the form is gm roll {_ROLL_ARGUMENTS}")
    formula = parse_roll_formula(" ".join(words))
    result_text = _format_result(_roll_formula(builder, formula, "roll", tokens.dice), tokens.emote)
    canonical_text = _format_expression(formula, tokens.dice) + (f" -- {tokens.emote}" if tokens.emote else "")
    builder.canonical_moves.append(f"gm roll {'hidden ' if is_hidden else ''}{canonical_text}")
    label = Span("The GM", "name")
    if not is_hidden:
        builder.add_line(label, f" rolls {result_text}.")
        return
    builder.had_secrets = builder.data["hidden"] = True
    index = len(_list_hidden_rolls(builder))
    # Entry hashes are public, so without a salt a player could hash each possible result and compare.
    salt = hmac.digest(builder.secret, f"hidden roll {index}".encode(), "sha256").hex()
    stored = {"text": f"in round {builder.round}, {result_text}", "salt": salt}
    builder.fight_state.extra_state[f"{_HIDDEN_ROLL_PREFIX}{index}"] = stored
    builder.add_line(label, f" rolls {result_text} (hidden).", public=line(label, " makes a hidden roll."))


def _apply_damage(builder: EntryBuilder, text: str) -> None:
    for fighter, amount, suffix in _roll_amounts(builder, text, "damage"):
        builder.add_gm_line(f"{amount} damage to {fighter.name}{suffix}.")
        record_event(builder, GmDamaged(fighter, amount))
        builder.battle.set_hp(fighter, max(fighter.hp - builder.battle.adjust_damage(fighter, amount), 0))
    resume_battle(builder)


def _apply_healing(builder: EntryBuilder, text: str) -> None:
    for fighter, amount, suffix in _roll_amounts(builder, text, "heal"):
        builder.add_gm_line(f"{fighter.name} is healed for {amount}{suffix}.")
        record_event(builder, GmHealed(fighter, amount))
        builder.battle.set_hp(fighter, min(fighter.hp + amount, fighter.max_hp))
        if amount:
            revive_fighter(builder, fighter)
    resume_battle(builder)


def _roll_amounts(builder: EntryBuilder, text: str, verb: str) -> list[tuple[Fighter, int, str]]:
    """Roll once, and return each selected fighter with its amount and a note if that is halved."""
    fight_state, tokens = builder.fight_state, tokenize_line(text)
    has_half = bool(tokens.words) and tokens.words[-1].text.casefold() == "half"
    words = tokens.words[:-1] if has_half else tokens.words
    fighters, formula = split_selection(fight_state, words, _parse_amount, f"gm {verb} {_AMOUNT_ARGUMENTS}")
    halved = CallState(fight_state).list_by_outcome(passed=True) if has_half else []
    result = _roll_formula(builder, formula, verb, tokens.dice)
    # A rolled amount is clamped, since a rejection must not depend on the dice.
    amount = min(max(result.total, 0), limits.MAX_HP)
    if amount != result.total and not formula.has_dice:
        hint = f"; for the opposite, use gm {'heal' if verb == 'damage' else 'damage'}" if result.total < 0 else ""
        raise Illegal(f"the amount must be from 0 to {limits.MAX_HP:,}{hint}")
    amount_text = _format_expression(formula, tokens.dice) if formula.has_dice else amount
    half_suffix = " half" if has_half else ""
    builder.canonical_moves.append(f"gm {verb} {format_selection(fighters)} {amount_text}{half_suffix}")
    if tokens.emote:
        builder.add_line(Span(tokens.emote, "emote"))
    if formula.has_dice:
        builder.add_line(Span("The GM", "name"), f" rolls {_format_result(result)}.")
    return [(fighter, amount // 2, " (half)") if fighter in halved else (fighter, amount, "") for fighter in fighters]


def _parse_amount(text: str) -> Formula:
    formula = parse_roll_formula(text, allow_names=True, require_dice=False)
    if formula.names:
        raise Unreadable(f'the amount is a number or dice, the same for all; it cannot name "{formula.names[0]}"')
    return formula


def _roll_formula(
    builder: EntryBuilder, formula: Formula, purpose: str, reported_dice: list[ReportedDie] | None
) -> FormulaRoll:
    dice = builder.use_dice(FIGHT_OWNER, "gm", reported_dice)
    result = formula.roll(dice, NO_FIGHTER, purpose)
    dice.require_all_used()
    return result


def _format_expression(formula: Formula, reported_dice: list[ReportedDie] | None) -> str:
    return f"{formula.text} {format_faces(reported_dice)}" if reported_dice else formula.text


def _format_result(result: FormulaRoll, label: str = "") -> str:
    """Format `Ambush (2d6+1): (4+2)+1 = 7`."""
    title, breakdown = f"{label} ({result.text})" if label else result.text, result.format_breakdown()
    return f"{title}: {breakdown}" if breakdown == str(result.total) else f"{title}: {breakdown} = {result.total}"


COMMANDS = (
    GmCommand("damage", _AMOUNT_ARGUMENTS, _apply_damage, "Take HP away: a number, or dice rolled once for all."),
    GmCommand("heal", _AMOUNT_ARGUMENTS, _apply_healing, "Give HP back; this revives a fighter who is out."),
    GmCommand("roll", _ROLL_ARGUMENTS, _roll_for_gm, "Roll on the record, openly or hidden until the close."),
)
