import pytest

from benchmarks.bench_grid import measure_mirror_matches
from statplay.parsing.fight_file import load_setup
from statplay.referee.fight import Fight
from statplay.registry import get_system
from tests.helpers.support import play_moves
from tests.helpers.three_s import BOW, CLUB, FIREBALL, GUST, build_ann, build_bob, build_cal, start_grid_fight


def play_ann_turn(fight):
    """Play Ann's turn by her tactics, and return its moves."""
    moves_text = fight.play("gm auto Ann").entry.canonical_text
    return [move.removeprefix("Ann ") for move in moves_text.split("; ")[1:]]


def build_basic_ann(at, **fields):
    return build_ann(at, tactics="basic", **fields)


def test_basic_attacks_the_weakest_enemy_that_it_can_reach():
    weakest = {**build_bob("h8", start_hp=1), "name": "Dee"}
    fight = start_grid_fight(None, build_basic_ann("b1"), build_bob("a1"), build_cal("c1", start_hp=5), weakest)
    assert play_ann_turn(fight) == ["attack Cal fists"] * 2


def test_basic_takes_the_shortest_move_to_the_leftmost_and_lowest_cell():
    assert play_ann_turn(start_grid_fight(None, build_basic_ann("d1"), build_bob("d4"))) == [
        "move c3",
        "attack Bob fists",
    ]
    assert play_ann_turn(start_grid_fight(None, build_basic_ann("a4"), build_bob("d4"))) == [
        "move c3",
        "attack Bob fists",
    ]


def test_basic_walks_round_a_wall_to_a_line_of_fire():
    fight = start_grid_fight("... .X. .X.", build_basic_ann("a1", weapons=[BOW]), build_bob("c1"))
    assert play_ann_turn(fight) == ["move c2", "attack Bob bow"]


def test_basic_passes_when_it_has_no_path():
    assert play_ann_turn(start_grid_fight(".d.", build_basic_ann("a1", security=5), build_bob("c1"))) == ["pass"]


def test_smart_charges_for_the_kill():
    assert play_ann_turn(start_grid_fight("......", build_ann("a1"), build_bob("f1", hp=5))) == ["charge Bob fists"]


def test_smart_steps_so_as_to_attack_twice():
    fight = start_grid_fight("...", build_ann("a1", weapons=[CLUB]), build_bob("c1", hp=6))
    assert play_ann_turn(fight) == ["step b1", "attack Bob club", "attack Bob club"]


def test_smart_spends_a_prepared_action_for_the_kill():
    fight = start_grid_fight("..", build_ann("a1", weapons=[CLUB]), build_bob("b1", hp=9))
    play_moves(fight, "gm set Ann prepared action")
    assert play_ann_turn(fight) == ["spend", *["attack Bob club"] * 3]


def test_smart_goes_round_to_push_an_enemy_into_a_pit():
    fight = start_grid_fight(".... .... ...O", build_ann("a3", spells=[GUST]), build_bob("c1", hp=50))
    play_ann_turn(fight)
    assert (fight["Bob"].at, fight["Bob"].out) == ("d1", True)


def test_smart_aims_a_fireball_to_catch_two_enemies_and_not_itself():
    enemies = [build_sheet(at, side="B", hp=3) for build_sheet, at in ((build_bob, "f1"), (build_cal, "f2"))]
    fight = start_grid_fight("...... ......", build_ann("a1", spells=[FIREBALL]), *enemies)
    play_ann_turn(fight)
    assert (fight.status()["winner"], fight["Ann"].hp) == ("Ann", 10)


def test_smart_shoots_from_behind_cover():
    fight = start_grid_fight(".OO. .sO.", build_ann("a2", weapons=[BOW]), build_bob("d1", weapons=[BOW], hp=50))
    play_ann_turn(fight)
    assert (fight["Ann"].at, fight["Bob"].hp) == ("a1", 44)


def test_smart_guards_when_it_cannot_hit_back():
    fight = start_grid_fight(".O.", build_ann("a1", endurance=3), build_bob("c1", weapons=[BOW]))
    play_ann_turn(fight)
    play_moves(fight, "attack Ann", "attack Ann")
    assert fight["Ann"].hp == 10


def test_smart_keeps_out_of_reach_of_a_deadly_charge():
    fight = start_grid_fight("." * 12, build_ann("a1", hp=3), build_bob("l1", weapons=[CLUB]))
    play_ann_turn(fight)
    assert fight["Ann"].at in ("d1", "e1")


def test_smart_walks_over_to_heal_an_ally():
    hurt = build_cal("d1", side="A", start_hp=2)
    fight = start_grid_fight("....X.", build_ann("a1", side="A", heal=4), hurt, build_bob("f1"))
    assert play_ann_turn(fight) == ["move c1", "heal Cal"]


def test_smart_opens_a_door_on_its_path():
    fight = start_grid_fight("...d...", build_ann("a1", security=2), build_bob("g1"))
    assert play_ann_turn(fight) == ["move c1", "unlock d1"]


def test_smart_backs_off_to_charge_armor_that_nothing_else_gets_through():
    fight = start_grid_fight("...... OOOOO.", build_ann("e2", dr=9), build_bob("f2", dr=2, hp=1))
    assert play_ann_turn(fight)[-1].startswith("move")
    play_moves(fight, "Bob pass")
    play_ann_turn(fight)
    assert fight.status()["winner"] == "Ann"


@pytest.mark.parametrize("sheet", [{"preset": "knight"}, {"heal": 1, "weapons": [CLUB]}])
def test_fight_between_cautious_fighters_terminates(sheet):
    fight = start_grid_fight(None, build_ann("a1", **sheet), build_bob("h8", **sheet))
    list(fight.play_out())
    assert fight.status()["over"]


@pytest.mark.parametrize("name", get_system("3s").find_bundled_fights())
def test_every_bundled_fight_ends(name):
    fight = Fight.start(load_setup(name), 1)
    list(fight.play_out())
    assert fight.status()["over"]


def test_smart_beats_basic_on_generated_maps():
    assert [result.name for result in measure_mirror_matches(8) if not result.meets_target] == []
