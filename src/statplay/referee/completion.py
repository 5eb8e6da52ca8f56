"""Completion of a partly typed move."""

from statplay.engine.legality import list_legal_moves
from statplay.kit.name_matching import normalize_name
from statplay.parsing.moves import format_move, format_name
from statplay.referee.call_moves import format_roll_move
from statplay.referee.call_state import CallState
from statplay.referee.fight_state import FightState
from statplay.referee.fighter_selection import list_group_keywords
from statplay.referee.gm_command import GmCommand
from statplay.referee.gm_commands import GM_COMMANDS
from statplay.referee.principal import GM, Principal


def list_completions(state: FightState, input_text: str, principal: Principal = GM) -> list[str]:
    """List the legal moves that start with `input_text`, or else actor and command prefixes."""
    battle, prefix = state.battle, normalize_name(_expand_actor_name(state, input_text))

    def is_match(text: str) -> bool:
        return normalize_name(text).startswith(prefix)

    pending = list(filter(principal.can_control, state.get_pending_fighters()))
    named = [fighter for fighter in pending if prefix.startswith(normalize_name(fighter.name))]
    moves = []
    for actor in named or (pending if len(pending) == 1 else []):
        for move in list_legal_moves(battle, actor):
            text = format_move(battle, move)
            if is_match(text) or is_match(text.removeprefix(format_name(actor.name))):
                moves.append(text)
    stems = [] if moves else [format_name(fighter.name) for fighter in pending]
    answers = map(format_roll_move, filter(principal.can_control, CallState(state).list_pending()))
    moves += [text for text in answers if is_match(text) or is_match("roll")]
    for command in GM_COMMANDS.values() if principal.is_gm and not state.closed else ():
        stem = f"gm {command.name}"
        arguments = _list_first_arguments(state, command) if prefix.startswith(normalize_name(stem)) else []
        command_stems = [f"{stem} {argument}" for argument in arguments]
        if command.name in ("effect", "clear"):
            typed_stems = [text for text in command_stems if prefix.startswith(normalize_name(text))]
            command_stems += [f"{text} {name}" for text in typed_stems for name in _list_effect_names(state, command)]
        stems += command_stems or [stem]
    return moves + list(filter(is_match, stems))


def _list_first_arguments(state: FightState, command: GmCommand) -> list[str]:
    usage, names = command.arguments.lstrip("("), [fighter.name for fighter in state.get_present_fighters()]
    if usage.startswith("WHO"):
        return list(map(format_name, dict.fromkeys([*names, *state.setup.sides, *list_group_keywords(state)])))
    if usage.startswith("NAME") and command.name != "add":
        return list(map(format_name, names))
    return []


def _list_effect_names(state: FightState, command: GmCommand) -> list[str]:
    active_names = (slot.effect.name for fighter in state.battle.fighters for slot in fighter.list_active_slots())
    names = active_names if command.name == "clear" else state.setup.tables.gm_effects
    return list(map(format_name, dict.fromkeys(names)))


def _expand_actor_name(state: FightState, input_text: str) -> str:
    """Expand `mord attack` to `Mordan attack`, unless the first word is a verb."""
    first, space, rest = input_text.lstrip().partition(" ")
    verbs = ["gm", *(verb.name for verb in state.battle.verbs)]
    matches = state.names.match_exact(first) or state.names.match_prefix(first)
    if not space or len(matches) != 1 or normalize_name(first) in verbs:
        return input_text
    name = state.names.names[matches[0]]
    is_inside_name = normalize_name(name).startswith(normalize_name(input_text))
    return input_text if is_inside_name or " " in name else f"{name} {rest}"
