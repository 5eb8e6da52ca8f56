"""The 3d6 Rolling System, by Spix."""
