"""Rolls and moves from pasted chat. `paste.py` is the entry point."""
