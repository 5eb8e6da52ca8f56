"""The Adventurer Combat System."""
