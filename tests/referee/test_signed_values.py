"""A signed number is never guessed to be absolute or relative."""

import pytest

from statplay.errors import Ambiguous, StatplayError
from statplay.storage.store import Store
from tests.helpers.rosters import import_roster
from tests.helpers.support import build_npc, play_moves, run_cli, start_fight


@pytest.fixture
def fight():
    return start_fight("adventurer", build_npc("Garrik", phy=7, hp=20, start_hp=10), build_npc("Orc 2", hp=9))


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        *((text, 9) for text in ("phy +=2", "phy += 2", "phy+=2", "phy + = 2")),
        *((text, 5) for text in ("phy -=2", "phy-=2", "phy −= 2")),
        *((text, 2) for text in ("phy 2", "phy =2", "phy = 2", "phy=2")),
    ],
)
def test_an_explicit_assignment_applies(fight, assignment, expected):
    assert f"phy is now {expected}." in play_moves(fight, f"gm set Garrik {assignment}")
    assert fight.setup.sheets[0].phy == expected


@pytest.mark.parametrize("field", ["phy", "hp", "max hp"])
@pytest.mark.parametrize("value", [" +2", " -2", " −2", " + 2", " - 2", "+2", "-2", " =+2"])
def test_a_bare_sign_is_refused_with_the_explicit_spellings(fight, field, value):
    with pytest.raises(Ambiguous, match=r"\+=2 to add, -=2 to subtract, or =-?2 to set"):
        fight.play(f"gm set Garrik {field}{value}")


def test_hit_points_change_from_their_current_value(fight):
    play_moves(fight, "gm set Garrik hp +=3", "gm set Garrik max-hp -=5")
    garrik = fight.fight_state.get_fighter("Garrik")
    assert (garrik.hp, garrik.max_hp) == (13, 15)


@pytest.mark.parametrize(
    ("assignment", "reason"),
    [
        ("hp +=99", "hp must be"),
        ("phy -=99", "phy must be at least"),
        ("phy +=-2", "unsigned whole number"),
        ("phy +=" + "9" * 3000, "at most 9 digits"),
        ("npc +=1", "holds no number"),
        ("phy =", "the form is"),
    ],
    ids=lambda text: text[:20],
)
def test_an_invalid_assignment_is_refused(fight, assignment, reason):
    with pytest.raises(StatplayError, match=reason):
        fight.play(f"gm set Garrik {assignment}")


def test_a_roster_correction_takes_the_same_operators():
    store = Store()
    rosters = import_roster(store)
    for cell, expected in (("phy-=2", 3), ("phy+=1", 4), ("phy=2", 2)):
        assert run_cli("roster", "set", "Wall", cell).exit_code == 0
        assert rosters.load_character("Wall").to_dict()["phy"] == expected
    assert "+=2 to add" in run_cli("roster", "set", "Wall", "phy=+2").stderr
    rosters.correct_character("Wall", {"notes": "+2"})
    assert rosters.load_character("Wall").to_dict()["notes"] == "+2"
    store.close()
