"""Each seed's probability of winning the tournament, from the odds of single matches."""

import numpy as np
from numpy.typing import NDArray

from statplay.campaign.tournaments import standings
from statplay.campaign.tournaments.forecast import Forecast, PairingTally
from statplay.campaign.tournaments.models import UNDECIDED, Match, TournamentEntrant
from statplay.campaign.tournaments.snapshot import TournamentSnapshot

TRIAL_COUNT = 2_000
# A match with more possible pairings than this uses only the fitted strengths.
MAX_LOOKUP_COUNT = 256
EPSILON = 1e-9
# Stored: marks a cached tally of an open match, as opposed to a pairing of sheets.
FIGHT_PREFIX = "fight "

# The possible winners of a match, and their probabilities.
type WinnerDistribution = tuple[list[TournamentEntrant], NDArray[np.float64]]


def estimate_title_odds(snapshot: TournamentSnapshot, cached: dict[str, list[float]]) -> dict[str, list[float]]:
    """Set the odds, method and warnings of `snapshot`. Return the tallies to add to `cached`."""
    tournament, entrants = snapshot.tournament, snapshot.entrants_by_seed
    pairings = {key: tally for key, tally in cached.items() if not key.startswith(FIGHT_PREFIX)}
    forecast = Forecast(tournament.base_setup, snapshot.entrants, tournament.terms, pairings)
    pairs, started = [], []
    for match in snapshot.matches:
        if match.outcome in UNDECIDED and len(match.seeds) == 2:
            first, second = tournament.get_posting_order(match)
            pairs.append((entrants[first], entrants[second]))
            if (fight := snapshot.fights.get(match.fight)) and fight.last:
                started.append((pairs[-1], fight))
    new = forecast.simulate_pairings(pairs)
    for pair, fight in started:
        # The cached value is `[entry_number, *tally]`, and is valid only at that entry.
        entry_number, *tally = cached.get(FIGHT_PREFIX + fight.id, [-1])
        if entry_number != fight.last:
            fight_state = tournament.store.open_by_id(fight.id).fight_state
            tally = [*forecast.simulate_open_match(pair, fight_state, len(started))]
            new[FIGHT_PREFIX + fight.id] = [fight.last, *tally]
        forecast.open_tallies[pair[0].number, pair[1].number] = PairingTally(*tally)
    compute = _compute_elimination_odds if tournament.is_elimination else _simulate_round_robin
    odds = compute(forecast, snapshot.matches, entrants)
    if len(odds) > 1:
        # Only a certain outcome has the probability 0 or 1.
        odds = {seed: min(max(value, EPSILON), 1 - EPSILON) for seed, value in odds.items()}
    snapshot.title_odds = dict.fromkeys(entrants, 0.0) | odds
    snapshot.method, snapshot.warnings = forecast.describe_method(), forecast.list_warnings(pairs)
    return new


def _compute_elimination_odds(
    forecast: Forecast, matches: list[Match], entrants_by_seed: dict[int, TournamentEntrant]
) -> dict[int, float]:
    distributions: dict[tuple[int, int], WinnerDistribution] = {}

    def get_distribution(match: Match, seed: int | None, half: int) -> WinnerDistribution:
        if seed:
            return [entrants_by_seed[seed]], np.ones(1)
        return distributions[match.round - 1, 2 * match.slot + half]

    for match in matches:
        if match.winner:
            distribution = get_distribution(match, match.winner, 0)
        else:
            upper, upper_weights = get_distribution(match, match.first, 0)
            lower, lower_weights = get_distribution(match, match.second, 1)
            advance_odds = _compute_advance_matrix(forecast, upper, lower)
            upper_odds = upper_weights * (advance_odds @ lower_weights)
            lower_odds = lower_weights * (upper_weights @ (1 - advance_odds))
            distribution = upper + lower, np.append(upper_odds, lower_odds)
        distributions[match.round, match.slot] = distribution
    contenders = {
        entrant.seed or 0: float(probability)
        for entrant, probability in zip(*distribution, strict=True)
        if not entrant.withdrawn
    }
    return contenders if len(contenders) > 1 else dict.fromkeys(contenders, 1.0)


def _compute_advance_matrix(
    forecast: Forecast, upper: list[TournamentEntrant], lower: list[TournamentEntrant]
) -> NDArray[np.float64]:
    """Return the probability that each entrant of `upper` eliminates each of `lower`."""
    upper_strengths = forecast.get_strengths(upper)[:, None]
    advance_odds = upper_strengths / (upper_strengths + forecast.get_strengths(lower))
    for row, column in np.ndindex(advance_odds.shape) if advance_odds.size <= MAX_LOOKUP_COUNT else ():
        one, other = upper[row], lower[column]
        better, worse = sorted((one, other), key=lambda entrant: entrant.seed or 0)
        won, lost = forecast.estimate_match_odds(better, worse)
        advances = 1 - lost if forecast.terms.draws == "seed" else won / (won + lost)
        advance_odds[row, column] = advances if better is one else 1 - advances
    advance_odds[[entrant.withdrawn for entrant in upper], :] = 0
    advance_odds[:, [entrant.withdrawn for entrant in lower]] = 1
    return advance_odds


def _simulate_round_robin(
    forecast: Forecast, matches: list[Match], entrants_by_seed: dict[int, TournamentEntrant]
) -> dict[int, float]:
    """Simulate the undecided matches of a round robin `TRIAL_COUNT` times."""
    points = standings.build_points_array(matches).repeat(TRIAL_COUNT, axis=0)
    rng = np.random.default_rng(0)
    earned, available = dict.fromkeys(entrants_by_seed, 0), dict.fromkeys(entrants_by_seed, 0)
    for index, match in enumerate(matches):
        playable = match.outcome in UNDECIDED and len(match.seeds) == 2
        for seed in match.seeds:
            earned[seed] += standings.get_points(match, seed)
            available[seed] += standings.WIN_POINTS * playable
        if playable:
            first, second = (entrants_by_seed[seed] for seed in match.seeds)
            won, lost = forecast.estimate_match_odds(first, second)
            if first.withdrawn or second.withdrawn:
                won, lost = float(not first.withdrawn), float(not second.withdrawn)
            samples = rng.random(TRIAL_COUNT)
            results = np.column_stack([samples < won, samples >= 1 - lost])
            drawn = ~results.any(axis=1, keepdims=True)
            points[:, index] = standings.WIN_POINTS * results + standings.DRAW_POINTS * drawn
    scores = standings.compute_scores(matches, points, list(entrants_by_seed.values()))
    titles = np.bincount(scores.argmax(axis=1), minlength=len(entrants_by_seed) + 1)
    active = [seed for seed, entrant in entrants_by_seed.items() if not entrant.withdrawn]
    leading_points = max((earned[seed] for seed in active), default=0)
    contenders = [seed for seed in active if earned[seed] + available[seed] >= leading_points]
    # Additive smoothing: a sample cannot prove a probability of 0 or 1.
    return {seed: float(titles[seed] + 0.5) / (TRIAL_COUNT + len(contenders) / 2) for seed in contenders}
