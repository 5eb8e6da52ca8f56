"""The web table

`statplay serve` on loopback with SQLite, and its callers on the same machine. Under load, each
table is a `spix` fight of four, watched by its GM, its players and five spectators. Moves come at
random moments, whether or not earlier ones were answered, and each is timed from when it was due
until its last watcher has it. Single calls are medians, with no other load, but the set-up's odds
are asked for once. A cell gives 4 fighters, then 40.
"""

import asyncio
import json
import random
import re
import statistics
import subprocess
import time
from collections import Counter
from contextlib import closing, contextmanager
from itertools import count

import httpx
import psutil

from benchmarks.fights import generate_fight_data, generate_setup
from benchmarks.harness import STATPLAY_COMMAND, Result, Timing, get_megabytes
from statplay.parsing.moves import format_move
from statplay.registry import list_system_ids
from statplay.storage.seats import Seats
from statplay.storage.store import Store

FIGHT_COUNT, FIGHTERS, WATCHERS = 100, 4, 10
SIZES = (4, 40)
MOVES_PER_SECOND, SECONDS = 100, 20
# Seconds between requests, so that one client stays within the server's rate limit.
REQUEST_INTERVAL = 0.06


@contextmanager
def start_server():
    command = [*STATPLAY_COMMAND, "serve", "--port", "0", "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(re.search(r":(\d+)", process.stdout.readline())[1])
        finally:
            process.terminate()


class FightClient:
    """Uses raw HTTP, because a client library would cost more CPU time than the server does."""

    def __init__(self, store, name, port):
        fight = store.start(generate_setup("spix", FIGHTERS, hp=100_000, order="listed"), name)
        seats = [("player", [index]) for index in range(FIGHTERS)] + [("gm", [])]
        seats += [("spectator", [])] * (WATCHERS - len(seats))
        self.keys = [Seats(store).issue(fight.id, role, "", fighter_indexes).key for role, fighter_indexes in seats]
        self.path, self.port = f"/api/fights/{fight.id}", port
        self.entries, self.move_lock = count(1), asyncio.Lock()
        self.receipt_counts, self.scheduled_times, self.delays = Counter(), {}, []

    async def send_request(self, line, key, body=b""):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        head = f"{line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        writer.write(head.encode() + body)
        if b" 200 " not in await reader.readline():
            raise RuntimeError(await reader.read(2000))
        return reader, writer

    async def watch_events(self, reader, writer):
        with closing(writer):
            latest = 0
            while text := await reader.readuntil(b"\n\n"):
                newest = int(match[1]) if (match := re.search(rb"\nid: (\d+)", text)) else latest
                for entry in range(latest + 1, newest + 1):
                    self.receipt_counts[entry] += 1
                    if self.receipt_counts[entry] == WATCHERS:
                        self.delays.append((time.perf_counter() - self.scheduled_times[entry]) * 1000)
                latest = newest

    async def send_move(self, scheduled_time):
        entry = next(self.entries)
        self.scheduled_times[entry], actor = scheduled_time, (entry - 1) % FIGHTERS
        move = f"Fighter {actor + 1} attack Fighter {(actor ^ 1) + 1} -- swings with a roar."
        body = json.dumps({"move": move, "after": entry - 1, "token": str(entry)}).encode()
        async with self.move_lock:
            reader, writer = await self.send_request(f"POST {self.path}/moves", self.keys[actor], body)
            with closing(writer):
                await reader.readuntil(b'"news":[]}')


async def measure_under_load(store, process, port):
    clients = [FightClient(store, f"table {index}", port) for index in range(FIGHT_COUNT)]
    watchers = [
        asyncio.create_task(client.watch_events(*await client.send_request(f"GET {client.path}/events", key)))
        for client in clients
        for key in client.keys
    ]
    await asyncio.sleep(2)
    rng, moves = random.Random(0), MOVES_PER_SECOND * SECONDS
    start, cpu_seconds = time.perf_counter(), sum(process.cpu_times()[:2])
    async with asyncio.TaskGroup() as group:
        for scheduled_time in sorted(start + rng.uniform(0, SECONDS) for _ in range(moves)):
            await asyncio.sleep(scheduled_time - time.perf_counter())
            group.create_task(rng.choice(clients).send_move(scheduled_time))
    async with asyncio.timeout(60):
        while len(delays := [delay for client in clients for delay in client.delays]) < moves:
            await asyncio.sleep(0.1)
    cpu_seconds, memory = sum(process.cpu_times()[:2]) - cpu_seconds, get_megabytes(process)
    for watcher in watchers:
        watcher.cancel()
    load = f"{FIGHT_COUNT} tables, {WATCHERS} watchers each, {MOVES_PER_SECOND} moves a second"
    p95 = statistics.quantiles(delays, n=20)[-1]
    return [
        Result(f"{load}: move to every watcher, median", statistics.median(delays), "ms"),
        Result("The same, 95th percentile", p95, "ms", max_value=100),
        Result("The server's CPU time for a move and its watchers", cpu_seconds / moves * 1000, "ms"),
        Result("The server's memory", memory, "MB", max_value=400),
    ]


def measure_requests(store, client, system, size):
    times = {}

    def measure_request(name, method, path, **request_options):
        time.sleep(REQUEST_INTERVAL)
        start = time.perf_counter()
        response = client.request(method, path, **request_options).raise_for_status().json()
        times.setdefault(name, []).append(time.perf_counter() - start)
        return response

    data = {"fight": generate_fight_data(system, size)}
    for _ in range(3):
        measure_request("Reviewing a set-up", "POST", "/api/setup/review", json=data)
        started = measure_request("Starting the fight", "POST", "/api/fights", json=data)
        fight, path = store.open_by_id(started["id"]), f"/api/fights/{started['id']}"
        key = {"headers": {"Authorization": f"Bearer {started['key']}"}}
        if fight.fight_state.battle.is_initiative_phase:
            fight.play("gm auto")
        for _ in range(3):
            move = fight.fight_state.battle.choose_next_move()
            menu_options = {"params": {"actor": move.actor.index}, **key}
            measure_request("Reading the table", "GET", path, **key)
            measure_request("A fighter's buttons", "GET", f"{path}/menu", **menu_options)
            measure_request("The buttons' odds", "GET", f"{path}/menu/odds", **menu_options)
            body = {"move": format_move(fight.fight_state.battle, move)}
            measure_request("A move", "POST", f"{path}/moves", json=body, **key)
            measure_request("A step of the replay", "GET", f"{path}/replay/{fight.refresh().number}", **key)
        measure_request("The chart's first points", "GET", f"{path}/chart", **key)
        record = measure_request("Downloading the record", "GET", f"{path}/record", **key)
        measure_request("Verifying it", "POST", "/api/verify", json=record)
    measure_request("The set-up's quick odds", "POST", "/api/lab/odds", json={**data, "effort": "quick"})
    for name, samples in times.items():
        yield Timing(name, system, statistics.median(samples))


def run_benchmark():
    with closing(Store()) as store, start_server() as (process, port):
        yield from asyncio.run(measure_under_load(store, process, port))
        base_url = f"http://127.0.0.1:{port}"
        headers = {"Authorization": f"Bearer {Seats(store).issue(None, 'host').key}"}
        with httpx.Client(base_url=base_url, headers=headers, timeout=90, trust_env=False) as client:
            # The first study also starts the lab's worker.
            client.post("/api/lab/odds", json={"fight": generate_fight_data("spix", 2)}).raise_for_status()
            for system in list_system_ids():
                for size in SIZES:
                    yield from measure_requests(store, client, system, size)
        yield Result("The server's memory, with the workers for odds", get_megabytes(process), "MB")
