"""`statplay odds` and `statplay advise`."""

import json
import re

import pytest

from tests.helpers.duels import HIT_PROBABILITY
from tests.helpers.support import run_cli

DUEL = """
system = "spix"
order = "listed"
fighters = [{ name = "Ann", npc = true, hp = 1 }, { name = "Bob", npc = true, hp = 1%s }]
"""


@pytest.fixture
def duel(tmp_path):
    path = tmp_path / "duel.toml"
    path.write_text(DUEL % "")
    assert run_cli("start", path, "--name", "tonight").exit_code == 0
    return path


def test_odds_report_method_and_assumptions(duel):
    out = run_cli("odds", duel).stdout
    for expected in ("Win for Ann  ", "72.7%", "Exact, over 4 states.", "1/1", "smart"):
        assert expected in out
    assert "Simulated: 50 fights with seed 3, within" in (
        run_cli("odds", duel, "--simulate", "--fights", 50, "--seed", 3).stdout
    )


def test_odds_of_a_stored_fight_use_its_current_state(duel):
    before = json.loads(run_cli("odds", duel, "-f", "json").stdout)["win"]
    run_cli("do", "tonight", "Ann pass")
    result = run_cli("odds", "tonight", "-f", "json")
    assert json.loads(result.stdout)["win"]["Bob"] == pytest.approx(before["Ann"])
    assert "as it stands in round 1" in result.stderr


def test_move_option_accepts_abbreviated_moves(duel):
    effect = json.loads(run_cli("odds", "tonight", "--move", "bob", "-f", "json").stdout)
    assert (effect["move"], effect["knock_out"]) == ("Ann attack Bob", pytest.approx(HIT_PROBABILITY))


def test_advise_lists_the_best_move_first(duel):
    moves = json.loads(run_cli("advise", "tonight", "-f", "json").stdout)["moves"]
    assert [move["move"] for move in moves] == ["Ann attack Bob", "Ann pass", "Ann yield"]
    assert "% to knock out" in run_cli("advise", "tonight").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["odds", "raid", "--exact"], "no exact odds"),
        (["odds", "tonight", "--exact", "--simulate"], "not both"),
        (["odds", "tonight", "--move", "bob", "--chart", "odds.png"], "not both"),
        (["odds", "tonight", "--chart", "odds.gif"], ".png or .svg"),
        (["odds", "nowhere"], "no such file or bundled fight"),
        (["odds", "tonight", "--move", "Bob attack Ann"], "it is Ann's turn"),
        (["odds", "tonight", "--move", "Ann attack Bob [1 2 3]"], "leave out the dice"),
        (["advise", "tonight", "Zed"], "Zed"),
    ],
)
def test_invalid_request_is_rejected(duel, arguments, message):
    result = run_cli(*arguments)
    assert result.exit_code
    assert not result.stdout
    assert message in result.stderr


def test_posting_format_with_a_secret_npc_requires_gm_flag(duel):
    duel.write_text(DUEL % ", secret = true")
    assert "Add --gm" in run_cli("odds", duel, "-f", "bbcode").stderr
    assert "Win for Bob" in run_cli("odds", duel, "-f", "bbcode", "--gm").stdout


def test_mid_fight_odds_report_assumed_hp_and_tactics(tmp_path):
    path = tmp_path / "duel.toml"
    path.write_text(
        'system = "spix"\norder = "listed"\nfighters = [\n'
        '{ name = "Ann", npc = true, tactics = "basic" }, { name = "Bob", npc = true }]'
    )
    run_cli("start", path, "--name", "tonight")
    run_cli("do", "tonight", "Ann attack Bob [=11]")
    output = run_cli("odds", "tonight").stdout
    assert re.search(r"Ann +8/8 +basic.*\n.*Bob +6/8 +smart", output)
    assert "assume these HP and tactics" in output
