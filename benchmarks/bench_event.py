"""Events

The moves of a guild event, in generated fights of 40 fighters in every system, stored in SQLite.
A move is timed from the typed line to the rendered post, with its transaction synced to disk, and
is the median of 9 runs. It is undone between runs, so that each starts from the same state.
"""

import statistics
import time

from benchmarks.fights import generate_fight_data, generate_setup
from benchmarks.harness import Result, Timing, measure_seconds
from statplay.parsing.fight_file import read_setup
from statplay.parsing.moves import format_move
from statplay.referee.recap import build_recap
from statplay.registry import list_system_ids
from statplay.storage.store import Store

RUNS = 9
FIGHTER_COUNT = 40
WAVE_SIZE = 6
HP = 100_000
RECAP_ENTRY_COUNT = 1_000
# Played in this order. The first brings the fight to `FIGHTER_COUNT` fighters.
MOVES = [
    "gm wave",
    "gm call all d20 vs 12 -- Perception",
    "Fighter 1 roll",
    "gm resolve",
    "gm damage all 2d6 half",
    "gm heal all 1d6",
    "gm roll 3d6",
    "gm roll hidden 3d6",
    "gm effect all blessed turns=2",
    "gm round",
    "gm clear all blessed",
    "gm away Fighter 3",
    "gm back Fighter 3",
    "Fighter 1 emote -- waves",
    "gm secret The key is under the mat.",
]


def generate_event_setup(system):
    data = generate_fight_data(system, FIGHTER_COUNT, hp=HP)
    fighters, wave = data["fighters"][:-WAVE_SIZE], data["fighters"][-WAVE_SIZE:]
    return read_setup(data | {"fighters": fighters, "waves": [{"fighters": wave}]})


def measure_move_seconds(fight, move_text):
    """Return the median time of `move_text`, and leave its last run in effect."""
    times = []
    for run in range(RUNS):
        if run:
            fight.undo()
        start = time.perf_counter()
        fight.play(move_text).render()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def format_next_move(fight):
    battle = fight.fight_state.battle
    return format_move(battle, battle.choose_next_move())


def iter_timings(store, system):
    fight = store.start(generate_event_setup(system), system)
    for move_text in MOVES:
        yield Timing(f"`{move_text.partition(' --')[0]}`", system, measure_move_seconds(fight, move_text))
    fight.play("gm effect all blessed")
    yield Timing("A move with 40 effects active", system, measure_move_seconds(fight, format_next_move(fight)))


def iter_enemy_phase_timings(store):
    fight = store.start(generate_setup("adventurer", FIGHTER_COUNT, hp=HP), "enemy phase")
    for number in range(1, 2 * WAVE_SIZE, 2):
        seconds = measure_move_seconds(fight, f"Fighter {number} attack Fighter {number + 1} phy")
    yield Timing("An attack while five others await a defense", "adventurer", seconds)
    yield Timing("A defense out of order", "adventurer", measure_move_seconds(fight, "Fighter 6 defend phy"))
    yield Timing("`gm skip` on a defender", "adventurer", measure_move_seconds(fight, "gm skip Fighter 4"))


def run_benchmark():
    store = Store()
    timings = [timing for system in list_system_ids() for timing in iter_timings(store, system)]
    timings += iter_enemy_phase_timings(store)
    yield from timings
    slowest = max(timing.seconds for timing in timings) * 1000
    yield Result("A move of an event, the slowest of those below", slowest, "ms", max_value=10)

    fight = store.start(generate_setup("spix", FIGHTER_COUNT, hp=HP), "long")
    for _ in range(RECAP_ENTRY_COUNT):
        fight.play(f"{format_next_move(fight)} -- swings wide")
    seconds = measure_seconds(lambda: build_recap(fight).render_parts("markdown"), 3)
    yield Result(f"The recap of {RECAP_ENTRY_COUNT:,} entries, split for Discord", seconds * 1000, "ms")
    store.close()
