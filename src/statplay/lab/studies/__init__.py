"""Studies for designers and GMs, each of which needs the odds of many fights."""
