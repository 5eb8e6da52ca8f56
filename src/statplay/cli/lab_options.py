"""The options, worker pool and progress bar of the lab commands."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import wraps
from inspect import Signature, signature
from typing import Annotated, Any

import typer
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TimeRemainingColumn

from statplay import limits
from statplay.cli import EXIT_INTERRUPTED
from statplay.cli.app import LAB_PANEL, TableFormat, app
from statplay.cli.output import print_notice
lazy from statplay.lab.worker_pool import WorkerPool

# Shorter work shows no progress bar.
PROGRESS_DELAY_SECONDS = 0.5


@dataclass(frozen=True)
class LabOptions:
    exact: Annotated[bool, typer.Option("--exact", help="Never simulate; fail instead.")] = False
    simulate: Annotated[bool, typer.Option("--simulate", help="Always simulate.")] = False
    fights: Annotated[int | None, typer.Option(min=1, max=10**10, help="The number of simulated fights.")] = None
    rounds: Annotated[int, typer.Option(min=1, max=10_000, help="The round limit of a simulated fight.")] = (
        limits.MAX_ROUNDS
    )
    seed: Annotated[int, typer.Option(help="The random seed of a simulation.")] = 0
    workers: Annotated[int | None, typer.Option(min=1, max=61, help="Process count; by default, automatic.")] = None
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None
    output_format: TableFormat = "text"

    def __post_init__(self) -> None:
        if self.exact and self.simulate:
            raise typer.BadParameter("give --exact or --simulate, not both")

    @contextmanager
    def open_lab(self) -> Iterator[dict[str, Any]]:
        """Yield the lab's keyword arguments, with a worker pool and a progress bar."""
        try:
            with WorkerPool(self.workers, self.scheduler) as pool, ExitStack() as exit_stack:
                yield {
                    "method": "exact" if self.exact else "simulate" if self.simulate else "auto",
                    "fights": self.fights,
                    "seed": self.seed,
                    "rounds": self.rounds,
                    "workers": pool,
                    "progress": _ProgressBar(exit_stack),
                }
        except KeyboardInterrupt:
            print_notice("Stopped.")
            raise typer.Exit(EXIT_INTERRUPTED) from None


def register_lab_command(name: str) -> Callable[[Callable[..., None]], None]:
    """Return a decorator that adds a command whose first parameter expands to all `LabOptions`."""

    def register_command(command: Callable[..., None]) -> None:
        shared = signature(LabOptions).parameters
        parameters = [*list(signature(command).parameters.values())[1:], *shared.values()]

        @wraps(command)
        def run_command(**arguments: Any) -> None:
            command(LabOptions(**{key: arguments.pop(key) for key in shared}), **arguments)

        vars(run_command)["__signature__"] = Signature(parameters)
        run_command.__annotations__ = {item.name: item.annotation for item in parameters}
        app.add_command(name, LAB_PANEL)(run_command)

    return register_command


class _ProgressBar:
    """Shown on standard error, if it is a terminal, after `PROGRESS_DELAY_SECONDS`."""

    def __init__(self, exit_stack: ExitStack) -> None:
        self.exit_stack = exit_stack
        self.show_time = time.monotonic() + PROGRESS_DELAY_SECONDS
        self.display: Progress | None = None

    def __call__(self, unit: str, done: int, total: int | None) -> None:
        if self.display is None:
            if time.monotonic() < self.show_time or not sys.stderr.isatty():
                return
            self.display = self.exit_stack.enter_context(_create_display())
        for task in self.display.tasks:
            if task.description != unit:
                self.display.remove_task(task.id)
        if not self.display.tasks:
            self.display.add_task(unit, total=total, completed=done)
        self.display.update(self.display.task_ids[0], completed=done, total=total)


def _create_display() -> Progress:
    columns = (BarColumn(), "{task.completed:,} {task.description}", TimeRemainingColumn())
    return Progress(*columns, console=Console(stderr=True), transient=True)
