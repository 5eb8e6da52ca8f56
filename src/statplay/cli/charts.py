"""The --chart option."""

from pathlib import Path
from typing import Annotated

import typer

from statplay.cli.output import write_file
lazy from statplay.lab.charts import ChartResult, render_chart


def _require_chart_suffix(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg"):
        raise typer.BadParameter("the file's name must end in .png or .svg")
    return path


ChartFile = Annotated[
    Path | None,
    typer.Option("--chart", metavar="FILE", callback=_require_chart_suffix, help="Draw a .png or .svg too."),
]


def save_chart(result: ChartResult, path: Path | None) -> None:
    if path:
        image = render_chart(result, path.suffix.lower().removeprefix("."))
        write_file(path, [image], overwrite=True)
