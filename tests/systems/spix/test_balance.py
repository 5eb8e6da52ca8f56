"""The bounds to which the supplied tables are tuned, from Spix's remarks on balance."""

from statistics import fmean

import pytest

import statplay
from statplay.engine import battle
from statplay.lab.studies.balance import balance
from statplay.lab.studies.runner import Lab
from statplay.parsing.fight_file import load_setup, replace_fighters

SPIX = statplay.rules("spix")
PLATE_CLASSES = ("warrior", "paladin", "death knight")
RANGED_SUFFIXES = ("hunter", "mage", "warlock", "priest", "elemental shaman", "balance druid")
INTERPRETED = battle.__file__.endswith(".py")


@pytest.fixture(scope="module")
def scores():
    if INTERPRETED:
        pytest.skip("435 matchups take minutes unless the package is compiled")
    return balance(SPIX).overall


def get_preset_scores(presets, **lab_options):
    setup = replace_fighters(SPIX, [{"name": name, "preset": name} for name in presets])
    return balance(setup, lab=Lab(workers=1, **lab_options)).overall


def test_a_melee_spec_is_first_and_no_spec_exceeds_80_percent(scores):
    first = max(scores, key=scores.get)
    assert first.endswith(PLATE_CLASSES)
    assert scores[first] <= 0.8


def test_no_ranged_spec_exceeds_the_mean_of_the_plate_classes(scores):
    plate_scores = [score for name, score in scores.items() if name.endswith(PLATE_CLASSES)]
    ranged_scores = [score for name, score in scores.items() if name.endswith(RANGED_SUFFIXES)]
    assert (len(plate_scores), len(ranged_scores)) == (9, 14)
    assert max(ranged_scores) <= fmean(plate_scores)


def test_large_scale_presets_score_between_30_and_70_percent():
    scores = get_preset_scores(SPIX.tables.large_scale, method="simulate", fights=200)
    assert len(scores) == 10
    assert {name: score for name, score in scores.items() if not 0.3 <= score <= 0.7} == {}


def test_the_protection_paladin_narrowly_beats_the_protection_warrior():
    scores = get_preset_scores(["protection paladin", "protection warrior"], method="exact")
    assert 0.51 <= scores["protection paladin"] <= 0.55


def test_the_bundled_shield_wall_uses_the_protection_presets():
    for sheet in load_setup("shield-wall").sheets:
        preset = SPIX.tables.presets[f"protection {sheet.name.lower()}"]
        assert sheet.to_minimal_dict() == {"name": sheet.name, **preset}
