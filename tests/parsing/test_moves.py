import pytest

from statplay.errors import Ambiguous, Illegal, MissingDice, Unreadable, WrongDice
from tests.helpers.support import build_npc, play_moves, start_fight


def start_raid(**fields):
    return start_fight(
        "spix",
        build_npc("Thrüm", side="Guild", might=2, weapon="sword"),
        build_npc("Kael'ra Dawnfield", side="Guild", ranged="bow"),
        build_npc("Мира", side="Guild"),
        build_npc("Boss", hp=90, aliases=["skull"], **fields),
        order="sides",
    )


@pytest.mark.parametrize(
    "input_text",
    [
        "Thrüm attack Boss [4 3 5]",
        "thrum skull 4 3 5",
        "  THRUM   Attack   BOSS  [4, 3, 5] ",
        "thr attacks bo 4,3,5",
        "“Thrüm” att “skull”[4+3+5]",
        "thru\u0308m\u00a0skull 4 3 5",
        "thrum attack at skull 4 3 5 — with a roar",
    ],
)
def test_spellings_of_one_move_have_one_canonical_form(input_text):
    assert start_raid().play(input_text).entry.canonical_text == "Thrüm attack Boss [4 3 5]"


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("kael’ra dawnfield skull =12", '"Kael\'ra Dawnfield" shoot Boss [=12]'),
        ("kaelra skull [= 12]", '"Kael\'ra Dawnfield" shoot Boss [=12]'),
        ("мира skull −1 1 2 3", "Мира attack Boss -1 [1 2 3]"),
        ("мира + 2 skull 1 2 3", "Мира attack Boss +2 [1 2 3]"),
    ],
)
def test_an_omitted_verb_is_the_default_attack(input_text, expected):
    assert start_raid().play(input_text).entry.canonical_text == expected


def test_the_actor_may_be_left_out_only_when_one_can_act():
    fight = start_raid()
    with pytest.raises(Ambiguous, match="start with who acts"):
        fight.play("attack skull")
    play_moves(fight, "thrum pass", "мира pass")
    assert fight.play("skull 1 1 1").entry.canonical_text.startswith('"Kael\'ra Dawnfield" shoot')


def test_a_shortcut_keeps_both_bonuses():
    assert "4+3+5 +2 Might +1 situation = 15" in play_moves(start_raid(), "thrum skull +1 4 3 5")


def test_an_exact_name_wins_and_a_shared_prefix_is_ambiguous():
    fight = start_fight("spix", build_npc("Ann"), build_npc("Marianne"))
    fight.play("gm add Mari peasant")
    with pytest.raises(Ambiguous, match="could be Marianne or Mari"):
        fight.play("Ann attack Mar")
    assert fight.play("Ann attack Mari [=3]").entry.canonical_text == "Ann attack Mari [=3]"


def test_accents_count_only_where_they_distinguish_names():
    fight = start_fight("spix", build_npc("Ann"), build_npc("Thrüm"), build_npc("Thrûm"))
    with pytest.raises(Ambiguous, match="Thrüm or Thrûm"):
        fight.play("ann thrum")
    assert fight.play("ann THRÛM =3").entry.canonical_text == "Ann attack Thrûm [=3]"


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("ann orc 2 4 3 5", 'Ann attack "Orc 2" [4 3 5]'),
        ("ann orc 2 4 3", "Ann attack Orc [2 4 3]"),
        ("ann orc -2 4 3 5", "Ann attack Orc -2 [4 3 5]"),
        ("ann orc 1 2 3", "Ann attack Orc [1 2 3]"),
    ],
)
def test_numbers_in_names_are_distinguished_from_dice(input_text, expected):
    fight = start_fight("spix", build_npc("Ann"), build_npc("Orc"), build_npc("Orc 2"), build_npc("Orc 12"))
    assert fight.play(input_text).entry.canonical_text == expected


def test_two_legal_parses_are_ambiguous():
    fight = start_fight("spix", build_npc("Ann"), build_npc("Orc"), build_npc("Orc 2 4 3"))
    with pytest.raises(Ambiguous, match="brackets"):
        fight.play("ann orc 2 4 3")


@pytest.mark.parametrize("name", ["[b]Bob[/b]", "a -- b", 'The "Axe"', "pass", "7", "+1", "#1"])
def test_any_name_round_trips(name):
    fight = start_fight("spix", build_npc(name), build_npc("Ann"))
    for move in fight.legal_moves():
        assert fight.play(move).entry.canonical_text == move
        fight.undo()


@pytest.mark.parametrize(
    ("input_text", "error", "message"),
    [
        ("thrum atack skull", Unreadable, 'Did you mean "attack"'),
        ("thrum attack skul1", Unreadable, 'no fighter.* "skul1"'),
        ("thrum attack", Illegal, "needs its TARGET"),
        ("thrum", Unreadable, "say what"),
        ("", Unreadable, "no move"),
        ("thrum skull [4 3", Unreadable, "cannot read the dice"),
        ("thrum pass quietly", Unreadable, "Put -- before an emote"),
        ("thrum pass +1", Illegal, "takes no modifier"),
        ("thrum skull +999", Unreadable, "at most 100"),
        ("thrum skull 4 3", MissingDice, "needs 3d6 for Thrüm's sword, and got only 2 faces"),
        ("thrum skull 4 3 5 6", WrongDice, r"\[6\] is left over"),
        ("thrum skull 15", WrongDice, "write =15"),
        ("thrum skull =19", WrongDice, "=19 cannot stand for 3d6"),
        ("thrum attack мира", Illegal, "not an enemy"),
        ("skull attack thrum", Illegal, "not Boss's phase"),
        ("thrum skull -- " + "a" * 4000, Unreadable, "at most 4,000 characters"),
        ("thrum " * 600, Unreadable, "too long"),
    ],
)
def test_an_invalid_line_reports_the_fix(input_text, error, message):
    with pytest.raises(error, match=message):
        start_raid().play(input_text)


def test_an_emote_is_posted_verbatim():
    assert "Thrüm roars [6 6 6] -- twice" in play_moves(start_raid(), "thrum pass -- roars [6 6 6] -- twice")


def test_a_second_initiative_roll_is_not_taken_for_an_attack():
    fight = start_fight("spix", build_npc("Ann"), build_npc("Bob"), build_npc("Cal"), order="rolled")
    fight.play("ann 1 2 3")
    with pytest.raises(Illegal, match="Ann owes no initiative"):
        fight.play("ann 1 2 3")


def test_the_first_other_move_has_the_referee_roll_the_missing_initiative():
    fight = start_fight("spix", build_npc("Ann", agility=5), build_npc("Bob"), order="rolled")
    post = play_moves(fight, "ann 6 6 6", "ann bob 6 6 5")
    assert "Bob rolls initiative" in post
    assert fight["Bob"].hp == 6
