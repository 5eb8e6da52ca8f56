"""Subprocesses that write to a stored fight, and are killed while writing."""

import subprocess
import sys
import time

from statplay.referee.exports import export, verify
from tests.helpers.support import build_npc, start_fight

INITIAL_HP = 100_000
# Prints each entry's number once it is confirmed.
WRITER_SCRIPT = """
import sys, statplay
fight = statplay.Store(sys.argv[1]).open("long")
for _ in range(int(sys.argv[2])):
    print(fight.play("gm damage Bob 1").entry.number, flush=True)
"""


def start_long_fight(store):
    return store.start(start_fight("spix", build_npc("Ann"), build_npc("Bob", hp=INITIAL_HP)).setup, "long")


def spawn_writer(url, move_count):
    command = [sys.executable, "-c", WRITER_SCRIPT, url, str(move_count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def is_intact_after_kill(store, url, seconds):
    """Kill a writer after `seconds`; return whether every confirmed move is stored completely."""
    process = spawn_writer(url, INITIAL_HP)
    first_line = process.stdout.readline()
    time.sleep(seconds)
    process.kill()
    confirmed = int((first_line + process.communicate()[0]).split()[-1])
    fight = store.open("long")
    return (
        confirmed <= fight.head.number <= confirmed + 1
        and fight["Bob"].hp == INITIAL_HP - fight.head.number
        and verify(export(fight)).state == fight.head.state
    )
