import json
import pickle
from pathlib import Path

import pytest

import statplay
from statplay.campaign.tournament_service import TournamentService
from statplay.errors import Invalid
from statplay.parsing.fight_file import load_setup
from statplay.storage.store import Store
from tests.helpers.guild_systems import read_definition
from tests.helpers.support import run_cli
from tests.helpers.tournaments import list_open_matches

FIGHT = 'system = "own.toml"\nfighters = [{ name = "Mira", preset = "warrior" }, { name = "Ogre", preset = "minion" }]'


def run_successfully(command):
    result = run_cli(*command.split())
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.fixture(autouse=True)
def definition_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STATPLAY_HOME", str(tmp_path / "home"))
    Path("own.toml").write_text(run_successfully("new system dc").replace("Stats against a difficulty", "Own rules"))
    Path("fight.toml").write_text(FIGHT)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("check own.toml", "no problems"),
        ("check fight.toml", "2 sheets"),
        ("rules own.toml --format markdown", "`d20 + offense`"),
        ("rules own.toml --macros", "20"),
        ("demo own.toml --seed 1", "The fight is over"),
        ("new own.toml", "[system"),
        ("odds fight.toml", "Exact"),
        ("balance opposed", "duelist"),
        ("tune fight.toml --chance 50", "Ogre"),
        ("optimize opposed-duel Mira", "offense"),
    ],
)
def test_a_command_accepts_a_custom_system(command, expected):
    assert expected.casefold() in run_successfully(command).casefold()


@pytest.mark.parametrize("key", ["actions.attack.parameters.dc", "actions.strike.outcomes.2.damage", "hp.1"])
def test_sweep_changes_a_number_of_the_definition(key):
    results = statplay.sweep(load_setup("fight.toml"), key, [2, 9]).data()["results"]
    assert results[0]["win"]["Mira"] != pytest.approx(results[1]["win"]["Mira"], abs=1e-9)


def test_a_stored_fight_and_its_export_keep_the_definition():
    run_successfully("start fight.toml --name tonight")
    assert "attack" in run_successfully("advise tonight")
    Path("own.toml").unlink()
    fight = Store().open("tonight")
    list(fight.play_out())
    fight.play("gm end")
    assert statplay.verify(statplay.export(fight)).unchecked == 0
    assert Store().fights()[0]["system"] == "own-rules"


def test_a_roster_keeps_the_definition():
    Path("guild.csv").write_text("name,offense\nMira,3\n")
    run_successfully("roster import guild.csv --system own.toml")
    Path("own.toml").unlink()
    Path("fight.toml").write_text('system = "own-rules"\nfighters = [{ character = "Mira" }, { name = "Ogre" }]')
    assert json.loads(run_successfully("check fight.toml --format json"))["fighters"]["Mira"]["offense"] == 3


def test_a_setup_survives_pickling_for_a_worker():
    setup = load_setup("fight.toml")
    assert pickle.loads(pickle.dumps(setup)).to_full_dict() == setup.to_full_dict()


def test_text_without_a_directory_cannot_name_a_path():
    with pytest.raises(Invalid, match="cannot name a file"):
        statplay.loads(FIGHT)


def test_the_grindstone_plays_an_eight_entrant_tournament():
    store = Store()
    tournaments = TournamentService(store)
    fighters = [{"name": f"Entrant {number}"} for number in range(1, 9)]
    tournaments.start_tournament("Cup", {"system": read_definition("grindstone"), "fighters": fighters})
    while matches := list_open_matches(tournaments):
        for match in matches:
            fight = store.open(match["fight"])
            list(fight.play_out())
            fight.play("gm end")
    assert tournaments.get_bracket().data["champion"].startswith("Entrant")
    assert len(store.fights()) == 7


def test_worker_processes_give_the_same_simulation():
    command = "odds fight.toml --simulate --fights 4000 --seed 1 --format json --workers "
    results = [json.loads(run_successfully(command + count))["win"] for count in "12"]
    assert results[0] == results[1]
