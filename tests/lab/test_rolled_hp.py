"""Odds over HP that is rolled when a fight starts."""

import json
from dataclasses import replace
from functools import cache
from itertools import product
from statistics import fmean

import pytest

import statplay
from statplay.engine.rolls import summed
from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.lab.studies.runner import Lab
from statplay.parsing.fight_file import parse_setup, read_setup
from statplay.systems.spix.system import SpixSystem
from statplay.web.lab_jobs import run_odds_study
from tests.helpers.support import run_cli

FIGHT_FILE = """
system = "searchers"
[[fighters]]
name = "Hero"
armor = "chain"
weapon = "sword"
[[fighters]]
name = "Goblin"
npc = true
statline = "AC 6; HD 1; hp 4; #AT 1; D 1-4"
"""
HERO_WIN_PROBABILITY = 0.6014


def compute_damage_distribution(target_ac, attack_bonus, per_die_bonus):
    """U3 to U5 by enumeration of faces, with no code of the system."""
    distribution = dict.fromkeys(range(30), 0.0)
    for attack_faces in product(range(1, 7), repeat=3):
        total = sum(attack_faces)
        if total > target_ac + attack_bonus:
            distribution[0] += 1 / 216
            continue
        die_count = 3 if total <= target_ac - 4 else 2 if total <= target_ac - 2 else 1
        for faces in product(range(1, 7), repeat=die_count):
            damage = max(faces.count(face) * (face + per_die_bonus) for face in faces)
            distribution[max(damage, 1)] += 1 / 216 / 6**die_count
    return distribution


def compute_hero_win_probability(hero_hp):
    hero_damage = compute_damage_distribution(6, 1, 0)
    goblin_damage = compute_damage_distribution(6, 1, -1)

    @cache
    def solve_state(hp, goblin_hp):
        """The hero's win probability when it attacks next, and when the goblin does."""
        after_hit = sum(
            probability * (1 if damage >= goblin_hp else solve_state(hp, goblin_hp - damage)[1])
            for damage, probability in hero_damage.items()
            if damage
        )
        after_wound = sum(
            probability * solve_state(hp - damage, goblin_hp)[0]
            for damage, probability in goblin_damage.items()
            if 0 < damage < hp
        )
        hero_miss, goblin_miss = hero_damage[0], goblin_damage[0]
        hero_next = (after_hit + hero_miss * after_wound) / (1 - hero_miss * goblin_miss)
        return hero_next, after_wound + goblin_miss * hero_next

    # Both have AC 6, so each wins initiative half of the time.
    return fmean(solve_state(hero_hp, 4))


def update_sheets(setup, *updates):
    sheets = zip(setup.sheets, updates, strict=True)
    return replace(setup, sheets=tuple(sheet.model_copy(update=update) for sheet, update in sheets))


def test_exact_odds_are_the_mean_over_the_hp_roll():
    expected = fmean(compute_hero_win_probability(hp) for hp in range(1, 9))
    assert expected == pytest.approx(HERO_WIN_PROBABILITY, abs=5e-5)
    result = compute_odds(BattleSnapshot(parse_setup(FIGHT_FILE)))
    assert (result.method, result.error) == ("exact", 0)
    assert result.win["Hero"] == pytest.approx(expected, abs=1e-9)


def test_simulation_rolls_hp_per_fight():
    result = compute_odds(BattleSnapshot(parse_setup(FIGHT_FILE)), method="simulate", fights=6000)
    assert result.win["Hero"] == pytest.approx(HERO_WIN_PROBABILITY, abs=0.015)


def test_start_hp_is_capped_by_the_roll():
    setup = update_sheets(parse_setup(FIGHT_FILE), {"start_hp": 3}, {})
    expected = fmean(compute_hero_win_probability(min(hp, 3)) for hp in range(1, 9))
    assert compute_odds(BattleSnapshot(setup)).win["Hero"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_a_started_fight_uses_the_hp_that_was_rolled(seed):
    fight = statplay.loads(FIGHT_FILE, seed=seed)
    result = fight.odds()
    assert result.win["Hero"] == pytest.approx(compute_hero_win_probability(fight["Hero"].hp))
    assert result.hp_rolls == {}


def test_studies_best_play_and_the_setup_page_include_the_roll():
    setup = parse_setup(FIGHT_FILE)
    expected = pytest.approx(HERO_WIN_PROBABILITY, abs=5e-5)
    (outcome,) = Lab().run_trials([lambda: setup], "fights", 100)
    assert outcome.win["Hero"] == expected
    assert run_odds_study(setup, "quick").win["Hero"] == expected
    assert compute_odds(BattleSnapshot(setup).replace_tactics(["best", "smart"])).win["Hero"] == expected


def test_the_report_shows_the_hit_dice(tmp_path):
    path = tmp_path / "fight.toml"
    path.write_text(FIGHT_FILE, encoding="utf-8")
    assert json.loads(run_cli("odds", path, "-f", "json").stdout)["hp_rolls"] == {"Hero": "1d8"}
    report = run_cli("odds", path).stdout
    assert "1d8" in report
    assert "They include the HP roll of Hero." in report


class SpixWithHitDice(SpixSystem):
    """A plug-in whose rules and tactics read `max_hp`, since its fighters heal."""

    def hit_dice(self, setup, sheet):
        return summed(1, 3), 6


def test_healing_in_a_plugin_is_capped_by_the_rolled_maximum():
    fighters = [
        {"name": "Ann", "class": "priest", "spec": "holy", "start_hp": 2},
        {"name": "Bo", "class": "warrior", "spec": "arms"},
    ]
    setup = read_setup({"system": "spix", "fighters": fighters})
    expected = fmean(
        compute_odds(BattleSnapshot(update_sheets(setup, {"hp": first}, {"hp": second}))).win["Ann"]
        for first, second in product((7, 8, 9), repeat=2)
    )
    result = compute_odds(BattleSnapshot(replace(setup, system=SpixWithHitDice())), method="exact")
    assert result.win["Ann"] == pytest.approx(expected)
