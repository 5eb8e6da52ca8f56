"""A21: healing out of combat in adventurer."""

import pytest

from statplay.errors import Illegal


def test_any_player_heals_another(guild):
    guild.correct_character("Ivy", {"start_hp": "10"})
    guild.perform_activity("Cat", "heal Ivy [7 3]")
    assert guild.load_character("Ivy").state.hp == 14


def test_only_a_healer_can_heal_itself(guild):
    for name in ("Cat", "Dawn"):
        guild.correct_character(name, {"start_hp": "10"})
    with pytest.raises(Illegal, match="may only heal another"):
        guild.perform_activity("Cat", "heal Cat [7 3]")
    guild.perform_activity("Dawn", "heal Dawn [7 3]")
    assert [guild.load_character(name).state.hp for name in ("Cat", "Dawn")] == [10, 14]
