"""A sixth system, installed from outside, gets everything that the five have."""

import ast
import json
import re
import subprocess
import sys

import pytest

from statplay.engine.battle import Battle
from statplay.kit.narrator import Narrator
from statplay.kit.system import System
from tests.helpers.example_plugin import EXAMPLE, PLUGIN_ID, ROOT, install_plugin
from tests.helpers.support import STATPLAY

SOURCE = (EXAMPLE / "statplay_embers" / "__init__.py").read_text(encoding="utf-8")
GUIDE = (ROOT / "docs" / "writing-a-system.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def run_with_plugin(tmp_path_factory):
    directory = tmp_path_factory.mktemp("plugin")
    environment = install_plugin(directory) | {"STATPLAY_HOME": str(directory / "home")}

    def run_process(*arguments):
        process = subprocess.run(arguments, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    return run_process


def test_the_all_systems_suite_passes_on_it(run_with_plugin):
    suite = ["tests/test_every_system.py", "-k", PLUGIN_ID, "-p", "no:cacheprovider"]
    assert re.search(r"\b[1-9]\d+ passed", run_with_plugin(sys.executable, "-m", "pytest", "-q", *suite))


def test_the_lab_gives_it_exact_odds(run_with_plugin, tmp_path):
    fight = tmp_path / "fight.toml"
    sheet = 'skill = 1, hp = 1, tactics = "basic"'
    fighters = f'[{{ name = "Ash", {sheet} }}, {{ name = "Cinder", {sheet} }}]'
    fight.write_text(f'system = "embers"\nfighters = {fighters}')
    odds = json.loads(run_with_plugin(*STATPLAY, "odds", fight, "--exact", "--format", "json"))
    # Each wounds half of the time, and Ash strikes first.
    assert odds["win"]["Ash"] == pytest.approx(2 / 3)


def test_a_wound_scatters_embers_and_a_strike_spends_them(run_with_plugin, tmp_path):
    fight, moves = tmp_path / "fight.toml", tmp_path / "moves.txt"
    fight.write_text('system = "embers"\nfighters = [{ name = "Ash" }, { name = "Cinder" }]')
    moves.write_text("stoke\nash 1 4\ncinder 6 6\nstoke\npass\nash 4 4 4 1 1\npass\nash 5 1")
    status = json.loads(run_with_plugin(*STATPLAY, "run", fight, "--moves", moves, "--format", "json"))
    assert [fighter["hp"] for fighter in status["fighters"].values()] == [3, 6]


def test_it_imports_only_the_kit_and_the_engine():
    imports = [node for node in ast.walk(ast.parse(SOURCE)) if isinstance(node, ast.ImportFrom)]
    packages = {node.module.split(".")[1] for node in imports if node.module.startswith("statplay")}
    assert packages == {"engine", "kit"}


def test_the_guide_quotes_the_example_as_it_is():
    snippets = re.findall(r"^```python\n(.*?)^```", GUIDE, re.S | re.M)
    assert snippets
    assert [snippet for snippet in snippets if snippet not in SOURCE] == []


@pytest.mark.parametrize("owner", [Battle, Narrator, System])
def test_the_hooks_that_the_guide_lists_exist(owner):
    section = GUIDE.split(f"### `{owner.__name__}`")[1].split("\n#")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.M)
    hooks = [hook for cell in cells for hook in re.findall(r"`(\w+)", cell)]
    assert hooks
    assert [hook for hook in hooks if not hasattr(owner, hook)] == []


PROGRESSION_SOURCE = """
from statplay.kit.progression import Activity, Progression

class EmbersProgression(Progression):
    activities = (Activity("kindle", "", "Light a fire.", lambda errand: "A fire is lit."),)
"""


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_progression_module_is_used_or_reported(tmp_path, is_declared):
    environment = install_plugin(tmp_path)
    package = tmp_path / "site" / "statplay_embers"
    (package / "progression.py").write_text(PROGRESSION_SOURCE)
    if is_declared:
        declaration = "    progression = EmbersProgression()\n"
        source = re.sub(r"class \w+\(System\[.*\n", lambda line: line[0] + declaration, SOURCE)
        import_line = "from statplay_embers.progression import EmbersProgression\n"
        (package / "__init__.py").write_text(import_line + source, encoding="utf-8")

    def run_roster_command(*arguments):
        return subprocess.run([*STATPLAY, "roster", *arguments], env=environment, capture_output=True, text=True)

    added = run_roster_command("add", "Ash", "--system", PLUGIN_ID)
    if is_declared:
        assert "A fire is lit." in run_roster_command("do", "Ash", "kindle").stdout
    else:
        assert added.returncode == 1
        assert added.stderr.startswith(f"{package / 'progression.py'}: is not used")


def test_loading_a_bundled_system_does_not_import_its_progression():
    script = "import sys, statplay.registry as r; list(r.iter_systems()); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "statplay.systems.pool.system" in modules
    assert [name for name in modules if name.endswith(".progression")] == []
