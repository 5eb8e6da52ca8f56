"""A referee and odds lab for text roleplay combat. docs/python.md describes this API."""

lazy from statplay.api import export, load, loads, rules
lazy from statplay.errors import StatplayError
lazy from statplay.lab.studies.balance import balance
lazy from statplay.lab.studies.optimize import optimize
lazy from statplay.lab.studies.runner import Lab
lazy from statplay.lab.studies.sweep import sweep
lazy from statplay.lab.studies.tune import tune
lazy from statplay.parsing.dice_notation import read_expression
lazy from statplay.referee.exports import verify
lazy from statplay.referee.fight import Fight
lazy from statplay.referee.recap import build_recap
lazy from statplay.storage.store import Store

__all__ = [
    "Fight",
    "Lab",
    "StatplayError",
    "Store",
    "balance",
    "build_recap",
    "export",
    "load",
    "loads",
    "optimize",
    "read_expression",
    "rules",
    "sweep",
    "tune",
    "verify",
]
