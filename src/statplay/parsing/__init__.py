"""Parsers for user input: moves, dice notation, chat, sheets and fight files."""
