"""The gap between `smart` and `best` on the duels in duels/SYSTEM.toml, and their differing moves.

python -m benchmarks.smart_gap SYSTEM [PART OF A TITLE]
"""

import statistics
import sys
import tomllib
from collections import Counter
from pathlib import Path

from statplay import limits
from statplay.lab.best_play import solve_best_play
from statplay.lab.loops.dice import FastDice
from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.parsing.fight_file import read_setup
from statplay.parsing.moves import format_move

DUELS_DIRECTORY = Path(__file__).parent / "duels"
SAMPLE_FIGHTS = 200
MAX_DIFFERENCES = 4


def load_duels(system: str) -> list[BattleSnapshot]:
    text = (DUELS_DIRECTORY / f"{system}.toml").read_text(encoding="utf-8")
    duels = tomllib.loads(text)["duels"]
    return [BattleSnapshot(read_setup({"system": system, **duel}, duel["title"])) for duel in duels]


def assign_best_tactics(duel: BattleSnapshot, side: int | None) -> BattleSnapshot:
    sides = [entrant.side for entrant, _ in duel.setup.entrants]
    return duel.replace_tactics(["best" if fighter_side == side else "smart" for fighter_side in sides])


def compute_score(duel: BattleSnapshot, best_side: int | None) -> float:
    """Return the first side's points out of 100; a draw or an endless fight counts as half."""
    first, second = compute_odds(
        assign_best_tactics(duel, best_side), method="exact", include_lengths=False
    ).win.values()
    return 50 + 50 * (first - second)


def compute_gap(duel: BattleSnapshot) -> float:
    """Return what a side gains by playing `best` instead of `smart`, averaged over both sides."""
    return (compute_score(duel, 0) - compute_score(duel, 1)) / 2


def find_differences(duel: BattleSnapshot, side: int) -> list[str]:
    """Describe the most frequent states in which `best` and `smart` choose different moves."""
    snapshot = assign_best_tactics(duel, side)
    plan, start = solve_best_play(snapshot), snapshot.build_start()
    battle = start.battle
    battle.dice = FastDice(0)
    counts, examples = Counter(), {}
    for _ in range(SAMPLE_FIGHTS):
        start.reset_battle()
        while not battle.over and battle.round <= limits.MAX_ROUNDS:
            move = plan.choose_move(battle)
            case = format_move(battle, move), format_move(battle, battle.choose_next_move())
            if case[0] != case[1]:
                counts[case] += 1
                examples[case] = [fighter.hp for fighter in battle.fighters]
            battle.play(move)
    return [
        f"{count / SAMPLE_FIGHTS:.2f} a fight: {best}, not {smart}, at HP {examples[best, smart]}"
        for (best, smart), count in counts.most_common(MAX_DIFFERENCES)
    ]


def main(system: str, title: str = "") -> None:
    gaps = []
    for duel in load_duels(system):
        if title.lower() in duel.setup.title.lower():
            base, first, second = (compute_score(duel, side) for side in (None, 0, 1))
            gaps.append((first - second) / 2)
            print(
                f"{gaps[-1]:5.2f}  {duel.setup.title}: {base:.1f} to the first side;"
                f" best gains {first - base:.2f} for it, {base - second:.2f} for the second",
                flush=True,
            )
            for difference in find_differences(duel, 0) + find_differences(duel, 1) if title else ():
                print(f"       {difference}")
    print(f"{statistics.mean(gaps):5.2f}  on average")


if __name__ == "__main__":
    main(*sys.argv[1:])
