"""The grid

Mirror matches of 3S are played on generated maps of 6 to 14 cells a side, with walls, pits, cover
and doors. Each map looks the same from either end, and both sides have the same one to three
sheets, taken from the presets or built at random. Every match is played twice, so that `smart` and
`basic` each move first once; a third game sets `smart` against itself. A match is decided if one
side wins within the round limit.

Times are taken over whole fights of 20 fighters on generated 26 × 26 maps. A move is read from its
text, checked, played, recorded in memory and rendered as a post with the map.
"""

import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

from benchmarks.harness import Result, measure_seconds
from statplay import limits
from statplay.engine.battle import Battle
from statplay.kit.system_setup import AnySetup
from statplay.parsing.fight_file import read_setup
from statplay.parsing.moves import format_move
from statplay.referee.fight import Fight
from statplay.registry import get_system

MATCHES = 300
LARGE_FIGHTS = 3
SYSTEM = get_system("3s")
LEGEND = SYSTEM.get_default_tables()["scenery"]
PRESETS = list(SYSTEM.get_default_tables()["presets"])
ELEMENTS = list(SYSTEM.get_default_tables()["elements"])


def generate_sheet(rng: random.Random) -> dict[str, Any]:
    if rng.random() < 0.5:
        return {"preset": rng.choice(PRESETS)}
    level = rng.randint(1, 4)
    skills = Counter(rng.choices(SYSTEM.stats, [1, 4, 3, 2, 1, 0, 2, 1], k=5 + level))
    weapon = {
        "name": "weapon",
        "damage": rng.randint(1, 3),
        "type": "linear" if skills["ranged"] > skills["melee"] else "touch",
        "piercing": rng.random() < 0.2,
    }
    spell = {
        "name": "spell",
        "element": (element := rng.choice(ELEMENTS)),
        "type": (shape := rng.choice(["touch", "linear", "radius", "explosion"])),
        "push": 2 * (element == "air" and shape in ("touch", "linear")),
    }
    spells = [spell] if skills["occult"] else []
    return {**skills, "level": level, "dr": level // 3, "weapons": [weapon], "spells": spells}


def generate_mirror_match(seed: int, width: int, height: int, team_size: int) -> dict[str, Any]:
    """Generate fight file data. The sides are connected, possibly by doors that anyone can open."""
    rng = random.Random(seed)
    while True:
        obstacle_density = rng.uniform(0, 0.3)
        half = [
            rng.choice("XXXXOOccsd") if rng.random() < obstacle_density else "."
            for _ in range((width * height + 1) // 2)
        ]
        symbols = half + half[::-1][width * height % 2 :]
        ends = [cell for cell in range(width * (height // 3)) if symbols[cell] == "."]
        if len(ends) < team_size:
            continue
        starts = rng.sample(ends, team_size)
        starts += [width * height - 1 - cell for cell in starts]
        if _is_connected(symbols, width, starts):
            break
    sheets = [generate_sheet(rng) for _ in range(team_size)] * 2
    rows = ["".join(symbols[row * width : (row + 1) * width]) for row in reversed(range(height))]
    fighters = [
        {
            "name": f"Fighter {index}",
            "side": "AB"[index // team_size],
            "at": f"{ascii_lowercase[cell % width]}{cell // width + 1}",
            **sheet,
        }
        for index, (cell, sheet) in enumerate(zip(starts, sheets, strict=True))
    ]
    return {"system": "3s", "map": {"rows": rows, "legend": LEGEND}, "fighters": fighters}


def _is_connected(symbols: list[str], width: int, cells: list[int]) -> bool:
    reached = [cells[0]]
    unvisited = {cell for cell, symbol in enumerate(symbols) if symbol in ".d"} - {cells[0]}
    for cell in reached:
        column = cell % width
        neighbors = {cell - width, cell + width, cell - (column > 0), cell + (column < width - 1)}
        reached += sorted(neighbors & unvisited)
        unvisited -= neighbors
    return unvisited.isdisjoint(cells)


def generate_small_match(seed: int) -> AnySetup:
    rng = random.Random(-seed - 1)
    sizes = rng.randint(6, 14), rng.randint(6, 14), rng.choice([1, 1, 2, 3])
    return read_setup(generate_mirror_match(seed, *sizes))


def play_battle(setup: AnySetup, smart_sides: tuple[int, ...]) -> Battle[Any]:
    battle = setup.build_battle()
    for fighter in battle.fighters:
        fighter.smart = fighter.side in smart_sides
    battle.begin()
    while not battle.over and battle.round <= limits.MAX_ROUNDS:
        battle.play(battle.choose_next_move())
    return battle


def measure_mirror_matches(match_count: int) -> Iterator[Result]:
    wins = losses = ended = 0
    for setup in map(generate_small_match, range(match_count)):
        for side in (0, 1):
            battle = play_battle(setup, (side,))
            wins += battle.over and battle.get_winning_side() == side
            losses += battle.over and battle.get_winning_side() == 1 - side
        ended += play_battle(setup, (0, 1)).over
    yield Result("3s: `smart` beats `basic`", 100 * wins / (wins + losses), "%", min_value=70)
    yield Result("3s: those matches that are decided", 100 * (wins + losses) / (2 * match_count), "%")
    yield Result("3s: `smart` against itself ends", 100 * ended / match_count, "%", min_value=98)


def measure_large_fights() -> Iterator[Result]:
    decisions, moves, listings = [], [], []
    for seed in range(LARGE_FIGHTS):
        fight = Fight.start(read_setup(generate_mirror_match(seed, 26, 26, 10)))
        listings.append(measure_seconds(fight.legal_moves, 3))
        battle = fight.fight_state.battle
        while not battle.over and battle.round <= limits.MAX_ROUNDS:
            decisions.append(measure_seconds(battle.choose_next_move, 3))
            move_text = format_move(battle, battle.choose_next_move())
            start = time.perf_counter()
            fight.play(move_text).render()
            moves.append(time.perf_counter() - start)
    name = "3s, 26 × 26, 20 fighters: "
    yield Result(name + "the median `smart` decision", 1000 * statistics.median(decisions), "ms")
    yield Result(name + "the slowest `smart` decision", 1000 * max(decisions), "ms", max_value=20)
    yield Result(name + "a move and its post", 1000 * statistics.median(moves), "ms", max_value=10)
    yield Result(name + "listing every legal move", 1000 * statistics.median(listings), "ms")


def run_benchmark() -> Iterator[Result]:
    yield from measure_mirror_matches(MATCHES)
    yield from measure_large_fights()
