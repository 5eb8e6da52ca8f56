import json
from collections import Counter
from itertools import combinations

import pytest

from statplay.campaign.apply_results import delete_fight
from statplay.campaign.tournament_service import TournamentService
from statplay.campaign.tournaments import brackets, forecast
from statplay.errors import Forbidden, Illegal, Invalid
from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.parsing.fight_file import read_setup
from statplay.referee.principal import Principal
from statplay.registry import iter_systems
from statplay.rendering.dialects import render_blocks
from statplay.storage.seats import Seats
from tests.helpers.rosters import build_mages, load_sheet
from tests.helpers.support import run_cli
from tests.helpers.tournaments import end_match, get_standings, list_open_matches, start_pool_cup


@pytest.fixture(autouse=True)
def small_move_budget(monkeypatch):
    monkeypatch.setattr(forecast, "MOVE_BUDGET", 20_000)


def test_eleven_pool_entrants_play_to_a_champion(any_store):
    tournaments, seats = start_pool_cup(any_store, build_mages(11)), Seats(any_store)
    first_round = tournaments.get_bracket(chances=False).data["rounds"][0]["matches"]
    byes = {match["winner"] for match in first_round if match["outcome"] == "bye"}
    assert byes == {f"Mage {seed}" for seed in range(1, 6)}
    assert sum(row["title_chance"] for row in get_standings(tournaments).values()) == pytest.approx(1)

    losers = []
    while matches := list_open_matches(tournaments):
        issued_seats = tournaments.issue_match_seats("Cup")
        for match in matches:
            keys = [issued.key for name, issued in issued_seats if name == match["fight"]]
            (fight, one), (_, other) = map(seats.open, keys)
            with pytest.raises(Illegal, match="not over"):
                tournaments.confirm_result(fight, one)
            fight.play(fight.legal_moves()[0], one)
            for name in (one.name, other.name):
                fight.play(f"gm set {name} hp 30")
            list(fight.play_out())
            assert not tournaments.confirm_result(fight, one).data["closed"]
            assert tournaments.confirm_result(fight, other).data["closed"]
            losers += {one.name, other.name} - {fight.status()["winner"]}

    champion = tournaments.get_bracket().data["champion"]
    assert len(any_store.fights()) == 10
    assert sorted([champion, *losers]) == sorted(mage["name"] for mage in build_mages(11))
    assert get_standings(tournaments)[champion]["title_chance"] == 1
    for dialect in ("bbcode", "markdown"):
        assert f"Champion: {champion}" in render_blocks(tournaments.get_bracket().blocks, dialect)


@pytest.mark.parametrize("size", [2, 3, 4, 7, 10, 11])
def test_a_round_robin_has_every_pairing_once_and_balances_posting_order(size):
    pairings = list(brackets.iter_round_robin_pairings(size))
    played = [pairing for pairing in pairings if pairing.second]
    assert sorted(tuple(sorted(pairing[2:])) for pairing in played) == [*combinations(range(1, size + 1), 2)]
    assert set(Counter((pairing.round, seed) for pairing in pairings for seed in pairing[2:]).values()) == {1}
    firsts = Counter(pairing.first for pairing in played)
    assert all(abs(firsts[seed] - (size - 1) / 2) <= 0.5 for seed in range(1, size + 1))


def test_the_best_seeds_meet_as_late_as_they_can():
    first_round = [pairing[2:] for pairing in brackets.iter_elimination_pairings(7) if pairing.round == 1]
    assert first_round == [(1, None), (4, 5), (2, 7), (3, 6)]


def test_a_round_robin_is_ranked_by_points_and_then_by_the_match_between(store):
    tournaments = start_pool_cup(store, build_mages(4), kind="Round-Robin")
    results = {"12": "Mage 2", "13": "Mage 1", "14": "Mage 1", "23": "Mage 3", "24": "Mage 2"}
    while matches := list_open_matches(tournaments):
        rows = get_standings(tournaments)
        assert sum(row["title_chance"] for row in rows.values()) == pytest.approx(1, abs=0.01)
        for match in matches:
            pair = "".join(sorted(match["first"][-1] + match["second"][-1]))
            end_match(tournaments, match, results.get(pair, "draw"))
    table = [(name[-1], row["points"]) for name, row in get_standings(tournaments).items()]
    assert table == [("2", 6), ("1", 6), ("3", 4), ("4", 1)]
    assert tournaments.get_standings().data["champion"] == "Mage 2"


def test_a_drawn_elimination_match_is_replayed(store):
    tournaments = start_pool_cup(store, build_mages(2))
    end_match(tournaments, *list_open_matches(tournaments), "draw")
    (replay,) = list_open_matches(tournaments)
    assert replay["fight"] == "Cup R1 M1 game 2"


def test_a_draw_may_send_the_better_seed_on(store):
    tournaments = start_pool_cup(store, build_mages(2), draws="seed")
    end_match(tournaments, *list_open_matches(tournaments), "draw")
    assert tournaments.get_bracket().data["champion"] == "Mage 1"


def test_a_confirmation_lapses_when_the_fight_moves_on(store):
    tournaments, fight = start_pool_cup(store, build_mages(2)), store.open("Cup R1 M1")
    one, other = (Principal(f"P{index}", fighters=frozenset({index})) for index in range(2))
    fight.play("Mage 1 yield", one)
    with pytest.raises(Forbidden):
        tournaments.confirm_result(fight, Principal("Onlooker"))
    tournaments.confirm_result(fight, other)
    fight.undo()
    fight.play("gm remove Mage 2")
    assert not tournaments.confirm_result(fight, one).data["closed"]
    assert tournaments.confirm_result(fight).data["closed"]
    assert tournaments.get_bracket().data["champion"] == "Mage 1"


def test_a_missed_deadline_is_a_forfeit_once_the_gm_confirms_it(store, clock):
    tournaments = start_pool_cup(store, build_mages(2), deadline_hours=48)
    clock.advance(hours=47)
    store.open("Cup R1 M1").play("Mage 1 pass")
    clock.advance(hours=47)
    with pytest.raises(Illegal, match="missed no deadline"):
        tournaments.forfeit_match("Cup", "Mage 2")
    clock.advance(hours=2)
    assert list_open_matches(tournaments)[0]["overdue"] == ["Mage 2"]
    with pytest.raises(Illegal, match="missed no deadline"):
        tournaments.forfeit_match("Cup", "Mage 1")
    with pytest.raises(Forbidden):
        tournaments.forfeit_match("Cup", "Mage 2", Principal("Mage 1", fighters=frozenset({0})))
    tournaments.forfeit_match("Cup", "Mage 2")
    assert "Mage 1 wins by forfeit" in render_blocks(tournaments.get_bracket().blocks)


def test_a_substitute_takes_the_seed_and_the_match_restarts(store):
    tournaments = start_pool_cup(store, build_mages(3), substitutes=["mage 3"])
    with pytest.raises(Illegal, match="not a waiting substitute; choose Mage 3"):
        tournaments.substitute_entrant("Cup", "Mage 1", "Mage 2")
    tournaments.substitute_entrant("Cup", "Mage 1", "Mage 3")
    assert store.open("Cup R1 M1").status()["closed"]
    (match,) = list_open_matches(tournaments)
    assert (match["first"], match["second"]) == ("Mage 3", "Mage 2")
    end_match(tournaments, match, "Mage 3")
    assert tournaments.get_bracket().data["champion"] == "Mage 3"


@pytest.mark.parametrize("kind", ["elimination", "round robin"])
def test_a_withdrawn_entrant_forfeits_every_later_match(store, kind):
    tournaments = start_pool_cup(store, build_mages(3), kind=kind)
    tournaments.withdraw_entrant("Cup", "Mage 1")
    assert get_standings(tournaments)["Mage 1"]["title_chance"] == 0
    end_match(tournaments, *list_open_matches(tournaments), "Mage 3")
    assert tournaments.get_bracket().data["champion"] == "Mage 3"


def test_sheets_are_locked_at_the_start_and_the_roster_is_paid(store, guild):
    guild.correct_character("Cat", {"start_hp": "3"})
    tournaments = TournamentService(store)
    tournaments.start_tournament("Cup", {"fighters": [{"character": name} for name in ("Cat", "Ivy", "Sly")]})
    guild.correct_character("Cat", {"hp": "99"})
    end_match(tournaments, *list_open_matches(tournaments), "Ivy")
    final = store.open(list_open_matches(tournaments)[0]["fight"])
    assert (final["Cat"].hp, final["Cat"].max_hp) == (22, 22)
    assert (load_sheet(store, "Ivy")["points"], final.setup.sheets[1].points) == (6, None)
    tournaments.withdraw_entrant("Cup", "Cat")
    assert load_sheet(store, "Ivy")["points"] == 6


def test_an_illegal_sheet_prevents_the_draw(store):
    with pytest.raises(Invalid, match="entry 3: Cheat: power must be from 1 to 6"):
        start_pool_cup(store, [*build_mages(2), {"name": "Cheat", "power": 9}])
    with pytest.raises(Invalid, match="2 to 64 entrants"):
        start_pool_cup(store, build_mages(65), kind="round robin")
    assert (store.fights(), TournamentService(store).list_tournaments().data) == ([], [])


def test_an_open_match_is_deleted_only_with_its_tournament(store):
    tournaments = start_pool_cup(store, build_mages(2))
    with pytest.raises(Illegal, match="is a match"):
        delete_fight(store, "Cup R1 M1")
    tournaments.delete_tournament("Cup")
    store.delete("Cup R1 M1")
    assert store.fights() == []


def test_a_final_s_title_chances_are_its_odds(store, monkeypatch):
    monkeypatch.setattr(forecast, "MOVE_BUDGET", 400_000)
    pair = [{"name": "Ann", "agility": 4, "hp": 30}, {"name": "Bo", "power": 5, "hp": 40}]
    exact = compute_odds(BattleSnapshot(read_setup({"system": "pool", "fighters": pair})), method="exact")
    chance = get_standings(start_pool_cup(store, pair))["Ann"]["title_chance"]
    assert chance == pytest.approx(exact.win["Ann"], abs=0.04)


def test_title_chances_follow_an_open_match(store):
    tournaments, fight = start_pool_cup(store, build_mages(2, hp=30)), store.open("Cup R1 M1")
    before = get_standings(tournaments)["Mage 1"]["title_chance"]
    fight.play("gm set Mage 1 hp 1")
    exact = compute_odds(BattleSnapshot(fight.setup, fight.fight_state.battle.get_fields()), method="exact").win[
        "Mage 1"
    ]
    assert get_standings(tournaments)["Mage 1"]["title_chance"] == pytest.approx(exact, abs=0.08)
    assert before > exact + 0.16
    fight.play("Mage 1 yield")
    assert 0 < get_standings(tournaments)["Mage 1"]["title_chance"] < 0.001
    assert list_open_matches(tournaments)[0]["result"] == "Mage 2 has won; to be confirmed"


def test_a_large_field_is_seeded_and_rated_from_a_sample(store):
    fighters = [{"name": f"M{index}", "hp": 20 + index} for index in range(19)]
    giant = {"name": "Giant", "agility": 6, "power": 6, "hp": 300}
    report = start_pool_cup(store, [*fighters, giant], seeding="strength").get_standings().data
    giant = next(row for row in report["standings"] if row["name"] == "Giant")
    assert giant["seed"] == 1
    assert 0.6 < giant["title_chance"] < 1
    assert "a strength fitted to each sheet" in report["method"]


def test_a_pairing_that_is_unlikely_to_finish_is_warned_of_and_may_end_drawn(store):
    quick = [{"name": name, "hp": 2} for name in ("Ann", "Bo")]
    tournaments = start_pool_cup(store, [quick[0], *build_mages(2), quick[1]], posts=3, draws="seed")
    (warning,) = tournaments.get_bracket().data["warnings"]
    assert "Mage 1 against Mage 2 is unlikely to finish in 3 posts each" in warning
    fight = store.open("Cup R1 M2")
    for _ in range(6):
        fight.play("pass")
    assert "out of posts" in list_open_matches(tournaments)[1]["result"]
    tournaments.confirm_result(fight)
    assert get_standings(tournaments)["Mage 2"]["status"] == "out (Semifinal)"


@pytest.mark.parametrize("system", list(iter_systems()), ids=lambda system: system.id)
def test_every_system_holds_a_tournament_from_the_command_line(system):
    assert run_cli("roster", "import", system.find_bundled_fights()[system.demo]).exit_code == 0
    started = run_cli("tournament", "start", "--roster", system.id, "--format", "json")
    assert started.exit_code == 0, started.stderr
    bracket = json.loads(started.stdout)
    assert sum(bracket["title_chances"].values()) == pytest.approx(1)
    match = next(match for match in bracket["rounds"][0]["matches"] if match["fight"])
    closed = run_cli("do", match["fight"], f"gm end {match['second']}")
    assert f"{match['second']} won against {match['first']}." in closed.stdout
    assert match["second"] in run_cli("tournament", "standings", "--format", "markdown").stdout


def test_links_are_issued_once_and_replaced_by_name(tmp_path):
    def issue_links(*options):
        printed = run_cli("tournament", "links", "--format", "json", *options).stdout
        return {row["for"]: row["link"] for row in json.loads(printed)}

    file = tmp_path / "cup.toml"
    assert [run_cli("tournament", "new", "-o", file).exit_code for _ in range(2)] == [0, 1]
    run_cli("tournament", "start", file, "--no-chances")
    first = issue_links("--url", "https://fights.example")
    assert (len(first), "GM" in first, issue_links()) == (7, False, {})
    assert first["Thrüm"].startswith("https://fights.example/tournaments/")
    assert list(issue_links("--for", "thrum")) == ["Thrüm"]
    assert list(issue_links("--for", "gm")) == ["GM"]
