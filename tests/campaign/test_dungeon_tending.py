"""Dungeon odds with a party that is tended between encounters."""

import pytest

from statplay.campaign.dungeon_service import DungeonService
from tests.helpers.support import run_cli

WARRIOR = {"name": "Ann", "class": "warrior", "spec": "arms", "phy": 5, "tactics": "basic"}
PRIEST = {"name": "Bo", "class": "priest", "spec": "holy", "arc": 5, "tactics": "basic"}


def preview_dungeon(store, party, run_count=300, **options):
    encounters = [{"fighters": [{"name": name, "hp": 330}]} for name in ("Bear", "Twin")]
    data = {"system": "adventurer", "party": party, "encounters": encounters}
    return DungeonService(store).preview_odds(data, "the dungeon", runs=run_count, **options)


def test_a_tended_party_begins_every_encounter_at_full_hp(store):
    report = preview_dungeon(store, [WARRIOR, PRIEST])
    first_win = report.data["encounters"][1]["reached"]
    assert 0.3 < first_win < 0.95
    assert report.data["clear"] == pytest.approx(first_win**2, abs=0.07)
    assert "tends everyone to full HP between encounters" in str(report)
    assert "nobody spends points" in str(report)


def test_wounds_from_before_the_next_encounter_are_tended(store):
    wounded = preview_dungeon(store, [{**WARRIOR, "start_hp": 1}, PRIEST], 30)
    assert wounded.data == preview_dungeon(store, [WARRIOR, PRIEST], 30).data


def test_without_tending_wounds_carry_over(store):
    tended = preview_dungeon(store, [WARRIOR, PRIEST], 100)
    untended = preview_dungeon(store, [WARRIOR, PRIEST], 100, tending=False)
    assert untended.data["clear"] < tended.data["clear"]
    assert untended.data["untended"] == ["Ann", "Bo"]


def test_the_command_has_an_option_for_no_tending(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(run_cli("dungeon", "new").stdout, encoding="utf-8")
    report = run_cli("dungeon", "odds", path, "--runs", 2, "--no-tending").stdout
    assert "Nobody is tended between encounters" in " ".join(report.split())


def test_a_party_without_a_healer_is_tended(store):
    report = preview_dungeon(store, [WARRIOR, {**WARRIOR, "name": "Cy"}], 2)
    assert report.data["untended"] == []


def test_a_lone_warrior_cannot_be_tended(store):
    report = preview_dungeon(store, [WARRIOR], 5)
    assert report.data["untended"] == ["Ann"]
    assert "Nobody can tend Ann, so wounds carry over" in str(report)
