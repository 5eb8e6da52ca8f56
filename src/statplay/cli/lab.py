"""The odds and advise commands."""

from typing import Annotated
lazy import os

import typer

from statplay.cli.app import GmView, NameArgument, is_gm_view
from statplay.cli.charts import ChartFile, save_chart
from statplay.cli.lab_options import LabOptions, register_lab_command
from statplay.cli.loaders import load_fight, open_store
from statplay.cli.output import print_notice, print_result
from statplay.errors import Forbidden, Illegal, NotFound
lazy from statplay.engine.legality import get_rejection_reason
lazy from statplay.lab.advice import compute_advice
lazy from statplay.lab.move_odds import MoveOdds, compute_move_odds
lazy from statplay.lab.odds import compute_odds
lazy from statplay.lab.snapshot import BattleSnapshot
lazy from statplay.parsing.fight_file import find_fight
lazy from statplay.parsing.moves import parse_move_candidates
lazy from statplay.parsing.tokenizer import normalize_line, tokenize_line
lazy from statplay.referee.fight_state import FightState
lazy from statplay.referee.move_execution import select_legal_parse
lazy from statplay.services.access import can_see_odds


@register_lab_command("odds")
def show_odds(
    options: LabOptions,
    fight: Annotated[str, typer.Argument(metavar="FIGHT-or-NAME", help="A file, a stored or a bundled fight.")],
    move: Annotated[str | None, typer.Option(help="Rate one move of a stored fight.")] = None,
    chart: ChartFile = None,
    gm: GmView = False,
) -> None:
    """Show who wins and how soon, from the start of a fight or from its current state."""
    if chart and move is not None:
        raise typer.BadParameter("give --move or --chart, not both")
    snapshot = load_snapshot(fight) if move is None else _load_open_state(fight).build_snapshot()
    require_odds_access(snapshot, options.output_format, gm)
    if move is not None:
        print_result(_compute_typed_move_odds(_load_open_state(fight), move), options.output_format)
        return
    with options.open_lab() as lab_options:
        odds = compute_odds(snapshot, **lab_options)
    print_result(odds, options.output_format)
    if options.output_format == "csv":
        print_notice(odds.describe_method())
    save_chart(odds, chart)


@register_lab_command("advise")
def show_advice(
    options: LabOptions,
    name: NameArgument,
    fighter: Annotated[str | None, typer.Argument(help="By default, the next to act.")] = None,
    gm: GmView = False,
) -> None:
    """List each legal move now, with its chance of winning the fight."""
    fight_state = _load_open_state(name)
    require_odds_access(fight_state.build_snapshot(), options.output_format, gm)
    actor = fight_state.get_fighter(fighter).index if fighter else None
    with options.open_lab() as lab_options:
        advice = compute_advice(fight_state.build_snapshot(), actor, **lab_options)
    print_result(advice, options.output_format)
    if options.output_format == "csv":
        print_notice(advice.describe_method())


def load_snapshot(name: str) -> BattleSnapshot:
    """Resolve `name` as a file, then as a stored fight, then as a bundled fight."""
    if os.path.isfile(name):  # noqa: PTH113  (Path.is_file raises for some names)
        return BattleSnapshot(load_fight(name))
    try:
        fight_state = _load_open_state(name)
    except NotFound as error:
        if find_fight(name) is None:
            raise NotFound(f"no such file or bundled fight, and {error}") from None
        return BattleSnapshot(load_fight(name))
    print_notice(f"The stored fight {name}, as it stands in round {fight_state.battle.round}.")
    return fight_state.build_snapshot()


def _load_open_state(name: str) -> FightState:
    fight_state = open_store().open(name).fight_state
    if fight_state.closed:
        raise Illegal(f"the stored fight {name} is closed, so nothing is left to chance")
    return fight_state


def require_odds_access(snapshot: BattleSnapshot, output_format: str, gm: bool) -> None:
    if not can_see_odds(is_gm=is_gm_view(output_format, gm), has_secrets=snapshot.has_secrets):
        reason = (
            f"this fight has {'a wave' if snapshot.setup.waves else 'a secret NPC'}, and {output_format} is for posting"
        )
        raise Forbidden(f"{reason}. Add --gm to write it anyway.")


def _compute_typed_move_odds(fight_state: FightState, text: str) -> MoveOdds:
    battle, tokens = fight_state.battle, tokenize_line(normalize_line(text))
    candidates = parse_move_candidates(battle, fight_state.names, tokens)
    candidates = [candidate for candidate in candidates if candidate.dice is None]
    if not candidates:
        raise Illegal("leave out the dice, to see the odds of a move")
    move = select_legal_parse(battle, candidates).move
    if reason := get_rejection_reason(battle, move):
        raise Illegal(reason)
    return compute_move_odds(battle, move, fight_state.build_snapshot(include_waves=False).build_playback(battle))
