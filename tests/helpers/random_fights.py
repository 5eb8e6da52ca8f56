"""Generate valid setups for any system by mutating its bundled fights and presets."""

import copy
import random
from contextlib import suppress
from functools import cache

from hypothesis import strategies as st

from statplay.errors import Invalid
from statplay.parsing.fight_file import load_setup, read_setup
from statplay.registry import get_system

MUTATION_COUNT = 25
MAX_FIGHTER_COUNT = 8
# These fields identify a fighter, so they are not mutated.
FIXED_FIELDS = ("name", "side", "aliases")


def generate_setups(system_id):
    """Return a Hypothesis strategy for a valid setup and a seeded `random.Random`."""
    return st.integers(0, 2**32).map(lambda seed: generate_seeded_setup(system_id, random.Random(seed)))


@cache
def _load_corpus(system_id):
    system = get_system(system_id)
    fights = [load_setup(path).to_minimal_dict() for path in system.find_bundled_fights().values()]
    sheets = [sheet for fight in fights for sheet in fight["fighters"]]
    sheets += system.get_default_tables()["presets"].values()
    small = [fight for fight in fights if len(fight["fighters"]) <= MAX_FIGHTER_COUNT]
    schemas = [model.model_json_schema()["properties"] for model in (system.sheet, system.rules)]
    return system, small or fights, sheets, *schemas


def generate_seeded_setup(system_id, rng):
    system, fights, sheets, sheet_schema, switch_schema = _load_corpus(system_id)
    data = {**rng.choice(fights), "order": rng.choice(["listed", "rolled", "sides"])}
    setup = read_setup(data)
    for _ in range(MUTATION_COUNT):
        changed = copy.deepcopy(data)
        sheet = rng.choice(changed["fighters"])
        kind = rng.random()
        if kind < 0.25 and switch_schema:
            name = rng.choice(list(switch_schema))
            changed.setdefault("rules", {})[name] = _generate_value(switch_schema[name], system, rng)
        elif kind < 0.45:
            fixed = {name: sheet[name] for name in FIXED_FIELDS if name in sheet}
            other = {k: v for k, v in rng.choice(sheets).items() if k not in FIXED_FIELDS}
            sheet.clear()
            sheet.update(system.placed(setup, [other | fixed])[0])
        else:
            name = rng.choice([name for name in sheet_schema if name not in FIXED_FIELDS])
            known_values = [candidate[name] for candidate in sheets if name in candidate]
            random_value = _generate_value(sheet_schema[name], system, rng)
            sheet[name] = rng.choice([random_value, *known_values[:: max(len(known_values) // 2, 1)]])
        if all(candidate.get("tactics") != "best" for candidate in changed["fighters"]):
            with suppress(Invalid):
                setup, data = read_setup(changed), changed
    return setup, rng


def _generate_value(schema, system, rng):
    schema = {**schema, **next(iter(schema.get("anyOf", [])), {})}
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if "table" in schema:
        rows = system.get_default_tables()[schema["table"]]
        rows = rng.choice(list(rows.values())) if "within" in schema else rows
        return rng.choice(list(rows))
    if schema.get("type") == "integer":
        low = schema.get("minimum", 0)
        return rng.randint(low, min(schema.get("maximum", low + 10), low + 30))
    return rng.random() < 0.5 if schema.get("type") == "boolean" else schema.get("default")
