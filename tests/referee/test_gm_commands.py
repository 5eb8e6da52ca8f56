import pytest

from statplay.errors import Forbidden, Illegal, Invalid, StatplayError
from statplay.referee.principal import Principal
from tests.helpers.support import build_npc, play_moves, start_fight


def start_melee(order="listed", **switches):
    fighters = [build_npc(name, hp=20, caster=True) for name in ("Ann", "Bob", "Cal", "Dee")]
    return start_fight("spix", *fighters, order=order, **switches)


def start_teams():
    red, blue = build_npc("Red", count=2, hp=20), build_npc("Blue", count=2, hp=20)
    return start_fight("spix", red, blue, order="sides")


def get_turn(fight):
    status = fight.status()
    return status["round"], status["waiting_for"]


def test_removing_the_last_fighter_during_its_turn_starts_the_next_round():
    fight = start_melee()
    play_moves(fight, "pass", "pass", "pass", "gm remove Dee")
    assert get_turn(fight) == (2, ["Ann"])
    assert "Dee" not in str(fight.build_summary())


def test_a_death_elsewhere_does_not_move_the_turn():
    fight = start_melee()
    play_moves(fight, "pass", "gm damage Dee 99")
    assert get_turn(fight) == (1, ["Bob"])
    play_moves(fight, "pass")
    assert get_turn(fight) == (1, ["Cal"])


def test_a_round_starts_with_the_first_standing_fighter():
    fight = start_melee()
    play_moves(fight, "yield", "pass", "pass", "pass")
    assert get_turn(fight) == (2, ["Bob"])


def test_adding_a_fighter_does_not_repeat_burn_damage():
    fight = start_melee(unpredictable_magic=True)
    play_moves(fight, "Ann cast Bob fire [=17]", "gm add Eve grunt")
    assert (fight["Bob"].hp, get_turn(fight)) == (16, (1, ["Bob"]))
    play_moves(fight, "pass", "pass", "pass")
    assert get_turn(fight) == (1, ["Eve"])


def test_an_added_fighter_joins_its_sides_phase():
    fight = start_teams()
    play_moves(fight, "Red 1 pass", "gm add grunt Red", "gm add Grom ogre side=Blue hp=7")
    assert get_turn(fight) == (1, ["Red 2", "Grunt"])
    play_moves(fight, "gm skip")
    assert get_turn(fight) == (1, ["Blue 1", "Blue 2", "Grom"])
    assert fight["Grom"].max_hp == 7


def test_an_added_fighter_may_be_inline_toml_and_must_be_legal():
    fight = start_melee()
    with pytest.raises(Invalid, match="spends 5 points"):
        fight.play("gm add Eve class=mage spec=fire agility=3 int=2")
    fight.play('gm add { name = "Eve", class = "mage", spec = "fire", agility = 3 }')
    assert fight["Eve"].defense == 13


def test_a_fighter_that_changes_side_acts_with_the_new_side():
    fight = start_teams()
    play_moves(fight, "gm set Red 1 side Blue")
    assert get_turn(fight) == (1, ["Red 2"])
    play_moves(fight, "pass")
    assert get_turn(fight) == (1, ["Red 1", "Blue 1", "Blue 2"])


@pytest.mark.parametrize(
    ("move", "field", "value"),
    [
        ("gm set Bob hp 3", "hp", 3),
        ("gm set bob HP 0", "out", True),
        ("gm set Bob max hp 5", "hp", 5),
        ("gm set Bob defense 15", "defense", 15),
        ("gm set Bob armor = Plate", "defense", 13),
        ("gm set Bob exposed 2", "defense", 8),
        ("gm set Bob out yes", "out", True),
        ("GM heal bob 5", "hp", 20),
    ],
)
def test_the_gm_sets_fields_of_the_fight_and_of_the_sheet(move, field, value):
    fight = start_melee(unpredictable_magic=True)
    before = fight.status()["fighters"]
    fight.play(move)
    assert getattr(fight["Bob"], field) == value
    fight.undo()
    assert fight.status()["fighters"] == before


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ("gm damage Bob -5", "use gm heal"),
        ("gm damage Bob", "the form is gm damage WHO AMOUNT"),
        ("gm damage Bib 1", 'Did you mean "Bob"'),
        ("gm set Bob hp 21", "from 0 to 20"),
        ("gm set Bob mihgt 2", 'Did you mean "might"'),
        ("gm set Bob weapon spoon", 'no weapon "spoon"'),
        ("gm set Bob name Ann", "already names Ann"),
        ("gm add Ann peasant", "already names Ann"),
        ("gm add", "say who joins"),
        ("gm skip Bob", "not waiting for Bob"),
        ("gm end Elves", 'no side "Elves"'),
        ("gm amend Ann pass", "no move to take back"),
        ("gm smite", "no gm move"),
        ("gm", "needs a verb"),
    ],
)
def test_a_bad_gm_move_changes_nothing(move, message):
    fight = start_melee()
    before = fight.fight_state.dump()
    with pytest.raises(StatplayError, match=message):
        fight.play(move)
    assert (fight.head.number, fight.fight_state.dump()) == (0, before)


def test_auto_plays_the_npcs_and_stops_at_a_player():
    hero = {"name": "Hero", "preset": "warrior", "hp": 500}
    fight = start_fight("spix", build_npc("Orc", count=3, hp=99), hero)
    play_moves(fight, "gm auto")
    assert get_turn(fight) == (1, ["Hero"])
    with pytest.raises(Illegal, match="gm auto Hero"):
        fight.play("gm auto")
    play_moves(fight, "gm auto Hero")
    assert get_turn(fight) == (2, ["Orc 1"])


def test_an_amendment_keeps_reported_dice_and_the_emote():
    fight = start_melee()
    post = play_moves(fight, "Ann attack Bob [6 4 2] -- lunges", "gm amend Ann attack Cal +1")
    assert "Ann lunges" in post
    assert "6+4+2 +1 situation = 13" in post
    assert (fight["Bob"].hp, fight["Cal"].hp) == (20, 18)


def test_an_amendment_keeps_the_referees_dice_even_for_another_actor():
    fight = start_teams()
    first = fight.play("Red 1 attack Blue 1").entry.dice
    assert fight.play("gm amend Red 2 attack Blue 2").entry.dice[0].faces == first[0].faces
    assert get_turn(fight) == (1, ["Red 1"])


def test_a_refused_amendment_leaves_the_move_standing():
    fight = start_melee()
    fight.play("Ann attack Bob [=15]")
    with pytest.raises(Illegal):
        fight.play("gm amend Ann attack Ann")
    assert (fight.head.number, fight["Bob"].hp) == (1, 18)


def test_undo_and_other_moves_do_not_change_a_fighters_next_dice():
    fight = start_melee()
    first = fight.play("Ann attack Bob").entry.dice[0].faces
    play_moves(fight, "gm undo", "gm note hm", "gm damage Cal 1", "gm skip", "Bob attack Cal", "gm skip")
    play_moves(fight, "pass")
    assert fight.play("Ann cast Dee -- other words").entry.dice[0].faces == first


def test_undo_walks_back_one_standing_entry_at_a_time():
    fight = start_melee()
    play_moves(fight, "gm damage Bob 1", "gm damage Bob 2", "gm undo", "gm damage Bob 4", "gm undo")
    assert fight["Bob"].hp == 19
    assert "#1 is taken back" in str(fight.undo())


@pytest.mark.parametrize(("move", "winner"), [("gm end", None), ("gm end blue", "Blue")])
def test_closing_names_the_winner_and_ends_everything(move, winner):
    fight = start_teams()
    assert fight.record.secret.hex() in play_moves(fight, move)
    assert (fight.over, fight.status()["winner"], fight.legal_moves()) == (True, winner, [])
    with pytest.raises(Illegal, match="closed"):
        fight.undo()


@pytest.mark.parametrize("move", ["Red 2 pass", "Red 1 attack Blue 1 +1", "Red 1 Blue 1 6 6 6", "gm skip", "gm undo"])
def test_a_player_moves_only_their_fighter_with_the_referees_dice(move):
    fight, player = start_teams(), Principal("Robin", fighters=frozenset({0}))
    with pytest.raises(Forbidden):
        fight.play(move, player)
    assert fight.play("Red 1 attack Blue 1", player).entry.author == "Robin"


def test_players_see_a_secret_npcs_faces_and_damage_but_no_numbers():
    boss = build_npc("Boss", secret=True, hp=77, might=4, defense=14, weapon="maul")
    fight = start_fight("spix", build_npc("Ann", hp=30, weapon="sword"), boss)
    posts = [fight.play("Ann Boss 6 5 5"), fight.play("Boss Ann +1 2 3 4")]
    assert [post.data()["lines"] for post in posts] == [
        ["Ann attacks Boss (sword): 6+5+5 = 16. Hit for 6. Boss is scratched."],
        ["Boss attacks Ann (maul): 2+3+4 vs Defense 10. Hit for 9. Ann 21/30.", "Round 2 begins."],
    ]
    assert "vs Defense 14. Hit for 6 (4 base +2 margin). Boss 71/77" in posts[0].render(gm=True)
    assert "+1" not in str(fight.undo())
    assert "55" not in str(fight.play("gm add Shade npc=true secret=true hp=55").data()["lines"])


def test_one_field_of_a_class_preset_can_be_changed_and_the_rest_stay():
    fight = start_fight("spix", {"name": "Thrum", "preset": "warrior"}, build_npc("Orc"))
    play_moves(fight, "gm set Thrum weapon sword", "gm set Thrum might 0")
    assert (fight["Thrum"].max_hp, fight["Thrum"].defense) == (24, 13)
    assert "(sword): 4+4+4 = 12" in play_moves(fight, "Thrum attack Orc [4 4 4]")


def start_party_and_orcs():
    players = [{"name": name, "side": "Guild", "preset": "warrior"} for name in ("Ann", "Bo")]
    return start_fight("spix", *players, build_npc("Orc", count=2, hp=20), order="sides")


def test_damage_and_healing_reach_a_side_or_several_at_once():
    fight = start_party_and_orcs()
    assert fight.play("gm damage orc 2, Guild, Ann 5").entry.canonical_text == 'gm damage "Orc 2", Ann, Bo 5'
    play_moves(fight, "gm damage Bo 99", "gm heal guild 2")
    lost = {name: fight[name].max_hp - fight[name].hp for name in ("Ann", "Orc 1", "Orc 2")}
    assert (lost, fight["Bo"].out) == ({"Ann": 3, "Orc 1": 0, "Orc 2": 5}, True)
    with pytest.raises(StatplayError, match='no fighter "Cy"'):
        fight.play("gm damage Ann, Cy 5")
    assert fight["Ann"].max_hp - fight["Ann"].hp == 3


def test_added_fighters_get_a_default_side_and_continue_the_numbering():
    fight = start_party_and_orcs()
    play_moves(fight, "gm add Cy priest", "gm add Orc grunt count=2", "gm add Dee priest side=Dee")
    sides = {name: fighter["side"] for name, fighter in fight.status()["fighters"].items()}
    assert list(sides.items())[4:] == [("Cy", "Guild"), ("Orc 3", "Orc"), ("Orc 4", "Orc"), ("Dee", "Dee")]
