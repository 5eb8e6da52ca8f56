import json

import pytest

from statplay.engine import battle
from tests.helpers.conformance import load_cases, select_expected_keys
from tests.helpers.support import run_cli

INTERPRETED = battle.__file__.endswith(".py")
LARGE_CASES = ("mirror match by lot", "a small dungeon", "a hunter and her pet")


@pytest.mark.parametrize("case", load_cases("odds"))
def test_the_exact_odds_match_the_expected_odds(case, tmp_path):
    if INTERPRETED and any(words in case["name"] for words in LARGE_CASES):
        pytest.skip("takes many seconds unless the package is compiled")
    path = tmp_path / "fight.toml"
    path.write_text(case["fight"], encoding="utf-8")
    result = run_cli("odds", path, "--exact", "--format", "json")
    assert select_expected_keys(json.loads(result.stdout), case["odds"]) == {
        name: pytest.approx(expected, abs=1e-6) for name, expected in case["odds"].items()
    }
