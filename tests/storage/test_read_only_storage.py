"""Every read command works on a read-only data directory, and leaves it unchanged."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from statplay.storage.store import Store
from tests.helpers.rosters import import_roster, play_roster_fight
from tests.helpers.support import run_cli

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX permissions")

ROOT = Path(__file__).parents[2]
RUN_COMMANDS = """
import json, sys
from tests.helpers.support import run_cli
print(json.dumps([run_cli(*arguments) for arguments in json.loads(sys.argv[1])]))
"""


@pytest.fixture
def run_read_only(home, tmp_path, skip_or_fail):
    """Runs commands in a process that permissions bind, and returns (status, out, err) of each."""
    prefix = []
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            skip_or_fail("root ignores permissions, and setpriv is not installed")
        prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()

    def run(*commands, directory_mode=0o500, data_directory=home):
        contents = read_files(home)
        for path in home.iterdir():
            path.chmod(0o400)
        home.chmod(directory_mode)
        process = subprocess.run(
            [*prefix, sys.executable, "-c", RUN_COMMANDS, json.dumps(commands)],
            cwd=ROOT,
            env=os.environ | {"TMPDIR": str(temporary_directory), "STATPLAY_HOME": str(data_directory)},
            capture_output=True,
            text=True,
        )
        home.chmod(0o700)
        assert process.returncode == 0, process.stderr
        assert read_files(home) == contents
        assert list(temporary_directory.iterdir()) == []
        results = json.loads(process.stdout)
        return [tuple(result) for result in results]

    return run


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize(
    ("suffixes", "directory_mode"),
    [([""], 0o500), ([""], 0o700), (["", "-wal"], 0o500), (["", "-wal", "-shm"], 0o500)],
    ids=["no WAL", "writable directory", "WAL", "WAL and index"],
)
def test_reads_see_every_move_and_writes_are_refused(home, tmp_path, run_read_only, suffixes, directory_mode):
    source = tmp_path / "source.db"
    store = Store(f"sqlite:///{source}")
    store.start("barrens", "duel").play("gm note the last move")
    if "-wal" not in suffixes:
        store.close()
    home.mkdir()
    for suffix in suffixes:
        shutil.copy(f"{source}{suffix}", home / f"statplay.db{suffix}")
    store.close()

    log, show, backup, write = run_read_only(
        ["log", "duel"],
        ["show", "duel"],
        ["backup", str(tmp_path / "all.backup")],
        ["do", "duel", "gm damage Vol 1"],
        directory_mode=directory_mode,
    )
    assert "the last move" in log[1]
    assert "Vol" in show[1]
    assert "Backed up 1 fight" in backup[1]
    assert write[0] == 1
    assert f"{home / 'statplay.db'}: the file or its directory is read-only" in write[2]


@pytest.mark.parametrize("subdirectory", ["", "missing"])
def test_a_bundled_fight_needs_no_database(home, run_read_only, subdirectory):
    home.mkdir()
    odds, start = run_read_only(["odds", "barrens"], ["start", "barrens"], data_directory=home / subdirectory)
    assert (odds[0], "%" in odds[1]) == (0, True)
    assert (start[0], "read-only" in start[2]) == (1, True)


def test_a_database_of_0_1_0_reads_as_it_does_after_its_migration(home, run_read_only):
    home.mkdir()
    shutil.copy(ROOT / "tests/frozen/0.1.0/statplay.db", home)
    commands = [["list"], ["roster", "all"], ["tournament", "list"], ["dungeon", "list"]]
    results = run_read_only(*commands)
    (home / "statplay.db").chmod(0o600)
    assert [status for status, _, _ in results] == [0] * len(commands)
    assert results == [run_cli(*arguments) for arguments in commands]


def test_a_roster_shows_the_rewards_of_an_unsettled_fight(run_read_only):
    store = Store()
    import_roster(store)
    play_roster_fight(store, "duel", ["Ivy", "Cat"], "gm end Ivy")
    store.close()
    history, dry_run = run_read_only(
        ["roster", "history", "Ivy"], ["roster", "import", "docs/guild/guild.csv", "--dry-run"]
    )
    assert "Dry run" in dry_run[1]
    assert "Points 5 → 6" in history[1]
