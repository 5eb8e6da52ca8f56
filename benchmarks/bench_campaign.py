"""Rosters and tournaments

Each figure is one whole `statplay` process on a new SQLite database. The roster is a CSV file of
different `pool` characters, each with a weapon. Drawing a bracket checks and locks its sheets,
stores every first-round match as a fight, and prints the bracket. Title chances are timed apart,
the first time that they are asked for, with no two sheets alike.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Result, measure_command_seconds, use_temporary_home

CHARACTERS, ENTRANTS = 5_000, 256
ATTRIBUTES = ["power", "agility", "toughness", "intelligence", "willpower"]


def write_roster(path: Path, count: int) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["name", *ATTRIBUTES, "weapons"])
        for index in range(count):
            ratings = [index // 5**digit % 5 + 2 for digit in range(len(ATTRIBUTES))]
            weapon = f'[{{ name = "Blade {index}", power = {index % 4}, speed = {index % 3} }}]'
            writer.writerow([f"Mage {index}", *ratings, weapon])
    return path


def measure_import(home: Path, count: int) -> float:
    # The first command creates the database.
    measure_command_seconds("list", repeats=1)
    file = write_roster(home / "guild.csv", count)
    return measure_command_seconds("roster", "import", file, "--system", "pool", repeats=1)


def run_benchmark() -> Iterator[Result]:
    import_times, draw_times = [], []
    for scale in (1, 10):
        with use_temporary_home() as home:
            import_times.append(measure_import(home, CHARACTERS * scale))
        with use_temporary_home() as home:
            measure_import(home, ENTRANTS * scale)
            start = "tournament", "start", "--roster", "pool", "--no-chances"
            draw_times.append(measure_command_seconds(*start, repeats=1))
            if scale == 1:
                odds_times = [measure_command_seconds("tournament", "standings", repeats=1) for _ in range(2)]
    yield Result(f"import {CHARACTERS:,} characters", import_times[0], "s", max_value=3)
    yield Result("import ten times as many", import_times[1] / import_times[0], "× the time", max_value=11)
    yield Result(f"draw a bracket of {ENTRANTS}", draw_times[0], "s", max_value=3)
    yield Result("draw one ten times as large", draw_times[1] / draw_times[0], "× the time", max_value=11)
    yield Result(f"title chances for {ENTRANTS}, the first time", odds_times[0], "s")
    yield Result(f"title chances for {ENTRANTS}, afterwards", odds_times[1], "s")
