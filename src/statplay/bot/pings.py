"""Whom a post pings: each player once per turn, once per answer, and once per call."""

from collections.abc import Sequence

from statplay.bot.channel_game import ChannelGame
from statplay.bot.repository import PingState
from statplay.referee.call_moves import is_answer_entry
from statplay.referee.call_state import CallState
from statplay.referee.entry import Entry


def select_pings(game: ChannelGame, entries: Sequence[Entry]) -> tuple[list[str], PingState]:
    """Return the users to ping with the posts of `entries`, and the `PingState` to save."""
    fight_state = game.fight.fight_state
    battle, call_state = fight_state.battle, CallState(fight_state)
    previous: PingState = {} if entries[-1].kind == "undo" else game.row.pinged
    phase = [battle.round, battle.order_index, battle.is_initiative_phase]
    is_same_phase = previous.get("phase") == phase

    moves = [entry for entry in entries if entry.events and not is_answer_entry(entry)]
    actors = {index for entry in moves for index in entry.data.get("actors", ())}
    exchanges = [] if fight_state.over else battle.list_exchanges()
    answers = [
        [exchange.attacker_index, index]
        for exchange in exchanges
        for index in (*exchange.defender_indexes, *(i for i in exchange.stand_in_indexes if not battle.fighters[i].npc))
    ]
    old_answers = previous.get("answers", []) if is_same_phase else []
    # After a move by either fighter of a pair, the answer is a new one, such as a reroll.
    indexes = [pair[1] for pair in answers if pair not in old_answers or actors.intersection(pair)]

    pending = [] if battle.is_lull() else fight_state.get_pending_fighters()
    answering = battle.list_answering_fighters() if exchanges else []
    turn_indexes = {fighter.index for fighter in pending if fighter not in answering}
    pinged = set(previous["called"]) if is_same_phase else set()
    indexes += sorted(turn_indexes - pinged)
    # An attacker is pinged again if its turn continues after the answer.
    pinged = (pinged | turn_indexes) - {exchange.attacker_index for exchange in exchanges}

    call = call_state.get_open_call()
    if call and previous.get("call") != call.number:
        indexes += [fighter.index for fighter in call_state.list_pending()]

    players = (game.find_player(game.setup.sheets[index]) for index in indexes)
    users = dict.fromkeys(player.user if player else game.row.gm for player in players)
    state = PingState(phase=phase, called=sorted(pinged), answers=answers, call=call.number if call else None)
    return list(users), state
