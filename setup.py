"""Compiles the inner loops with mypyc. Everything else about the package is in pyproject.toml."""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup

PACKAGE = Path("src", "statplay")
COMPILED = [
    "engine/*.py",
    "lab/loops/*.py",
    "formulas/outcome_table.py",
    "formulas/fighter.py",
    "formulas/rules.py",
    "formulas/verbs.py",
    "formulas/tactics.py",
    "systems/*/fighter.py",
    "systems/*/effects.py",
    "systems/*/rules.py",
    "systems/*/verbs.py",
    "systems/three_s/actions.py",
    "systems/three_s/attacks.py",
    "systems/*/tactics.py",
    "systems/*/grid.py",
    "systems/*/lookahead.py",
    "systems/*/evaluation.py",
]
# Events are made only for a fight that somebody reads, so compiling them would gain nothing.
INTERPRETED = {"__init__.py", "events.py"}


def extensions() -> list[Extension]:
    # An editable install stays interpreted, so that a stale binary never hides an edit.
    if "editable_wheel" in sys.argv or os.environ.get("STATPLAY_COMPILE") == "0":
        return []
    from mypyc.build import mypycify

    paths = [path for pattern in COMPILED for path in sorted(PACKAGE.glob(pattern))]
    modules = [path.as_posix() for path in paths if path.name not in INTERPRETED]
    # The build has none of the run-time dependencies, and compiled code uses none of them.
    flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    compiled = mypycify([*flags, *modules], group_name="statplay._compiled", debug_level="0")
    for extension in compiled:
        extension.optional = True  # Without a C compiler the same code is installed interpreted.
    return compiled


setup(ext_modules=extensions())
