"""Odds, the chart, the replay and records."""

import pytest

from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.parsing.fight_file import read_setup
from tests.helpers.live_server import FightClient
from tests.helpers.web_fights import DUEL

SHORT = {**DUEL, "fighters": [{**fighter, "hp": 6} for fighter in DUEL["fighters"]]}


def load_complete_chart(client):
    while (chart := client.get_json("/chart"))["pending"]:
        pass
    return chart


def test_the_chart_runs_from_the_initial_odds_to_the_result_and_skips_undone_entries(live_server):
    gm = live_server.start_fight(SHORT)
    for move in ("Ann attack Bo [1 1 1]", "Bo attack Ann [6 6 5]", "gm undo", "gm damage Bo 6"):
        gm.play_move(move).raise_for_status()
    chart = load_complete_chart(gm.create_seat())
    assert [point["entry"] for point in chart["points"]] == [0, 1, 4]
    assert chart["points"][0]["win"] == pytest.approx(compute_odds(BattleSnapshot(read_setup(SHORT))).win)
    assert chart["points"][-1]["win"] == {"Ann": 1, "Bo": 0}
    (luck,) = chart["luck"]
    assert (luck["name"], luck["rolls"], luck["average"]) == ("Ann", 1, 0.002)


def test_a_fight_on_a_grid_has_a_chart(live_server):
    started = live_server.client.post("/api/fights", json={"system": "3s", "bundled": "crypt-door"}).json()
    (point,) = load_complete_chart(FightClient(live_server, started["id"], started["key"]))["points"]
    assert set(point["win"]) == {"Delvers", "Dead"}


def test_the_replay_shows_the_state_after_an_entry(live_server):
    gm = live_server.start_fight(DUEL)
    gm.play_move("gm damage Bo 5")
    gm.play_move("gm damage Bo 5")
    assert [gm.get_json(f"/replay/{n}")["table"]["fighters"][1]["hp"] for n in range(3)] == [200, 195, 190]
    assert gm.send_request("GET", "/replay/3").status_code == 404


def test_a_record_verifies_and_imports_unless_it_was_altered(live_server):
    gm = live_server.start_fight(DUEL)
    gm.play_move("Ann attack Bo")
    gm.play_move("gm end")
    record = gm.create_seat().send_request("GET", "/record").text
    assert live_server.client.post("/api/verify", content=record).json()["intact"]
    assert live_server.client.post("/api/records", content=record).status_code == 201
    altered = live_server.client.post("/api/verify", content=record.replace("Ann attack", "Ann  attack")).json()
    assert not altered["intact"] and "entry #1 has been altered" in altered["sentences"][0]
