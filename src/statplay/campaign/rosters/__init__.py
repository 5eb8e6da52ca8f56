"""Rosters: characters that persist between fights."""
