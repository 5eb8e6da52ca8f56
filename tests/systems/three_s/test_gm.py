import pytest

from statplay.errors import StatplayError
from tests.helpers.support import play_moves
from tests.helpers.three_s import GUST, build_ann, build_bob, build_cal, start_grid_fight


def start_three_fighters(rows="...... ..O.X."):
    return start_grid_fight(rows, build_ann("a1", spells=[GUST]), build_bob("b1"), build_cal("f2"))


def test_the_gm_moves_a_fighter():
    fight = start_three_fighters()
    play_moves(fight, "gm set Ann at E2", "Ann attack Cal")
    assert (fight["Ann"].at, fight["Cal"].hp) == ("e2", 9)


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("gm set Ann at b1", "is at b1"),
        ("gm set Ann at c1", "c1 is not floor"),
        ("gm set Ann at z9", "must be one of a1"),
        ("gm add Rex rat at=b1", "Bob is at b1"),
        ("gm add Rex rat at=e1", "e1 is not floor"),
        ("gm add Rex rat at=z9", "off the map"),
    ],
)
def test_gm_cannot_put_a_fighter_on_a_blocked_cell(move, reason):
    fight = start_three_fighters()
    before = fight.fight_state.dump()
    with pytest.raises(StatplayError, match=reason):
        fight.play(move)
    assert fight.fight_state.dump() == before


def test_a_fighter_revived_from_a_pit_stands_beside_it():
    fight = start_three_fighters()
    post = play_moves(fight, "cast gust Bob", "gm heal Bob 3")
    assert "Bob stands at c2." in post
    assert (fight["Bob"].at, fight["Bob"].out) == ("c2", False)


@pytest.mark.parametrize("revival", ["gm heal Bob 1", "gm set Bob out false", "gm set Bob hp 2"])
def test_revived_fighter_does_not_displace_the_occupant_of_its_cell(revival):
    fight = start_three_fighters()
    play_moves(fight, "gm damage Bob 10", "move b1", revival)
    assert (fight["Ann"].at, fight["Bob"].at) == ("b1", "b2")


def test_added_fighter_may_take_a_vacated_cell():
    fight = start_three_fighters()
    play_moves(fight, "move a2", "gm add Rex rat at=a1")
    assert fight["Rex"].at == "a1"


def test_added_fighters_without_cells_start_on_free_cells_near_their_side():
    fight = start_grid_fight("......", build_ann("a1"), build_bob("f1"))
    play_moves(fight, "pass", "move e1", "gm add Rex rat Bob count=2")
    assert {fight["Rex 1"].at, fight["Rex 2"].at} == {"d1", "f1"}


def test_full_map_rejects_an_added_fighter():
    with pytest.raises(StatplayError, match="no room for Rex"):
        start_grid_fight("..", build_ann("a1"), build_bob("b1")).play("gm add Rex rat")


def test_changing_a_sheet_preserves_positions():
    fight = start_three_fighters()
    play_moves(fight, "move d2", "gm set Ann melee 4")
    assert fight["Ann"].at == "d2"
