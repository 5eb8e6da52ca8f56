"""The table's win chart agrees with `odds`."""

import pytest

from statplay.lab.budget import ComputeBudget
from statplay.parsing.fight_file import load_setup
from statplay.registry import iter_systems
from statplay.services import fight_analysis
from statplay.storage.store import Store

BUNDLED_FIGHTS = {name: path for system in iter_systems() for name, path in system.find_bundled_fights().items()}


@pytest.mark.parametrize("name", BUNDLED_FIGHTS)
def test_the_chart_agrees_with_odds_for_every_bundled_fight(name, tmp_path):
    database = f"sqlite:///{tmp_path / 'fights.db'}"
    fight = Store(database).start(load_setup(BUNDLED_FIGHTS[name]), name)
    (point,) = fight_analysis.compute_chart(fight_analysis.FightLocator(database, fight.id), []).points
    expected = fight.odds(budget=ComputeBudget(max_states=4_000, max_moves=50_000), include_lengths=False)
    assert point.win == pytest.approx(expected.win, abs=point.error + expected.error + 1e-9)
    assert (point.error == 0) == (expected.error == 0)
