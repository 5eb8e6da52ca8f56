"""Speed and memory, against their targets. Run `python -m benchmarks` on a compiled install."""
