"""A match's limits: the hours for each post, and the posts for each player."""

from datetime import datetime, timedelta

from statplay.campaign.identities import resolve_sides
from statplay.campaign.tournaments.models import TournamentTerms
from statplay.storage.store import StoredFight


def is_out_of_posts(terms: TournamentTerms, round_number: int) -> bool:
    """Compare with the round number, since a player posts once a round, reactions included."""
    return terms.posts is not None and round_number > terms.posts


def get_deadline(terms: TournamentTerms, last_entry_at: str) -> datetime | None:
    """Count from the last entry of any kind, so that a `gm note` extends the deadline."""
    if terms.deadline_hours is None:
        return None
    return datetime.fromisoformat(last_entry_at) + timedelta(hours=terms.deadline_hours)


def list_overdue_entrants(terms: TournamentTerms, fight: StoredFight, now: datetime) -> list[str]:
    deadline = get_deadline(terms, next(fight.record.iter_entries(fight.head.number)).timestamp)
    if deadline and now > deadline and not is_out_of_posts(terms, fight.fight_state.battle.round):
        return list_pending_entrants(fight)
    return []


def list_pending_entrants(fight: StoredFight) -> list[str]:
    """Return the names of the entrants who must post next."""
    entrants = {side: entrant for entrant, side in resolve_sides(fight).items()}
    state = fight.fight_state
    sides = (state.setup.sides[fighter.side] for fighter in state.get_pending_fighters())
    return list(dict.fromkeys(entrants.get(side, side) for side in sides))
