"""Every command, in every system

Line-ups drawn at random from each system's presets, in two sides that act in any order. A cell
gives 4 fighters, then 40. Commands are whole processes with their default options, run once.
`show`, `log`, `export` and `verify` take the fight after ten moves a fighter. Python calls leave
out the imports.
"""

from functools import partial
from itertools import islice

import tomlkit

import statplay
from benchmarks.fights import generate_fight_data
from benchmarks.harness import Timing, measure_command_seconds, measure_seconds, use_temporary_home
from statplay.registry import list_system_ids

SIZES = (4, 40)


def run_benchmark():
    for system in list_system_ids():
        for size in SIZES:
            with use_temporary_home() as directory:
                file = directory / "fight.toml"
                file.write_text(tomlkit.dumps(generate_fight_data(system, size)), encoding="utf-8")
                for feature, seconds in (*measure_commands(file, size), *measure_calls(file)):
                    yield Timing(feature, system, seconds)


def measure_commands(file, size):
    def measure_command(*arguments):
        return f"`statplay {arguments[0]}`", measure_command_seconds(*arguments, repeats=1)

    store, record = statplay.Store(), file.with_suffix(".json")
    yield measure_command("check", file)
    yield measure_command("run", file, "--seed", 1)
    yield measure_command("start", file, "--name", "fresh")
    list(islice(store.start(file, "played").play_out(), 10 * size))
    yield measure_command("show", "played")
    yield measure_command("log", "played")
    yield measure_command("export", "played", "--output", record)
    yield measure_command("verify", record)
    yield measure_command("odds", file)
    yield measure_command("advise", "fresh")
    yield measure_command("sweep", file, "Fighter 1.hp", "10..50:10")
    yield measure_command("tune", file, "--chance", "50%")
    yield measure_command("optimize", file)
    yield measure_command("balance", file)
    store.close()


def measure_calls(file):
    fight = statplay.load(file, seed=1)
    yield "`load()`", measure_seconds(partial(statplay.load, file))
    yield "`legal_moves()`", measure_seconds(fight.legal_moves)
    yield "`odds()`", measure_seconds(fight.odds, 1)
    yield "`advise()`", measure_seconds(fight.advise, 1)
    yield "`play_out()`", measure_seconds(lambda: list(fight.play_out()), 1)
    yield "`verify(export())`", measure_seconds(lambda: statplay.verify(statplay.export(fight)), 1)
