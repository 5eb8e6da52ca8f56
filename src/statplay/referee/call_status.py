"""The open call in a fight's status. Players may see all of it."""

from typing import TypedDict

from statplay.kit.formatting import format_list
from statplay.kit.text import Line, Span, line
from statplay.referee.call_state import CallState
from statplay.referee.fight_state import FightState


class CallStatus(TypedDict):
    """`target` is None if there is none or it names a number. `dice` is empty if it varies by fighter."""

    label: str
    expression: str
    target: int | None
    under: bool
    text: str
    dice: str
    waiting_for: list[str]
    rolled: list[str]


def find_call_status(fight_state: FightState) -> CallStatus | None:
    """Return None unless a call is open."""
    call_state = CallState(fight_state)
    call, pending = call_state.get_open_call(), call_state.list_pending()
    if call is None or not pending:
        return None
    specs = [] if call.has_variable_dice else call.list_dice(pending[0])
    return {
        "label": call.label,
        "expression": call.expression,
        "target": int(call.target) if call.target.removeprefix("-").isdecimal() else None,
        "under": call.under,
        "text": call.format_requirement(),
        "dice": ", ".join(f"{spec.dice_count}d{spec.sides}" for spec in specs),
        "waiting_for": [fighter.name for fighter in pending],
        "rolled": [fighter.name for fighter, _ in call_state.list_answers()],
    }


def build_call_prompt(fight_state: FightState, max_name_count: int | None) -> list[Line]:
    """Return the line that lists who has yet to answer, or no line unless a call is open."""
    call_state = CallState(fight_state)
    if (call := call_state.get_open_call()) is None:
        return []
    names = format_list([fighter.name for fighter in call_state.list_pending()], max_count=max_name_count)
    return [line(Span(f"Still to roll {call.format_title()}: ", "strong"), names, ".")]
