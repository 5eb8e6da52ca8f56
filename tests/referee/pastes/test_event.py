"""The fifteen-player event of docs/warcraft.md."""

import json
import re
import shlex

from tests.helpers.support import run_cli
from tests.test_docs import ROOT, find_code_blocks

# The HP that the tutorial states at its end, under the supplied `spix` tables.
EXPECTED_HP = {"Aldric": 11, "Brenna": 12, "Corvin": 17, "Garrik": 10, "Mörd": 18, "Nyx": 6}
EXPECTED_HP |= {"Warlord": 121, "Ogre 1": 10}


def strip_hashes(text):
    return re.sub(r"· [0-9a-f]{6}\b", "·", text).splitlines()


def test_tutorial_output_and_final_hp_match_the_docs(monkeypatch):
    monkeypatch.chdir(ROOT / "docs")
    for step in "".join(find_code_blocks("docs/warcraft.md", "console")).split("$ statplay ")[1:]:
        command_line, *expected_lines = strip_hashes(step)
        result = run_cli(*shlex.split(command_line))
        assert result.exit_code == 0, result.stderr
        printed = strip_hashes(result.stdout + result.stderr)
        assert [line for line in expected_lines if line not in printed] == [], printed
        if command_line.endswith("--yes"):
            assert all(len(f"/raid {piece}".encode()) <= 255 for piece in result.stdout.splitlines())
            assert "/200" not in result.stdout
    status = json.loads(run_cli("show", "raid", "-f", "json").stdout)
    fighters = status["fighters"].items()
    assert {name: fighter["hp"] for name, fighter in fighters if fighter["hp"] < fighter["max_hp"]} == EXPECTED_HP
    assert (status["desk"]["rolled"], status["desk"]["held"]) == ({}, [])
