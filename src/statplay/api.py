"""The documented top-level functions."""

from pathlib import Path

from statplay.kit.system_setup import AnySetup
from statplay.parsing.fight_file import is_fight, load_rules, load_setup, parse_setup, read_rules
from statplay.referee.fight import Fight
from statplay.referee.principal import GM, Principal
lazy from statplay.referee import exports
lazy from statplay.services.access import export_record


def load(fight: str | Path, *, seed: int | None = None) -> Fight:
    """Start a fight file, or a bundled fight, in memory. A `seed` makes its dice repeatable."""
    return Fight.start(load_setup(fight), seed)


def loads(text: str, *, seed: int | None = None) -> Fight:
    """Start a fight from the `text` of a fight file, like `load`."""
    return Fight.start(parse_setup(text), seed)


def rules(system: str | Path) -> AnySetup:
    """Return a setup with no fighters: the defaults of `system`, or the rules in that file."""
    return load_rules(system) if is_fight(str(system)) else read_rules({"system": system}, "")


def export(fight: Fight, principal: Principal = GM) -> str:
    """Serialize the record as JSON. It includes the dice secret only once the fight is closed."""
    # The GM's export needs no dungeon lookup, and so does not import the database layer.
    return exports.export(fight) if principal.is_gm else export_record(fight, principal)
