"""Odds, advice and balance, computed by running the referee's rules. Imports no system."""
