"""`seen`: a move lands if it is still legal and its own fighter has not acted since."""

import pytest

from statplay.errors import Illegal, Stale
from statplay.parsing.fight_file import read_setup
from statplay.referee.fight import Fight


def start_fight(order="sides"):
    fighters = [
        {"name": name, "side": side, "preset": "warrior", "hp": 200}
        for name, side in (("Ann", "Raid"), ("Bo", "Raid"), ("Orc", "Foes"))
    ]
    return Fight.start(read_setup({"system": "spix", "order": order, "fighters": fighters}), 1)


@pytest.mark.parametrize(
    "earlier_moves",
    [["Ann attack Orc"], ["gm note Thunder"], ["gm damage Bo 5"], ["gm auto Ann"], ["Ann attack Orc", "gm undo"]],
)
def test_a_move_lands_after_entries_of_others_where_after_refuses_it(earlier_moves):
    fight = start_fight()
    for move in earlier_moves:
        fight.play(move)
    with pytest.raises(Stale):
        fight.play("Bo attack Orc", after=0)
    assert fight.play("Bo attack Orc", seen=0).entry.number == len(earlier_moves) + 1


@pytest.mark.parametrize("earlier_move", ["Ann attack Orc", "gm auto Ann", "gm skip Ann"])
def test_a_move_that_is_legal_again_is_refused_if_its_fighter_has_acted(earlier_move):
    fight = start_fight()
    for move in (earlier_move, "Bo pass", "Orc pass"):
        fight.play(move)
    with pytest.raises(Stale):
        fight.play("Ann attack Orc", seen=0)
    assert fight.play("Ann attack Orc", seen=3).entry.number == 4


def test_an_undo_conflicts_with_the_actor_of_the_reverted_move():
    fight = start_fight()
    fight.play("Ann attack Orc")
    fight.undo()
    with pytest.raises(Stale):
        fight.play("Ann attack Orc", seen=1)
    assert fight.play("Bo attack Orc", seen=1).entry.number == 3


def test_a_move_that_has_become_illegal_is_refused_with_the_reason():
    fight = start_fight()
    fight.play("gm damage Orc 200")
    with pytest.raises(Illegal, match="over"):
        fight.play("Bo attack Orc", seen=0)


def test_a_line_without_a_name_is_not_played_for_the_next_fighter():
    fight = start_fight("listed")
    fight.play("pass", seen=0)
    with pytest.raises(Stale):
        fight.play("pass", seen=0)


@pytest.mark.parametrize("move", ["gm undo", "gm auto", "gm skip", "gm damage Orc 5", "gm end"])
def test_a_gm_move_conflicts_with_any_later_entry(move):
    fight = start_fight()
    fight.play("Ann pass")
    with pytest.raises(Stale):
        fight.play(move, seen=0)


@pytest.mark.parametrize("seen", [-1, 1])
def test_an_entry_that_does_not_exist_is_refused(seen):
    with pytest.raises(Stale, match="no entry"):
        start_fight().play("Ann pass", seen=seen)


def test_a_retry_with_the_same_token_returns_the_first_post():
    fight = start_fight()
    posts = [fight.play("Ann pass", seen=0, token="retry") for _ in range(2)]
    assert [post.entry.number for post in posts] == [1, 1]
