"""Registers the roster, dungeon and tournament groups, and defines backup and restore."""

from pathlib import Path
from typing import Annotated

import typer

from statplay.cli import dungeon, output, roster, tournament
from statplay.cli.app import CAMPAIGN_PANEL, RECORDS_PANEL, Overwrite, app
from statplay.cli.loaders import open_store
from statplay.kit.formatting import format_count, format_list
from statplay.kit.text import line
lazy from statplay.storage import backup

for _name, _module in (("roster", roster), ("dungeon", dungeon), ("tournament", tournament)):
    app.add_typer(_module.commands, name=_name, rich_help_panel=CAMPAIGN_PANEL)


def _describe_contents(row_counts: dict[str, int]) -> str:
    nouns = ("fight", "character", "dungeon", "tournament")
    return format_list([format_count(row_counts.get(f"{noun}s", 0), noun) for noun in nouns])


@app.add_command("backup", RECORDS_PANEL)
def write_backup(file: Path, overwrite: Overwrite = False) -> None:
    """Write everything to one file. It holds open fights' secrets, so keep it private."""
    row_counts = backup.create_backup(open_store().database, file, overwrite=overwrite)
    output.print_blocks([line(f"Backed up {_describe_contents(row_counts)} to {file}.")])


@app.add_command("restore", RECORDS_PANEL)
def restore_backup(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Delete the current contents of the database.")] = False,
) -> None:
    """Fill an empty database from a backup."""
    row_counts = backup.restore_backup(open_store().database, file, replace=replace)
    output.print_blocks([line(f"Restored {_describe_contents(row_counts)}.")])
