"""Rosters and tournaments reach a server only once the host has shared them with it."""

import json

import pytest

from statplay.campaign.roster_service import RosterService
from statplay.campaign.tournament_service import TournamentService
from tests.helpers.bot_harness import GUILD
from tests.helpers.support import run_cli

ROSTER = """
system = "spix"
tables.weapons.glaive = { kind = "two-handed", base = 5, max = 9 }
fighters = [
    { name = "Thrum", class = "warrior", spec = "arms", might = 2, agility = 1, weapon = "glaive" },
    { name = "Mira", class = "hunter", spec = "marksmanship", agility = 2, sufferance = 1 },
    { name = "Tiger", class = "pet", owner = "Mira" },
    { name = "Lich", preset = "boss", secret = true },
]
"""


@pytest.fixture
def rosters(harness, sqlite_url, monkeypatch):
    monkeypatch.setenv("STATPLAY_DATABASE", sqlite_url)
    rosters = RosterService(harness.store)
    rosters.import_text(ROSTER, "guild.toml", "Guild")
    assert run_cli("bot", "share", "roster", "guild", "--server", GUILD).exit_code == 0
    return rosters


@pytest.fixture
def officer(harness):
    return harness.create_member("Officer", is_moderator=True)


def test_roster_fight_result_is_applied_to_the_characters(harness, rosters, officer, ann, bob):
    officer("fight start", fight="Guild")
    assert ann.complete("join", "character") == ["Mira", "Thrum"]
    assert "You play Mira and Tiger" in ann.press(harness.get_status_message(), "Join", "Mira")
    officer("gm", move="add Grom grunt")
    rosters.correct_character("Mira", {"armor": "mail"})
    officer("fight begin")
    assert harness.load_fight().setup.sheets[0].armor == "mail"
    assert "You play Thrum" in bob("join", character="thr")
    officer("gm", move="end Mira")
    assert "Thrum won against Grom" in harness.get_latest_post().text
    assert [rosters.load_character(name).results for name in ("Mira", "Thrum")] == [{"won": 1}] * 2
    assert "Thrum" in ann("standings")
    assert "Lich" not in officer("standings")


def test_a_fight_that_any_member_started_changes_nothing_in_the_roster(harness, rosters, ann, bob):
    ann("fight start", fight="Guild")
    assert "a friendly fight" in ann("join", character="Thrum")
    ann("gm", move="add Grom grunt")
    ann("fight begin")
    assert "You play Mira and Tiger" in bob("join", character="Mira")
    ann("gm", move="end Thrum")
    assert [rosters.load_character(name).results for name in ("Mira", "Thrum")] == [{}, {}]


def test_a_character_stays_with_its_first_player_even_against_a_gm(harness, rosters, gm, ann):
    gm("fight start", fight="Guild")
    ann("join", character="Thrum")
    ann("leave")
    assert gm.complete("join", "character") == ["Mira"]
    for name in ("Thrum", "Lich"):
        assert "no free character" in gm("join", character=name)
    assert ann.complete("join", "character") == ["Thrum", "Mira"]
    assert run_cli("roster", "set", "Thrum", "account=").exit_code == 0
    assert "You play Thrum" in gm("join", character="Thrum")


def test_dropping_a_fight_releases_its_characters(harness, rosters, officer, ann):
    officer("fight start", fight="Guild")
    ann("join", character="Thrum")
    officer("gm", move="add Grom grunt")
    officer("fight begin")
    assert rosters.load_character("Thrum").is_fighting
    officer("fight drop")
    assert not rosters.load_character("Thrum").is_fighting


def test_server_sees_only_shared_items(harness, rosters, ann):
    entrants = [{"name": name, "preset": "warrior"} for name in ("Aldric", "Brenna")]
    for name in ("Spring Cup", "Private Cup"):
        TournamentService(harness.store).start_tournament(name, {"system": "spix", "fighters": entrants})
    run_cli("bot", "share", "tournament", "spring cup", "--server", GUILD)
    assert [share["name"] for share in json.loads(run_cli("bot", "shared", "-f", "json").stdout)] == [
        "Guild",
        "Spring Cup",
    ]
    assert "Aldric" in ann("standings")
    assert ann.complete("standings", "name") == ["Spring Cup", "Guild"]
    assert "no tournament or roster" in ann("standings", name="Private Cup")

    stranger = harness.create_member("Stranger", guild="501", channel="601", is_moderator=True)
    assert "has no tournament or roster" in stranger("standings", name="Spring Cup")
    assert "no bundled fight" in stranger("fight start", fight="Guild")
    stranger("fight start", fight="spix")
    assert stranger.complete("join", "character") == []
    assert "has no roster" in stranger("join", character="Thrum")

    run_cli("bot", "unshare", "tournament", "spring cup", "--server", GUILD)
    assert ann.complete("standings", "name") == ["Guild"]


def test_button_from_another_server_is_rejected(harness, duel, ann):
    stranger = harness.create_member("Stranger", guild="501", channel="601")
    stranger("fight start", fight="barrens")
    assert "an earlier fight" in stranger.press(harness.get_latest_post(), "Attack")
    assert harness.load_fight().head.number == 0
