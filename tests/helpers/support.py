"""Helpers that start a fight and run the command line."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from statplay.cli import main
from statplay.parsing.fight_file import build_default_setup, read_setup
from statplay.parsing.sheet_text import read_native_sheet
from statplay.referee.fight import Fight

STATPLAY = [sys.executable, "-m", "statplay"]


def start_fight(system, *fighters, order="listed", seed=1, tables=None, **switches):
    data = {"system": system, "order": order, "rules": switches, "tables": tables or {}}
    return Fight.start(read_setup({**data, "fighters": list(fighters)}), seed)


def build_npc(name, **fields):
    return {"name": name, "npc": True, **fields}


def read_lone_sheet(system, text):
    """Return the setup for a sheet in the native format of `system`, or None if it is not one."""
    entry = read_native_sheet(system, text)
    return None if entry is None else build_default_setup(system, entry, "")


def play_moves(fight, *moves):
    """Play the moves, and return the last one's post as text."""
    return str([fight.play(move) for move in moves][-1])


class CliResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


def run_cli(*arguments, stdin=""):
    """Run the command line in this process."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["statplay", *map(str, arguments)]),
        patch.object(sys, "stdin", io.StringIO(stdin)),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
    ):
        try:
            main()
        except SystemExit as exit_:
            exit_code = exit_.code or 0
    return CliResult(exit_code, stdout.getvalue(), stderr.getvalue())
