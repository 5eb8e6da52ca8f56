"""Starting tournaments and ending their matches."""

from statplay.campaign.tournament_service import TournamentService


def start_pool_cup(store, entrants, **terms):
    tournaments = TournamentService(store)
    tournaments.start_tournament("Cup", {"system": "pool", "fighters": entrants, "tournament": terms})
    return tournaments


def list_open_matches(tournaments):
    rounds = tournaments.get_bracket(chances=False).data["rounds"]
    return [match for bracket_round in rounds for match in bracket_round["matches"] if match["outcome"] == "open"]


def end_match(tournaments, match, winner):
    tournaments.store.open(match["fight"]).play(f"gm end {winner}")


def get_standings(tournaments, **options):
    return {row["name"]: row for row in tournaments.get_standings(**options).data["standings"]}
