"""Result types, and measurement of calls and of entire processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import psutil

STATPLAY_COMMAND = [sys.executable, "-m", "statplay"]


@dataclass(frozen=True)
class Result:
    name: str
    value: float
    unit: str
    max_value: float | None = None
    min_value: float | None = None

    @property
    def meets_target(self) -> bool:
        too_high = self.max_value is not None and self.value > self.max_value
        return not too_high and (self.min_value is None or self.value >= self.min_value)

    def format_row(self) -> str:
        bounds = [("at most", self.max_value), ("at least", self.min_value)]
        target = " and ".join(f"{word} {bound:g}" for word, bound in bounds if bound is not None)
        missed = "" if self.meets_target else ", **missed**"
        return f"| {self.name} | {_format_number(self.value)} {self.unit} | {target}{missed} |"


@dataclass(frozen=True)
class Timing:
    """A time without a target. The timings of one `feature` and `system` share a table cell."""

    feature: str
    system: str
    seconds: float


def format_matrix(timings: list[Timing]) -> str:
    """Format `timings` with a row per feature and a column per system."""
    rows: dict[str, dict[str, list[str]]] = {}
    for timing in timings:
        cell = rows.setdefault(timing.feature, {}).setdefault(timing.system, [])
        cell.append(_format_number(timing.seconds * 1000, digits=2))
    systems = list(dict.fromkeys(timing.system for timing in timings))
    lines = [["Milliseconds", *(f"`{system}`" for system in systems)], ["---"] * (len(systems) + 1)]
    lines += [[feature, *(" / ".join(cells.get(system, ())) for system in systems)] for feature, cells in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _format_number(value: float, digits: int = 3) -> str:
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def measure_seconds(call: Callable[[], object], repeats: int = 5) -> float:
    """Return the median wall-clock time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure_command_seconds(*arguments: object, repeats: int = 5) -> float:
    """Return the median wall-clock time of a statplay command, including start-up."""
    command = [*STATPLAY_COMMAND, *map(str, arguments)]
    return measure_seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def measure_command_megabytes(*arguments: object) -> float:
    """Return the peak memory of a statplay command and its workers."""
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process, peak = psutil.Popen([*STATPLAY_COMMAND, *map(str, arguments)], **streams), 0.0
    while process.poll() is None:
        peak = max(peak, get_megabytes(process))
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak


def get_megabytes(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        processes = [process, *process.children(recursive=True)]
        return sum(member.memory_info().rss for member in processes) / 1e6
    return 0


@contextmanager
def use_temporary_home() -> Iterator[Path]:
    """Yield a temporary directory, set as the data directory of this process and its children."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory,
        patch.dict(os.environ, STATPLAY_HOME=directory, STATPLAY_DATABASE=""),
    ):
        yield Path(directory)
