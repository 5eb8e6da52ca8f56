import json

import pytest

from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.parsing.fight_file import read_setup
from statplay.services.forms.drafts import FightDraft
from statplay.web.lab_jobs import run_tuning_study

TIMEOUT_SECONDS = 300
DUEL = {"system": "pool", "fighters": [{"name": "A", "preset": "knight"}, {"name": "B", "preset": "duelist"}]}


def post_study(live_server, name, **body):
    return live_server.client.post(f"/api/lab/{name}", json=body, timeout=TIMEOUT_SECONDS)


def open_study_stream(live_server, name, **body):
    path = f"/api/lab/{name}?progress=true"
    return live_server.client.stream("POST", path, json=body, timeout=TIMEOUT_SECONDS)


def iter_events(response):
    lines = response.iter_lines()
    for line in lines:
        if line.startswith("event: "):
            yield line[7:], json.loads(next(lines)[6:])


def test_the_odds_match_the_labs(live_server):
    result = post_study(live_server, "odds", fight=DUEL).json()
    expected = compute_odds(BattleSnapshot(read_setup(DUEL)))
    assert (result["method"], result["win"]) == ("exact", pytest.approx(expected.win))
    assert sum(outcome["chance"] for outcome in result["outcomes"]) == pytest.approx(1)


def test_matchups_follow_progress_events_and_are_symmetric(live_server):
    with open_study_stream(live_server, "matchups", fight={"system": "pool"}, fights=50) as response:
        (first, progress), *_, (last, result) = iter_events(response)
    assert (first, progress[0], last) == ("progress", "duels", "result")
    grid = [[cell and cell["score"] for cell in rank["against"]] for rank in result["ranks"]]
    assert [grid[n][n] for n in range(6)] == [None] * 6
    assert grid[0][5] + grid[5][0] == pytest.approx(1)
    overall = [rank["overall"]["score"] for rank in result["ranks"]]
    assert overall == sorted(overall, reverse=True)


def test_closing_the_stream_frees_the_lab(live_server):
    with open_study_stream(live_server, "matchups", fight={"system": "adventurer"}, fights=10_000) as response:
        assert next(iter_events(response))[0] == "progress"
        assert live_server.start_fight(DUEL).get_json()
    assert post_study(live_server, "odds", fight=DUEL).status_code == 200


@pytest.mark.parametrize(
    ("name", "body", "problem"),
    [
        ("odds", {"fight": {"system": "pool"}}, "no fighters"),
        ("tune", {"fight": DUEL, "chance": 1}, "chance"),
        ("tune", {"fight": DUEL, "npc": "Nobody"}, "Nobody"),
        ("builds", {"fight": DUEL, "vary": ["hat"]}, "hat"),
        ("matchups", {"fight": DUEL, "fights": 10**9}, "fights"),
    ],
)
def test_an_invalid_study_request_is_rejected(live_server, name, body, problem):
    response = post_study(live_server, name, **body)
    assert response.is_client_error and problem in response.json()["error"]


def test_a_worker_error_ends_the_stream(live_server):
    with open_study_stream(live_server, "builds", fight=DUEL, fighter="Nobody") as response:
        ((name, error),) = iter_events(response)
    assert (name, "Nobody" in error["error"]) == ("refused", True)


@pytest.mark.parametrize("vary", ["hp", "count"])
def test_tuning_changes_one_entry_of_the_draft(vary):
    wolves = {"name": "Wolf", "preset": "wolf", "hp": 20, "count": 2}
    draft = FightDraft(system="pool", fighters=[DUEL["fighters"][0], wolves])
    result = run_tuning_study(draft, 0.5, None, vary, None)
    assert result.value != wolves[vary]
    assert result.fight.fighters == [draft.fighters[0], {**wolves, vary: result.value}]


def test_tuning_writes_every_sheet_out_where_one_entry_cannot_hold_the_answer():
    rats = {"name": "Rat", "preset": "rat", "count": 2, "at": ["h8", "h7"]}
    draft = FightDraft(system="3s", fighters=[{"name": "Ann", "preset": "knight"}, rats])
    result = run_tuning_study(draft, 0.9, None, "count", None)
    assert len(result.fight.build_setup().sheets) == 1 + result.value > 3
