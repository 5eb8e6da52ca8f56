"""The GM commands that advance turns: `gm skip`, `gm auto` and `gm round`."""

from statplay import limits
from statplay.engine.fighter import NO_FIGHTER, Fighter
from statplay.errors import Illegal, Unreadable
from statplay.parsing.moves import format_name
from statplay.referee.entry_builder import EntryBuilder
from statplay.referee.fighter_selection import format_fighter_names
from statplay.referee.gm_command import GmCommand
from statplay.referee.move_execution import finish_initiative, play_move, resume_battle
from statplay.referee.tactics import choose_fighter_move, iter_tactical_moves

_VOID_KEYWORD = "void"


def close_round(builder: EntryBuilder) -> None:
    """End every open turn, before `start_new_round`. Raise `Illegal` if an attack awaits its answer."""
    if defenders := builder.battle.list_all_defenders():
        raise Illegal(f"{format_fighter_names(defenders)} must answer first; gm skip has the referee do it")
    builder.use_dice()
    builder.battle.close_open_turns()


def _start_round(builder: EntryBuilder, text: str) -> None:
    if text:
        raise Unreadable("the form is gm round")
    if builder.battle.over:
        raise Illegal("the fight is over")
    finish_initiative(builder)
    builder.canonical_moves.append("gm round")
    builder.add_gm_line("the round ends.")
    close_round(builder)
    builder.battle.start_new_round()
    resume_battle(builder)


def _skip_decisions(builder: EntryBuilder, text: str) -> None:
    battle = builder.battle
    finish_initiative(builder)
    name, _, last_word = text.rpartition(" ")
    if last_word.casefold() == _VOID_KEYWORD and not builder.fight_state.names.match_exact(text):
        _cancel_attacks(builder, name)
        return
    selected = _select_pending(builder, text, "skip")
    if defenders := [fighter for fighter in battle.list_all_defenders() if fighter in selected]:
        _defend_for_fighters(builder, defenders)
    elif battle.asked != NO_FIGHTER and not battle.is_free_to_act(selected[0]):
        names = format_fighter_names(battle.list_all_defenders())
        raise Illegal(f"{selected[0].name} need not answer; the fight is waiting for {names}")
    else:
        builder.add_gm_line(f"{format_fighter_names(selected, None)} {'are' if selected[1:] else 'is'} skipped.")
        for fighter in selected:
            battle.close_turn(fighter)
            builder.actors.add(fighter.index)
        resume_battle(builder)


def _defend_for_fighters(builder: EntryBuilder, defenders: list[Fighter]) -> None:
    builder.add_gm_line(f"the referee answers for {format_fighter_names(defenders, None)}.")
    for _ in range(limits.MAX_AUTO_MOVES):
        remaining = [fighter for fighter in builder.battle.list_all_defenders() if fighter in defenders]
        if not remaining:
            return
        play_move(builder, choose_fighter_move(builder.fight_state, remaining[0]))


def _cancel_attacks(builder: EntryBuilder, name: str) -> None:
    """Void the open attacks on or by the fighter `name`, or all of them if `name` is empty."""
    battle = builder.battle
    named = builder.fight_state.get_fighter(name) if name else None
    # Attacker and defender indexes.
    pairs = [
        (exchange.attacker_index, defender_index)
        for exchange in ([] if battle.over else battle.list_exchanges())
        for defender_index in exchange.defender_indexes
        if named is None or named.index in (exchange.attacker_index, defender_index)
    ]
    if not pairs:
        raise Illegal(f"no attack {f'on or by {named.name} ' if named else ''}awaits an answer")
    builder.canonical_moves.append(f"gm skip {format_name(named.name)} void" if named else "gm skip void")
    builder.use_dice()
    for attacker_index, defender_index in pairs:
        defender = battle.fighters[defender_index]
        for exchange_index in battle.find_exchange_indexes(defender, attacker_index)[:1]:
            battle.select_exchange(exchange_index)
            attack = (
                "the attack" if attacker_index == NO_FIGHTER else f"{battle.fighters[attacker_index].name}'s attack"
            )
            builder.add_gm_line(f"{defender.name} gives no answer, and {attack} is void.")
            battle.void_defense(defender)
            if battle.asked == NO_FIGHTER and battle.active_index != NO_FIGHTER:
                battle.close_turn(battle.fighters[battle.active_index])
        builder.actors |= {attacker_index, defender_index} - {NO_FIGHTER}
    resume_battle(builder)


def _run_tactics(builder: EntryBuilder, text: str) -> None:
    battle = builder.battle
    if rolls_initiative := battle.is_initiative_phase and not text:
        finish_initiative(builder)
        if battle.is_lull():
            builder.canonical_moves.append("gm auto")
            return
    pending = _select_pending(builder, text, "auto")
    fighters = pending if text else [fighter for fighter in battle.fighters if fighter.npc]
    move_count = 0
    for move in iter_tactical_moves(builder.fight_state, fighters):
        play_move(builder, move)
        move_count += 1
        if text and battle.active_index == NO_FIGHTER:
            break
    if move_count == limits.MAX_AUTO_MOVES:
        builder.add_line(f"Tactics stop after {move_count:,} moves; gm auto goes on.")
    if not (move_count or rolls_initiative):
        if text:
            raise Illegal("nothing to play; its tactics do not step in")
        example = f"gm auto {format_name((battle.list_all_defenders() or pending)[0].name)}"
        raise Illegal(f"no NPC is to move; to play a player's fighter: {example}")


def _select_pending(builder: EntryBuilder, text: str, verb: str) -> list[Fighter]:
    """Return the pending fighter named by `text`, or all of them if `text` is empty."""
    if builder.battle.is_lull():
        raise Illegal("no enemy stands, so there are no turns; gm wave or gm add brings one in")
    pending = builder.fight_state.get_pending_fighters()
    if not pending:
        raise Illegal("the fight is over")
    if not text:
        builder.canonical_moves.append(f"gm {verb}")
        return pending
    fighter = builder.fight_state.get_fighter(text)
    if fighter not in pending:
        raise Illegal(f"the fight is not waiting for {fighter.name}, but for {format_fighter_names(pending)}")
    builder.canonical_moves.append(f"gm {verb} {format_name(fighter.name)}")
    return [fighter]


COMMANDS = (
    GmCommand("skip", "(NAME) (void)", _skip_decisions, "End a turn, or defend for a defender; void voids the attack."),
    GmCommand("auto", "(NAME)", _run_tactics, "Tactics play the waiting NPCs, or this absentee's turn."),
    GmCommand("round", "", _start_round, "End the round, and start the next."),
)
