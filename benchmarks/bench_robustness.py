"""Bad input and sudden death

Each parser gets seeded mutations of valid input (`fuzzing.py`) for 20 seconds, and what it
accepts is then played. A fault is any error but statplay's own, or a case over 10 seconds or 1 GB,
which is stopped. Then a process that is writing moves to SQLite is killed at a random moment.
"""

import multiprocessing
import random
import sys
import time
import traceback
from itertools import count

import psutil

from benchmarks.harness import Result, get_megabytes
from statplay.errors import StatplayError
from statplay.storage.store import Store
from tests.helpers.fuzzing import TARGETS
from tests.helpers.writers import is_intact_after_kill, start_long_fight

FUZZING_SECONDS = 20
CASE_TIMEOUT_SECONDS = 10
MAX_MEGABYTES = 1_000
KILLS = 200
# Result labels, which stay fixed so that runs can be compared.
LABELS = {"fuzz_native_sheet": "Written sheet"}


def run_benchmark():
    for target in TARGETS:
        case_count, failure_count = run_fuzz_process(target)
        default_label = target.__name__.removeprefix("fuzz_").replace("_", " ").capitalize()
        name = LABELS.get(target.__name__, default_label)
        yield Result(f"{name}, {case_count:,} cases", failure_count, "faults", max_value=0)

    store, rng, lost = Store(), random.Random(0), 0
    for _ in range(KILLS):
        start_long_fight(store)
        lost += not is_intact_after_kill(store, str(store.database.url), rng.random() / 20)
        store.delete("long")
    store.close()
    yield Result(f"{KILLS} kills in mid-write", lost, "lost or half applied", max_value=0)


def run_fuzz_process(target):
    """Fuzz `target` in a process with time and memory limits; return case and failure counts."""
    context = multiprocessing.get_context("spawn")
    seed, failure_count = context.Value("i"), context.Value("i")
    case_start = context.Value("d", time.time())
    process = context.Process(target=run_fuzz_loop, args=(target, seed, failure_count, case_start))
    process.start()
    child = psutil.Process(process.pid)
    while process.is_alive():
        if time.time() - case_start.value > CASE_TIMEOUT_SECONDS or get_megabytes(child) > MAX_MEGABYTES:
            print(f"{target.__name__}, seed {seed.value}: exceeded the time or memory limit", file=sys.stderr)
            process.kill()
        process.join(0.05)
    return seed.value, failure_count.value + (process.exitcode != 0)


def run_fuzz_loop(target, seed, failure_count, case_start):
    deadline = time.time() + FUZZING_SECONDS
    for seed.value in count():
        case_start.value = time.time()
        if case_start.value > deadline:
            return
        try:
            target(random.Random(seed.value))
        except StatplayError:
            pass
        except Exception:
            failure_count.value += 1
            print(f"{target.__name__}, seed {seed.value}:", traceback.format_exc(), file=sys.stderr)
