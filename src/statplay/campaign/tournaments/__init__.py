"""Tournaments: brackets, leagues and their matches."""
