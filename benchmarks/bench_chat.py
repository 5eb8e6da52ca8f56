"""World of Warcraft chat

Generated logs in which a quarter of the lines are rolls by forty players, read by `statplay rolls`
as a whole process. The paste is a phase of the fifteen-player `raid` among other chat, stored in
SQLite, and is timed from the text to the rendered preview, and to the rendered answer.
"""

import random
import statistics
import time
from pathlib import Path

from benchmarks.harness import (
    Result,
    measure_command_megabytes,
    measure_command_seconds,
    measure_seconds,
    use_temporary_home,
)
from statplay.parsing.fight_file import load_setup
from statplay.referee.pastes.paste import build_reply, confirm, preview
from statplay.rendering.dialects import render_blocks
from statplay.storage.store import Store

PHASE = Path(__file__).parent.parent / "docs" / "raid-chat" / "round-1.txt"
LINE_TEMPLATES = [
    "{name} rolls {face} (1-6)",
    "{name}-ArgentDawn says: I have {number} reasons to hold this line, and so have you.",
    "|Hchannel:RAID|h[Raid]|h {name}-ArgentDawn: pulling in {number} seconds, get ready",
    "{name}-ArgentDawn swings her axe in a wide arc and steps back {number} paces.",
] * 5 + ["[2. Trade] {name}-ArgentDawn: WTS {number} bags (20 slots), will roll for the last"]


def generate_log_line(rng, tick):
    name = f"Thrüm{chr(97 + tick % 20)}{rng.choice('xy')}"
    text = rng.choice(LINE_TEMPLATES).format(name=name, face=rng.randint(1, 6), number=tick)
    return f"3/14 {tick // 3600 % 24:02}:{tick // 60 % 60:02}:{tick % 60:02}.{tick % 997:03}  {text}"


def write_log(path, megabytes):
    rng, tick = random.Random(1), 0
    with path.open("wb") as log:
        while log.tell() < megabytes * 1e6 - 20_000:
            log.write("".join(f"{generate_log_line(rng, tick + i)}\r\n" for i in range(100)).encode())
            tick += 100
    return path.stat().st_size / 1e6


def generate_paste(line_count):
    phase, rng = PHASE.read_text(encoding="utf-8").splitlines(), random.Random(1)
    others = (generate_log_line(rng, tick) for tick in range(10 * line_count))
    noise = [line for line in others if " rolls " not in line][: line_count - len(phase)]
    return "\n".join(noise[::2] + phase + noise[1::2])


def run_benchmark():
    with use_temporary_home() as directory:
        for megabytes in (10, 100):
            log = directory / "log.txt"
            size = write_log(log, megabytes)
            memory = measure_command_megabytes("rolls", log, "-f", "json")
            yield Result(f"A {megabytes} MB log: memory", memory, "MB", max_value=100)
        for output_format in ("json", "text"):
            speed = size / measure_command_seconds("rolls", log, "-f", output_format, repeats=3)
            yield Result(f"A 100 MB log, to {output_format}", speed, "MB/s", min_value=30)
        store, chat = Store(), generate_paste(500)
        fight = store.start(load_setup("raid"), "raid")
        preview_seconds = measure_seconds(lambda: render_blocks(preview(fight, chat).build_blocks()), 15)
        yield Result("A 500-line paste: the preview", preview_seconds * 1000, "ms", max_value=50)
        times = []
        for _ in range(15):
            start = time.perf_counter()
            render_blocks(build_reply(confirm(fight, chat)), "wow")
            times.append((time.perf_counter() - start) * 1000)
            fight.undo()
        yield Result("A 500-line paste: confirmed", statistics.median(times), "ms", max_value=50)
        store.close()
