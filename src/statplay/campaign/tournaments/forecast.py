"""Match odds for a tournament, within a move budget.

All pairings are simulated for up to `MAX_EXHAUSTIVE_SHEETS` distinct sheets, and otherwise a
sample. Bradley-Terry strengths fitted to those results estimate the other pairings.
"""

import json
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from statplay import limits
from statplay.campaign.tournaments import models
from statplay.campaign.tournaments.models import TournamentEntrant, TournamentTerms
from statplay.kit.formatting import format_count
from statplay.kit.system_setup import AnySetup
from statplay.lab.budget import AnalysisLimitError, ComputeBudget
from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.referee.fight_state import FightState

type EntrantPair = tuple[TournamentEntrant, TournamentEntrant]

# With up to this many distinct sheets, every pairing is simulated.
MAX_EXHAUSTIVE_SHEETS = 16
# With more, each sheet is paired with its two neighbours in this many shuffles.
SHUFFLE_COUNT = 2
MOVE_BUDGET = 400_000
MIN_MOVE_COUNT = 200
MAX_FIGHT_COUNT = 2_000
MIN_WARNING_FIGHTS = 16
# The weight, in fights, of the fitted strengths relative to a pairing's tally.
PRIOR_FIGHTS = 2
MAX_WARNING_COUNT = 10


class PairingTally(NamedTuple):
    """The first entrant's outcome rates. Field order is stored. `fights` is 0 if diceless."""

    won: float
    lost: float
    unfinished: float
    fights: float

    @property
    def weight(self) -> float:
        return self.fights or MAX_FIGHT_COUNT

    def describe_finish_rate(self) -> str:
        if not self.fights:
            return "played by tactics, it did not"
        finished = round((1 - self.unfinished) * self.fights)
        return f"{finished:,} of {format_count(int(self.fights), 'simulated fight')} did"


class Forecast:
    def __init__(
        self,
        base_setup: AnySetup,
        entrants: Sequence[TournamentEntrant],
        terms: TournamentTerms,
        cached: dict[str, list[float]],
    ) -> None:
        self.base_setup = base_setup
        self.terms = terms
        self.max_rounds = terms.posts or limits.MAX_ROUNDS
        self.tallies = {key: PairingTally(*figures) for key, figures in cached.items()}
        # Tallies from the current state of open matches, by their entrants' numbers.
        self.open_tallies: dict[tuple[int, int], PairingTally] = {}
        # Entrants whose sheets differ only in name share one index, and so their tallies.
        self.representatives: list[TournamentEntrant] = []
        self.sheet_indices: dict[int, int] = {}
        indices: dict[str, int] = {}
        for entrant in entrants:
            index = indices.setdefault(_serialize_without_names(entrant), len(indices))
            self.sheet_indices[entrant.number] = index
            if index == len(self.representatives):
                self.representatives.append(entrant)

    def simulate_pairings(self, pairs: Sequence[EntrantPair]) -> dict[str, list[float]]:
        """Simulate `pairs`, and enough others to rate every sheet. Return the new tallies."""
        pairs_by_key = {self._get_cache_key(*pair): pair for pair in [*self._sample_pairs(), *pairs]}
        scheduled = {self._get_cache_key(*pair) for pair in pairs}
        moves, new = _split_budget(len(pairs_by_key)), {}
        for key, pair in pairs_by_key.items():
            tally = self.tallies.get(key)
            if tally is None:
                tally = new[key] = self._simulate_pair(pair, MAX_FIGHT_COUNT, moves)
            if key in scheduled and tally.unfinished and 0 < tally.fights < MIN_WARNING_FIGHTS:
                new[key] = self._simulate_pair(pair, MIN_WARNING_FIGHTS, MOVE_BUDGET)
        self.tallies |= new
        return {key: list(tally) for key, tally in new.items()}

    def simulate_open_match(self, pair: EntrantPair, fight_state: FightState, match_count: int) -> PairingTally:
        """Simulate from `fight_state`, with a share of the budget for `match_count` matches."""
        sides, battle = [entrant.name for entrant in pair], fight_state.battle
        if fight_state.over or battle.round > self.max_rounds:
            won, lost = (float(fight_state.winner == side) for side in sides)
            return PairingTally(won, lost, 0, 0)
        moves = _split_budget(match_count)
        return self._simulate_pair(pair, MAX_FIGHT_COUNT, moves, fight_state.build_snapshot())

    def get_strength(self, entrant: TournamentEntrant) -> float:
        return float(self._strengths[self.sheet_indices[entrant.number]])

    def get_strengths(self, entrants: Sequence[TournamentEntrant]) -> NDArray[np.float64]:
        return self._strengths[[self.sheet_indices[entrant.number] for entrant in entrants]]

    def estimate_match_odds(self, first: TournamentEntrant, second: TournamentEntrant) -> tuple[float, float]:
        """Return the probabilities that `first` wins and loses. Neither is ever 0 or 1."""
        first_strength, second_strength = self.get_strength(first), self.get_strength(second)
        fitted = first_strength / (first_strength + second_strength)
        tally = self.open_tallies.get((first.number, second.number))
        tally = tally or self.tallies.get(self._get_cache_key(first, second))
        if tally is None and (mirror := self.tallies.get(self._get_cache_key(second, first))):
            tally = mirror._replace(won=mirror.lost, lost=mirror.won)
        if tally is None:
            return fitted, 1 - fitted
        weight = tally.weight / (tally.weight + PRIOR_FIGHTS)
        return (weight * tally.won + (1 - weight) * fitted, weight * tally.lost + (1 - weight) * (1 - fitted))

    def list_warnings(self, pairs: Sequence[EntrantPair]) -> list[str]:
        limit = f"{format_count(self.max_rounds, 'post')} each"
        warnings = [
            f"Warning: {first.name} against {second.name} is unlikely to finish in {limit}"
            f" ({tally.describe_finish_rate()})."
            for first, second in pairs
            if (tally := self.tallies[self._get_cache_key(first, second)]).unfinished > 0.5
        ]
        if (omitted_count := len(warnings) - MAX_WARNING_COUNT) > 0:
            summary = f"The same goes for {format_count(omitted_count, 'more pairing')}."
            return [*warnings[:MAX_WARNING_COUNT], summary]
        return warnings

    def describe_method(self) -> str:
        fights = int(sum(tally.fights for tally in self.tallies.values()))
        basis = "the one way that tactics play each of"
        if fights:
            basis = f"{format_count(fights, 'simulated fight')} in"
        basis += f" {format_count(len(self.tallies), 'pairing')}"
        if len(self.representatives) > MAX_EXHAUSTIVE_SHEETS:
            basis += ", and a strength fitted to each sheet for the rest"
        assumptions = "They assume each sheet's tactics, and take open matches as they stand."
        return f"Title chances are estimated from {basis}. {assumptions}"

    def _get_cache_key(self, first: TournamentEntrant, second: TournamentEntrant) -> str:
        return f"{self.sheet_indices[first.number]} {self.sheet_indices[second.number]}"

    def _sample_pairs(self) -> list[EntrantPair]:
        if len(self.representatives) <= MAX_EXHAUSTIVE_SHEETS:
            return list(combinations(self.representatives, 2))
        rng, count = Random(0), len(self.representatives)
        rings = [rng.sample(self.representatives, count) for _ in range(SHUFFLE_COUNT)]
        return [pair for ring in rings for pair in pairwise([*ring, ring[0]])]

    def _simulate_pair(
        self, pair: EntrantPair, fights: int, moves: int, snapshot: BattleSnapshot | None = None
    ) -> PairingTally:
        snapshot = snapshot or BattleSnapshot(models.build_match_setup(self.base_setup, *pair))
        # Solving for best play would take up to a minute a pairing.
        tactics = [name.replace("best", "smart") for name in snapshot.tactics]
        seed, budget = pair[0].number * 100_000 + pair[1].number, ComputeBudget(max_moves=moves)
        try:
            result = compute_odds(
                snapshot.replace_tactics(tactics),
                method="simulate",
                fights=fights,
                seed=seed,
                rounds=self.max_rounds - snapshot.round + 1,
                budget=budget,
            )
        except AnalysisLimitError:
            # Simulate at least one fight, whatever its length.
            return self._simulate_pair(pair, 1, moves * 1000, snapshot)
        won, lost = (result.win.get(entrant.name, 0) for entrant in pair)
        fight_count = 0 if result.diceless else result.fights or 0
        return PairingTally(won, lost, result.never_ends, fight_count)

    @cached_property
    def _strengths(self) -> NDArray[np.float64]:
        """Zermelo's iteration, with one drawn fight against an average sheet to keep it finite."""
        count = len(self.representatives)
        index_pairs = [[*map(int, key.split())] for key in self.tallies]
        first, second = np.array(index_pairs or [[0, 0]]).T
        tallies = list(self.tallies.values()) or [PairingTally(0, 0, 0, 1)]
        games = np.array([min(tally.weight, 50) for tally in tallies])
        score = games * np.array([(1 + tally.won - tally.lost) / 2 for tally in tallies])
        wins = np.bincount(first, score, count) + np.bincount(second, games - score, count) + 0.5
        strengths = np.ones(count)
        for _ in range(300):
            rates = games / (strengths[first] + strengths[second])
            expected = np.bincount(first, rates, count) + np.bincount(second, rates, count)
            strengths = wins / (expected + 1 / (strengths + 1))
        return strengths


def _split_budget(share_count: int) -> int:
    return max(MOVE_BUDGET // max(share_count, MAX_EXHAUSTIVE_SHEETS), MIN_MOVE_COUNT)


def _serialize_without_names(entrant: TournamentEntrant) -> str:
    sheet, *companions = entrant.sheets
    return json.dumps([sheet | dict.fromkeys(("name", "side", "aliases")), *companions])
