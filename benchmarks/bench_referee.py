"""The referee

Generated fights in every system, stored in SQLite. A move is timed from the typed line to the
rendered post, with its transaction synced to disk. Whole processes are the median of 11 runs.
A cell gives 4 fighters, then 40.
"""

import json
import statistics
import time

from benchmarks.fights import generate_setup
from benchmarks.harness import Result, Timing, measure_command_megabytes, measure_command_seconds, measure_seconds
from statplay.parsing.moves import format_move
from statplay.referee.exports import export, verify
from statplay.registry import list_system_ids
from statplay.storage.store import Store

RUNS = 11
LONG_ENTRY_COUNT = 5_000


def measure_moves(fight, moves):
    times = []
    for _ in range(moves):
        battle = fight.fight_state.battle
        move_text = format_move(battle, battle.choose_next_move())
        start = time.perf_counter()
        fight.play(move_text).render()
        times.append((time.perf_counter() - start) * 1000)
    return times


def run_benchmark():
    store = Store()
    moves, processes = [], []
    for system in list_system_ids():
        for size in (4, 40):
            fight = store.start(generate_setup(system, size, hp=100_000), f"{system} {size}")
            median = statistics.median(measure_moves(fight, 150))
            moves.append(Timing("A move in `play`", system, median / 1000))
            elapsed = measure_command_seconds("do", fight.name, "gm skip", repeats=RUNS)
            processes.append(Timing("`statplay do`", system, elapsed))
    yield from moves + processes
    slowest = max(timing.seconds for timing in moves) * 1000
    yield Result("A move in `play`, the slowest of those below", slowest, "ms", max_value=10)
    slowest = max(timing.seconds for timing in processes)
    yield Result("`statplay do`, the slowest of those below", slowest, "s", max_value=0.5)

    fight = store.start(generate_setup("spix", 40, hp=100_000), "long")
    times = measure_moves(fight, LONG_ENTRY_COUNT + 100)
    for first in (5, LONG_ENTRY_COUNT):
        median = statistics.median(times[first : first + 100])
        yield Result(f"40 fighters: a move at entry {first:,}", median, "ms", max_value=10)
    arguments = ("do", "long", "gm skip")
    yield Result(
        f"`statplay do` at entry {LONG_ENTRY_COUNT:,}",
        measure_command_seconds(*arguments, repeats=RUNS),
        "s",
        max_value=0.5,
    )
    yield Result(
        f"`statplay do` at entry {LONG_ENTRY_COUNT:,}", measure_command_megabytes(*arguments), "MB", max_value=100
    )
    text = export(fight)
    yield Result(f"Verifying {LONG_ENTRY_COUNT:,} entries", measure_seconds(lambda: verify(text), 1), "s")

    for size in (4, 40, 400):
        fight = store.start(generate_setup("spix", size, hp=100_000, order="listed"), f"sized {size}")
        median = statistics.median(measure_moves(fight, 100))
        entry_sizes = [len(json.dumps(entry.to_stored_dict())) for entry in fight.record.iter_entries(1)]
        yield Result(f"{size} fighters: an entry", statistics.mean(entry_sizes), "bytes", max_value=2000)
    yield Result("400 fighters: a move in `play`", median, "ms")
    store.close()
