import pytest

from statplay.referee.completion import list_completions
from tests.helpers.support import build_npc, start_fight


@pytest.mark.parametrize("input_text", ["Morðan attack gh", "mord attack gh", "axe attack gh"])
def test_a_move_is_completed_after_a_name_that_is_cut_short(input_text):
    heroes = [build_npc("Morðan", side="Guild", aliases=["axe"]), build_npc("Ann", side="Guild")]
    fight = start_fight("spix", *heroes, build_npc("Ghoul"), order="sides")
    assert list_completions(fight.fight_state, input_text) == ["Morðan attack Ghoul"]
