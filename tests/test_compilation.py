"""`setup.py` selects modules by file name, so a renamed one would silently run interpreted."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

from statplay.engine import battle

ROOT = Path(__file__).parent.parent
PACKAGE_DIRECTORY = ROOT / "src" / "statplay"
SETUP_CONSTANTS = {
    statement.targets[0].id: statement.value
    for statement in ast.parse((ROOT / "setup.py").read_text(encoding="utf-8")).body
    if isinstance(statement, ast.Assign)
}
PATTERNS = ast.literal_eval(SETUP_CONSTANTS["COMPILED"])
EXCLUDED_NAMES = ast.literal_eval(SETUP_CONSTANTS["INTERPRETED"])
COMPILED_PATHS = {
    path for pattern in PATTERNS for path in PACKAGE_DIRECTORY.glob(pattern) if path.name not in EXCLUDED_NAMES
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_pattern_matches_a_module(pattern):
    assert list(PACKAGE_DIRECTORY.glob(pattern))


def test_every_module_that_uses_mypyc_types_is_selected():
    paths = {
        path
        for path in PACKAGE_DIRECTORY.rglob("*.py")
        if re.search("^from mypy_extensions .*(i64|mypyc_attr)", path.read_text("utf-8"), re.M)
    }
    # It imports SciPy lazily, and mypyc would import that eagerly.
    assert paths - COMPILED_PATHS == {PACKAGE_DIRECTORY / "lab" / "linear_solver.py"}


@pytest.mark.skipif(battle.__file__.endswith(".py"), reason="the package is not compiled")
def test_a_compiled_package_has_an_extension_for_every_selected_module():
    names = [".".join(path.relative_to(ROOT / "src").with_suffix("").parts) for path in COMPILED_PATHS]
    assert [name for name in names if import_module(name).__file__.endswith(".py")] == []
