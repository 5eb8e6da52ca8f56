"""Load the model-written cases in tests/conformance, and compare only their expected keys."""

import tomllib
from pathlib import Path

import pytest
import tomlkit

from statplay.parsing.fight_file import merge_tables

SPIX_0_1_0_RULES = tomllib.loads(
    (Path(__file__).parents[1] / "conformance/pinned/spix.toml").read_text(encoding="utf-8")
)


def pin_tables(fight_text):
    """Return `fight_text`, with the 0.1.0 table values under its own if its system is spix."""
    if 'system = "spix"' not in fight_text:
        return fight_text
    return tomlkit.dumps(merge_tables(SPIX_0_1_0_RULES, tomllib.loads(fight_text)))


def load_cases(*keys):
    """Return every case that has one of `keys`, as pytest parameters."""
    return [
        pytest.param({**case, "fight": pin_tables(case["fight"])}, id=f"{file.stem}: {case['name']}")
        for file in sorted(Path(__file__).parents[1].glob("conformance/*.toml"))
        for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
        if any(key in case for key in keys)
    ]


def select_expected_keys(actual, expected):
    """Return `actual` without the keys that are absent from `expected`."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {name: select_expected_keys(actual.get(name), value) for name, value in expected.items()}
    return actual
