"""The Discord bot

The real discord.py client against the tests' fake Discord server, on loopback and in one process,
with SQLite on disk and the rate limits' periods shortened. Each figure is the median time from the
server sending an interaction to its receiving the response; a move also counts its post and the
status message. A cell gives 6 fighters, then 60: copies of the system's first preset, in two sides.
Discord's own network time comes on top.
"""

import statistics
import time
from collections.abc import Iterator
from functools import partial

import tomlkit

from benchmarks.harness import Result, Timing, measure_seconds
from statplay.kit.system import AnySystem
from statplay.parsing.fight_file import read_rules
from statplay.parsing.moves import format_move
from statplay.registry import iter_systems
from statplay.storage.store import Store
from tests.helpers.bot_harness import BotHarness, run_bot
from tests.helpers.fake_discord import AUTOCOMPLETE

SIZES = (6, 60)
MOVES = 11
DEADLINE_MS = 3_000


def run_benchmark() -> Iterator[Result | Timing]:
    with run_bot(Store(), poll_seconds=1) as harness:
        for system in iter_systems():
            for size in SIZES:
                yield from _measure_fight(harness, system, size)
        latencies = [exchange.seconds_to_acknowledge for exchange in harness.discord.exchanges.values()]
        yield Result("Slowest first response of all", max(latencies) * 1e3, "ms", max_value=DEADLINE_MS)


def _measure_fight(harness: BotHarness, system: AnySystem, size: int) -> Iterator[Timing]:
    gm = harness.create_member("GM", channel=next(harness.discord.ids))
    gm("fight start", file=("fight.toml", _build_fight_file(system, size)))
    gm("fight options", tactics=False)
    gm("fight begin")
    autocomplete_times, move_times = [], []
    for _ in range(MOVES):
        battle = harness.load_fight(gm.channel).fight_state.battle
        move = format_move(battle, battle.choose_next_move())
        exchange = harness.run_async(harness.discord.deliver(gm.build_command("move", AUTOCOMPLETE, move=move[:-1])))
        harness.run_async(exchange.answered.wait())
        autocomplete_times.append(exchange.seconds_to_answer)
        start = time.perf_counter()
        assert "Read as" in gm("move", move=move)
        move_times.append(time.perf_counter() - start)
    yield Timing("Autocomplete", system.id, statistics.median(autocomplete_times))
    yield Timing("A move, shown in the channel", system.id, statistics.median(move_times))
    for command in ("status", "odds"):
        yield Timing(f"`/{command}`", system.id, measure_seconds(partial(gm, command), 3))


def _build_fight_file(system: AnySystem, size: int) -> bytes:
    base_setup = read_rules({"system": system.id})
    preset = next(iter(base_setup.tables.presets))
    fighters = [
        {"name": f"F{index}", "side": f"Side {index % 2}", "preset": preset, "hp": 500} for index in range(size)
    ]
    data = {"system": system.id, "order": "listed", "fighters": system.placed(base_setup, fighters)}
    return tomlkit.dumps(data).encode()
