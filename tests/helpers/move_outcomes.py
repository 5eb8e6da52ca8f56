"""Enumerate the outcomes of a move."""

from collections import defaultdict

from statplay.lab.loops.dice import EnumeratingDice


def enumerate_outcomes(battle, move, *, recording):
    """Return the probability of each packed state after `move`."""
    saved, probabilities = battle.save_state(), defaultdict(float)
    battle.dice, battle.recording = EnumeratingDice(), recording
    while True:
        battle.play(move)
        probabilities[battle.pack_state()] += battle.dice.probability
        battle.restore_state(saved)
        if not battle.dice.advance_outcome():
            return probabilities
