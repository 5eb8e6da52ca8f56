"""The actions of an event: answering a call, waves, emotes and the recap."""

from statplay.bot.move_actions import build_move_reply
from statplay.bot.replies import Reply
from statplay.bot.request import BotRequest
from statplay.errors import Ambiguous, Forbidden, Illegal, Stale
from statplay.kit.formatting import format_list
from statplay.kit.text import line
from statplay.parsing.moves import format_name
from statplay.referee.call_moves import format_roll_move, require_same_call
from statplay.referee.call_state import CallState
from statplay.referee.recap import build_recap

MAX_RECAP_MESSAGES = 10


def submit_call_answer(request: BotRequest, entry_number: str = "") -> Reply:
    """Roll for each of the member's own pending fighters. `entry_number` is that of the button's post."""
    fight = request.game.fight
    pending = CallState(fight.fight_state).list_pending()
    if not pending:
        raise Illegal("no call is open; to roll freely, give /roll some dice, such as 3d6")
    controlled_fighters = [fighter for fighter in pending if fighter.index in request.principal.fighters]
    if not controlled_fighters:
        names = format_list([fighter.name for fighter in pending], max_count=4)
        hint = "; /gm resolve rolls for them" if request.is_gm else ""
        raise Forbidden(f"the call is waiting for {names}{hint}")
    seen = int(entry_number) if entry_number else None
    posts = [
        fight.play(format_roll_move(fighter), request.principal, seen=seen, token=f"{request.token}:{fighter.index}")
        for fighter in controlled_fighters
    ]
    return Reply([block for post in posts for block in build_move_reply(request, post).blocks])


def resolve_call(request: BotRequest, entry_number: str) -> Reply:
    request.require_gm("roll for the others")
    fight = request.game.fight
    require_same_call(fight.record, fight.head, int(entry_number))
    post = fight.play("gm resolve", request.principal, after=fight.head.number, token=request.token)
    return build_move_reply(request, post)


def enter_wave(request: BotRequest, _: str = "") -> Reply:
    """Play `gm wave` only during a lull, so that a second press does not bring in a second wave."""
    request.require_gm("bring in a wave")
    fight = request.game.fight
    if not fight.fight_state.battle.is_lull():
        raise Stale("enemies are standing; to bring in another wave anyway, use /gm wave")
    post = fight.play("gm wave", request.principal, after=fight.head.number, token=request.token)
    return build_move_reply(request, post)


def play_emote(request: BotRequest, text: str, fighter_name: str | None) -> Reply:
    """`fighter_name` may be None if the member plays one fighter, not counting companions."""
    game = request.game
    if fighter_name is None:
        names = [sheet.name for sheet in game.get_member_sheets(request.member).values() if not sheet.get_leader_name()]
        if not names:
            hint = "name one, or narrate with /gm note" if request.is_gm else "/join first"
            raise Forbidden(f"you play no fighter; {hint}")
        if len(names) > 1:
            raise Ambiguous(f"name the fighter: {format_list(names, 'or', 6)}")
        fighter_name = names[0]
    move_text = f"{format_name(game.get_sheet(fighter_name).name)} emote -- {text}"
    return build_move_reply(request, game.fight.play(move_text, request.principal, token=request.token))


def show_recap(request: BotRequest, is_posted: bool, has_secrets: bool) -> Reply:
    """Reply with the players' view, or the GM's if `has_secrets`. With `is_posted`, post it in the channel."""
    if is_posted or has_secrets:
        request.require_gm("post the recap" if is_posted else "see the secret numbers")
    if is_posted and has_secrets:
        raise Illegal("a recap with secret numbers cannot be posted; turn off post or secrets")
    recap = Reply(build_recap(request.game.fight, gm=has_secrets).build_blocks(), max_messages=MAX_RECAP_MESSAGES)
    return Reply([line("The recap is posted.")], public_reply=recap) if is_posted else recap
