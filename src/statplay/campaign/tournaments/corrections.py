"""The organiser's correction of a match's result, in the bracket and in the rosters."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Row, delete, func, insert, select, tuple_, update

from statplay.campaign.payouts import replace_payout, revoke_payout
from statplay.campaign.pending_results import abandon_fights
from statplay.campaign.repository import format_timestamp
from statplay.campaign.rewards import ClosedFight
from statplay.campaign.rosters.import_report import format_changes
from statplay.campaign.rosters.repository import Character, load_characters_by_id, save_characters
from statplay.campaign.tournaments.models import UNDECIDED, Match
from statplay.campaign.tournaments.repository import Tournament
from statplay.campaign.tournaments.scheduler import apply_result, resolve_outcome
from statplay.errors import Illegal
from statplay.kit.name_matching import find_choice, normalize_name
from statplay.kit.progression import ResultKind
from statplay.parsing.name_index import index_words
from statplay.storage import schema

DRAW = "draw"


@dataclass(frozen=True)
class ResultCorrection:
    """The effects of a correction, as sentences."""

    summary: str
    voided_matches: list[str]
    roster_changes: list[str]
    bracket_messages: list[str]
    # The open fights of voided matches, which the caller closes after the transaction.
    abandoned_fight_ids: list[str]

    @property
    def lines(self) -> list[str]:
        voided = self.voided_matches or ["No other match is void."]
        return [self.summary, *voided, *self.roster_changes, *self.bracket_messages]

    @property
    def digest(self) -> str:
        """Identifies the replaced and voided results, to detect a change since a preview."""
        return hashlib.sha256("\n".join([self.summary, *self.voided_matches]).encode()).hexdigest()


def apply_correction(
    tournament: Tournament, match: Match, closed: ClosedFight, winner_name: str, author: str
) -> ResultCorrection:
    """Make `winner_name`, an entrant of `match` or "draw", its result. `closed` is its fight."""
    winner = _find_winner(match, winner_name)
    recorded_winner = None if match.outcome == "seed" else match.winner
    old_result, new_result = (_describe_result(match, seed) for seed in (recorded_winner, winner))
    if winner == recorded_winner:
        raise Illegal(f"the result of {closed.fight.name} is already {old_result}")
    summary = f"{_describe_match(tournament, match)}: {new_result}, instead of {old_result}."

    advancing, outcome = resolve_outcome(tournament, match, winner, is_forfeit=closed.is_forfeit)
    # With draws = "seed", a different result can advance the same entrant.
    is_bracket_unchanged = tournament.is_elimination and advancing == match.winner
    dependents = [] if is_bracket_unchanged else _find_dependent_matches(tournament, match)
    voided = [dependent for dependent in dependents if dependent.outcome != "waiting"]
    voided_lines, abandoned = [], []
    for later in voided:
        status = "still open" if later.outcome == "open" else _describe_result(later, later.winner)
        voided_lines.append(f"Void: {_describe_match(tournament, later)}, {status}.")
        if later.outcome == "open" and later.fight:
            abandoned.append(later.fight)
    abandon_fights(tournament.connection, abandoned)
    roster_changes = _correct_payouts(tournament, match, closed, winner, voided, author)
    for source, dependent in zip([match, *dependents], dependents, strict=False):
        first, second = (dependent.first, None) if source.slot % 2 else (None, dependent.second)
        reset = Match(dependent.round, dependent.slot, first, second, games=dependent.games)
        tournament.save_match(reset)
    if is_bracket_unchanged:
        tournament.save_match(replace(match, outcome=outcome))
    else:
        apply_result(tournament, match, winner, is_forfeit=closed.is_forfeit)
    _record_correction(tournament, " ".join([f"Corrected by {author}.", summary, *voided_lines]))
    return ResultCorrection(summary, voided_lines, roster_changes, tournament.messages, abandoned)


def _find_winner(match: Match, name: str) -> int | None:
    if normalize_name(name) == DRAW and not find_choice(name, match.names):
        return None
    return match.seeds[index_words("entrant of this match", match.names).resolve_name(name)]


def _describe_match(tournament: Tournament, match: Match) -> str:
    return f"{tournament.format_round_title(match.round)}, {' v '.join(match.names)}"


def _describe_result(match: Match, winner: int | None) -> str:
    return "a draw" if winner is None else f"a win for {match.names[match.seeds.index(winner)]}"


def _find_dependent_matches(tournament: Tournament, match: Match) -> list[Match]:
    """Return the chain of later matches with an entrant that the result of `match` decided."""
    dependents = []
    while match.outcome not in UNDECIDED and (next_match := tournament.find_next_match(match)):
        dependents.append(match := next_match)
    return dependents


def _correct_payouts(
    tournament: Tournament, match: Match, closed: ClosedFight, winner: int | None, voided: list[Match], author: str
) -> list[str]:
    connection, table, now = tournament.connection, schema.payouts, tournament.store.clock()
    voided_keys = [(dependent.round, dependent.slot) for dependent in voided]
    is_voided = tuple_(table.c.round, table.c.slot).in_(voided_keys)
    is_corrected = tuple_(table.c.round, table.c.slot, table.c.game) == (match.round, match.slot, match.games)
    query = select(table).where(table.c.tournament == tournament.id, is_voided | is_corrected)
    payouts: dict[str, list[Row[Any]]] = defaultdict(list)
    for payout in connection.execute(query.order_by(table.c.deed.desc())):
        payouts[payout.character].append(payout)

    characters = load_characters_by_id(connection, payouts, now)
    lines = []
    for character in characters.values():
        old_record, replacement = _describe_record(character), None
        for payout in payouts[character.id]:
            if (payout.round, payout.slot) in voided_keys:
                revoke_payout(connection, character, payout)
            else:
                replacement = _replace_result(tournament, match, closed, winner, character, payout)
        list(character.roster.progression.repair_sheet(character.state))
        effects = f"record {old_record} → {_describe_record(character)}"
        if changes := format_changes(character.get_changes()):
            effects += f", {changes}"
        character.add_history(now, f"{closed.fight.name}: corrected by {author}: {effects}.")
        lines.append(f"{character.name}: {effects}.")
        if replacement:
            statement = update(table).filter_by(tournament=tournament.id, character=character.id)
            columns = {**replacement, "deed": character.history_count}
            connection.execute(statement.where(is_corrected), columns)
    connection.execute(delete(table).where(table.c.tournament == tournament.id, is_voided))
    save_characters(connection, list(characters.values()))
    return lines


def _replace_result(
    tournament: Tournament,
    match: Match,
    closed: ClosedFight,
    winner: int | None,
    character: Character,
    payout: Row[Any],
) -> dict[str, Any]:
    """Apply the corrected result to `character`, and return the new column values of `payout`."""
    entrant_name, linked_name = next(
        (entrant.name, name)
        for entrant in tournament.load_entrants(schema.entrants.c.name.in_(match.names))
        for name, character_id in entrant.characters.items()
        if character_id == character.id
    )
    seed = match.seeds[match.names.index(entrant_name)]
    result: ResultKind = "drew" if winner is None else "won" if winner == seed else "lost"
    fighter = closed.history.find_fighter(character.id, linked_name)
    assert fighter is not None
    fight_result = None
    if not closed.is_forfeit:
        fight_result = closed.build_fight_result(fighter, character.state, result, None)
    changes = replace_payout(tournament.connection, character, payout, result, fight_result)
    return {"result": result, "changes": changes}


def _describe_record(character: Character) -> str:
    return "–".join(str(character.results.get(result, 0)) for result in ("won", "drew", "lost"))


def _record_correction(tournament: Tournament, text: str) -> None:
    connection, table = tournament.connection, schema.corrections
    count = select(func.count()).select_from(table).filter_by(tournament=tournament.id)
    number = connection.execute(count).scalar_one() + 1
    row = {"number": number, "at": format_timestamp(tournament.store.clock()), "text": text}
    connection.execute(insert(table).values(tournament=tournament.id), row)
