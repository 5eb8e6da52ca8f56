"""A withdrawal forfeits only the matches that are still to be played."""

import pytest

from statplay.campaign.tournament_service import TournamentService
from statplay.errors import Illegal
from tests.helpers.rosters import build_mages, load_sheet
from tests.helpers.tournaments import end_match, get_standings, list_open_matches, start_pool_cup

parametrize_kind = pytest.mark.parametrize("kind", ["elimination", "round robin"])


def list_win_counts(tournaments):
    table = get_standings(tournaments, chances=False)
    return [(name, row["won"]) for name, row in table.items()]


@parametrize_kind
@pytest.mark.parametrize("leaving", ["winner", "loser"])
def test_a_finished_match_keeps_its_result_and_rewards(store, guild, kind, leaving):
    tournaments = TournamentService(store)
    fighters = [{"character": name} for name in ("Wall", "Dawn", "Ivy", "Sly")]
    tournaments.start_tournament("Cup", {"fighters": fighters, "tournament": {"kind": kind}})
    match = list_open_matches(tournaments)[0]
    names = {"winner": match["first"], "loser": match["second"]}
    store.open(match["fight"]).play(f"gm damage {names['loser']} 99")
    tournaments.withdraw_entrant("Cup", names[leaving])

    decided = tournaments.get_bracket(chances=False).data["rounds"][0]["matches"][0]
    assert (decided["outcome"], decided["winner"]) == ("won", names["winner"])
    assert [load_sheet(store, name)["points"] for name in names.values()] == [6, 4]
    while matches := list_open_matches(tournaments):
        assert names[leaving] not in (matches[0]["first"], matches[0]["second"])
        end_match(tournaments, matches[0], matches[0]["first"])
    assert tournaments.get_bracket().data["champion"] != names[leaving]


@parametrize_kind
def test_the_winner_of_a_finished_final_stays_champion(store, kind):
    tournaments = start_pool_cup(store, build_mages(2), kind=kind)
    store.open("Cup R1 M1").play("gm damage Mage 1 999")
    tournaments.withdraw_entrant("Cup", "Mage 2")
    assert tournaments.get_bracket().data["champion"] == "Mage 2"


def test_a_withdrawal_forfeits_the_match_that_its_confirmation_opens(store):
    tournaments = start_pool_cup(store, build_mages(3))
    store.open("Cup R1 M2").play("gm damage Mage 3 999")
    tournaments.withdraw_entrant("Cup", "Mage 2")
    assert list_win_counts(tournaments) == [("Mage 1", 1), ("Mage 2", 1), ("Mage 3", 0)]


def test_a_substitution_cannot_void_a_finished_match(store):
    tournaments = start_pool_cup(store, build_mages(3), substitutes=["Mage 3"])
    store.open("Cup R1 M1").play("gm damage Mage 1 999")
    with pytest.raises(Illegal, match="is over and keeps its result"):
        tournaments.substitute_entrant("Cup", "Mage 1", "Mage 3")


@parametrize_kind
def test_entrants_withdrawn_unplayed_rank_last_without_a_win(store, kind):
    tournaments = start_pool_cup(store, build_mages(4), kind=kind)
    tournaments.withdraw_entrant("Cup", "Mage 2")
    tournaments.withdraw_entrant("Cup", "Mage 3")
    end_match(tournaments, *list_open_matches(tournaments), "Mage 1")
    table = list_win_counts(tournaments)
    assert [name for name, _ in table[:2]] == ["Mage 1", "Mage 4"]
    assert table[2:] == [("Mage 2", 0), ("Mage 3", 0)]
