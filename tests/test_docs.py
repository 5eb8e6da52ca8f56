"""The docs' commands and snippets run, their links resolve, and their tables are current."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import statplay
from statplay.referee.gm_commands import GM_COMMANDS
from statplay.registry import list_system_ids
from tests.helpers.support import run_cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WALKTHROUGHS = ["tutorial", "events", "findings", "rosters", "dungeons", "tournaments"]


def read_page(page):
    return (ROOT / page).read_text(encoding="utf-8")


def find_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read_page(page), re.S | re.M)


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in WALKTHROUGHS)])
def test_commands_print_their_documented_output(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    steps = "".join(find_code_blocks(page, "console")).split("$ statplay ")[1:]
    assert steps
    for step in steps:
        command_line, *expected_lines = step.splitlines()
        result = run_cli(*shlex.split(command_line))
        assert result.exit_code == 0, result.stderr
        assert [line for line in expected_lines if line not in (result.stdout + result.stderr).splitlines()] == []


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_snippets_run(page, capsys):
    namespace = {}
    for snippet in find_code_blocks(page, "python"):
        exec(snippet, namespace)
    assert "Round 1" in capsys.readouterr().out


def test_the_example_fight_file_is_legal():
    assert statplay.loads(find_code_blocks("docs/fight-files.md", "toml")[0])["Grunt 3"].hp == 14


def test_every_gm_move_is_described():
    assert [verb for verb in GM_COMMANDS if f"`gm {verb}" not in read_page("docs/moves.md")] == []


@pytest.mark.parametrize("system", list_system_ids())
def test_a_system_page_matches_its_generated_manual(system):
    # To renew one: statplay rules SYSTEM --format markdown > docs/systems/SYSTEM.md
    assert read_page(f"docs/systems/{system}.md") == run_cli("rules", system, "-f", "markdown").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", read_page(page)):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read_page(linked), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
