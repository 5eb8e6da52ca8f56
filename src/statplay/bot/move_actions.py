"""Actions that play a move, or show the status or a sheet."""

import tomlkit

from statplay.bot import gm_actions, move_menu
from statplay.bot.pending_posts import build_status
from statplay.bot.private_entries import is_private_entry
from statplay.bot.replies import Reply
from statplay.bot.request import BotRequest
from statplay.errors import Forbidden
from statplay.kit.text import Heading, Preformatted, Span, line
from statplay.parsing.tokenizer import normalize_line
from statplay.referee.completion import list_completions
from statplay.referee.gm_commands import parse_gm_command
from statplay.referee.posts import Post


def play_move(request: BotRequest, text: str) -> Reply:
    game = request.game
    gm_command = parse_gm_command(normalize_line(text))
    if gm_command and not game.has_started:
        return gm_actions.edit_lobby(request, *gm_command)
    return build_move_reply(request, game.fight.play(text, request.principal, token=request.token))


def play_gm_move(request: BotRequest, text: str) -> Reply:
    return play_move(request, _to_gm_move(text))


def play_npcs_once(request: BotRequest, entry_number: str) -> Reply:
    """Play `gm auto` from a button posted at `entry_number`, so that a second press is stale."""
    fight = request.game.fight
    request.require_gm("make gm moves")
    after = int(entry_number)
    # A private entry has no post, and so no newer button.
    if all(is_private_entry(fight, entry) for entry in fight.record.iter_entries(after + 1, fight.head.number + 1)):
        after = fight.head.number
    post = fight.play("gm auto", request.principal, after=after, token=request.token)
    return build_move_reply(request, post)


def press_menu_item(request: BotRequest, argument: str) -> Reply:
    outcome = move_menu.advance_menu(request, argument)
    return build_move_reply(request, outcome) if isinstance(outcome, Post) else outcome


def build_move_reply(request: BotRequest, post: Post) -> Reply:
    """Show the sender how the move was parsed, and show a GM its secret lines."""
    gm, entry = request.is_gm, post.entry
    text = post.data(gm=gm).get("read")
    heading = line(Span(f"#{entry.number}", "strong"), f" Read as: {text}" if text else " Played.")
    return Reply([heading, *(post.get_lines(gm=True) if gm and (entry.public_lines or entry.private) else [])])


def list_move_completions(prefix: str, request: BotRequest) -> list[str]:
    lines = list_completions(request.game.fight.fight_state, prefix, request.principal)
    return [text for text in lines if not parse_gm_command(text)]


def list_gm_completions(prefix: str, request: BotRequest) -> list[str]:
    lines = list_completions(request.game.fight.fight_state, _to_gm_move(prefix), request.principal)
    return [text.removeprefix("gm ") for text in lines if parse_gm_command(text)]


def list_fighter_names(request: BotRequest) -> list[str]:
    return [sheet.name for sheet in request.game.setup.sheets]


def show_status(request: BotRequest) -> Reply:
    return build_status(request.game, gm=request.is_gm)


def show_sheet(request: BotRequest, name: str) -> Reply:
    setup, sheet = request.game.setup, request.game.get_sheet(name)
    if sheet.secret and not request.is_gm:
        raise Forbidden(f"{sheet.name}'s sheet is the GM's secret")
    fields = sheet.model_dump(mode="json", exclude_defaults=True)
    text = setup.system.write_sheet(setup, sheet) or tomlkit.dumps(fields)
    return Reply([Heading(sheet.name), Preformatted(text.splitlines())])


def _to_gm_move(text: str) -> str:
    return text if normalize_line(text).lower().startswith("gm ") else f"gm {text}"
