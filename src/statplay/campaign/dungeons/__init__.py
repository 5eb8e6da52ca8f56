"""Dungeons: a party and its sequence of encounters."""
