"""Run every `bench_*.py`, or those named, and print Markdown. Exit 1 if a target is missed."""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Result, Timing, format_matrix, use_temporary_home


def main() -> int:
    names = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    missed_count = 0
    for name in sys.argv[1:] or names:
        if name not in names:
            sys.exit(f"no benchmark {name}; choose from {', '.join(names)}")
        module = import_module(f"benchmarks.bench_{name}")
        # A benchmark's docstring is its heading, and then its method.
        print(f"## {module.__doc__.strip()}\n", flush=True)
        with use_temporary_home():
            rows = list(module.run_benchmark())
        if results := [row for row in rows if isinstance(row, Result)]:
            print("| What | Measured | Target |", "| --- | --- | --- |", sep="\n")
            print(*(row.format_row() for row in results), "", sep="\n", flush=True)
        if timings := [row for row in rows if isinstance(row, Timing)]:
            print(format_matrix(timings), end="\n\n", flush=True)
        missed_count += sum(not row.meets_target for row in results)
    return 1 if missed_count else 0


if __name__ == "__main__":
    sys.exit(main())
