"""The system-independent fight engine: dice, fighters, turn order and legal moves. No I/O."""
