"""The roll command."""

from typing import Annotated

import typer

from statplay.cli.app import ALLOW_NEGATIVE_NUMBERS, PREPARE_PANEL, TableFormat, app
from statplay.cli.output import print_blocks
lazy from statplay.parsing.dice_notation import read_expression
lazy from statplay.services.dice_reports import build_odds_report, build_roll_report


@app.add_command("roll", PREPARE_PANEL, context_settings=ALLOW_NEGATIVE_NUMBERS)
def roll_dice(
    expression: Annotated[list[str], typer.Argument(help="As in 3d6+2, 4d6kh3 or 1-20.")],
    odds: Annotated[bool, typer.Option("--odds", help="Show the chance of each total.")] = False,
    output_format: TableFormat = "text",
) -> None:
    """Roll some dice, or show their odds."""
    if output_format == "csv" and not odds:
        raise typer.BadParameter("csv is for the table of --odds", param_hint="--format")
    build_report = build_odds_report if odds else build_roll_report
    blocks, data = build_report(read_expression(" ".join(expression)))
    print_blocks(blocks, output_format, data)
