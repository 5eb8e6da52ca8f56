"""A request that adds no entry has the same response under every dice secret, for the GM too."""

from itertools import islice

import pytest

from statplay.errors import Illegal, StatplayError, Unreadable, WrongDice
from statplay.lab.budget import QUICK_BUDGET
from statplay.parsing.fight_file import load_setup, read_setup
from statplay.parsing.moves import format_name
from statplay.referee.committed_dice import create_secret
from statplay.referee.completion import list_completions
from statplay.referee.exports import export, verify
from statplay.referee.fight import Fight
from statplay.referee.gm_commands import run_gm_command
from statplay.referee.pastes.paste import confirm, preview
from statplay.referee.principal import GM, Principal
from statplay.referee.recommitment import create_commit_entry
from statplay.referee.record import Head, InitialRecord, MemoryRecord
from statplay.registry import get_system, iter_systems
from tests.helpers.support import build_npc, play_moves, start_fight

SYSTEM_IDS = [system.id for system in iter_systems()]
RECORDED = "an entry was added"
ANN = Principal("Ann", fighters=frozenset({0}), reports_dice=True)
LAB_OPTIONS = {"method": "simulate", "fights": 2, "rounds": 1, "budget": QUICK_BUDGET, "workers": 1}


def copy_with_secret(fight, seed):
    """A copy of `fight` that continues under the secret of `seed`, as after an import."""
    entries, state = list(fight.record.iter_entries()), fight.head.state
    entry, _ = create_commit_entry(entries[-1], state, "Copied")
    head = Head(entry.number, entry.hash, state)
    initial_record = InitialRecord(fight.record.base_setup_data, create_secret(seed), [*entries, entry], head)
    return Fight(MemoryRecord(initial_record))


def get_response(fight, request, *arguments):
    """Return the result or error of `request`, or `RECORDED` if it added an entry."""
    head = fight.head
    try:
        result = request(fight, *arguments)
    except StatplayError as error:
        assert (fight.head, fight.fight_state.dump()) == (head, head.state)
        return type(error), str(error)
    return result if fight.head is head else RECORDED


def load_demo(system_id):
    return load_setup(get_system(system_id).demo).to_minimal_dict()


def list_requests(fight):
    """Tuples of a function of a fight and its other arguments."""
    names = [sheet.name for sheet in fight.setup.sheets]
    pairs = [(names[0], names[1]), (names[1], names[0])]
    yield (Fight.status,)
    yield (Fight.legal_moves,)
    yield (lambda copy: copy.odds(**LAB_OPTIONS).data() | {"seconds": 0},)
    yield (lambda copy: copy.advise(**LAB_OPTIONS).data() | {"seconds": 0},)
    yield (lambda copy: list_completions(copy.fight_state, f"{names[0]} "),)
    for move in ("gm auto", "gm skip Nobody", "gm accept all", "pass", "attack Nobody"):
        yield Fight.play, move
    for actor, target in pairs:
        attack = f"{format_name(actor)} attack {format_name(target)}"
        for move in (
            *(attack + dice for dice in ("", " [1]", " [4 4 4]", " [99]", " [=15 1 1 1 1]")),
            f"{format_name(actor)} attack {format_name(actor)}",
            f"{format_name(actor)} initiative [1 1 1 1]",
            f"attack {format_name(target)}",
        ):
            yield Fight.play, move, GM
            yield Fight.play, move, ANN
        for move in (f"gm amend {attack}", f"gm skip {actor}", f"gm auto {actor}"):
            yield Fight.play, move
        for sides in (6, 20):
            chat = f"{actor} attacks {target}.\n" + f"{actor} rolls 5 (1-{sides})\n" * 8
            yield preview, chat
            yield confirm, chat


@pytest.mark.parametrize("system_id", SYSTEM_IDS)
def test_responses_do_not_depend_on_the_dice_secret(system_id):
    data = load_demo(system_id) | {"order": "rolled"}
    data["fighters"][1] |= {"npc": True}
    fight = Fight.start(read_setup(data), 1)
    for _ in range(2):
        for request in list_requests(fight):
            first, *others = (get_response(copy_with_secret(fight, n), *request) for n in (2, 3, 4))
            assert others == [first, first], request
        list(islice(fight.play_out(), 2))


def start_orc_fight(seed):
    players = [{"name": name, "side": "Party", "power": 5} for name in ("Ann", "Bo")]
    return start_fight("pool", *players, build_npc("Orc", hp=5, agility=3), order="sides", seed=seed)


def write_attack(fight, name):
    dice_count = int(fight.status()["desk"]["owes"][name].partition("d")[0])
    return f"{name} attacks Orc.\n" + f"{name} rolls 1 (1-6)\n" * (dice_count - 2) + (f"{name} rolls 6 (1-6)\n" * 2)


def test_a_preview_does_not_show_whether_the_referees_defense_fails():
    previews, first_attack_kills = [], set()
    for seed in range(12):
        fight = start_orc_fight(seed)
        confirm(fight, "Bystander rolls 1 (1-6)")
        chat = write_attack(fight, "Ann") + write_attack(fight, "Bo")
        previews.append(preview(fight, chat))
        first_attack_kills.add("Bo attack" not in confirm(fight, chat).entry.canonical_text)
    assert first_attack_kills == {True, False}
    assert all(result == previews[0] for result in previews)
    assert len(previews[0].played) == 2
    assert "The referee rolls when you confirm" in previews[0].caveat


def start_duel(seed):
    duellists = [{"name": name, "preset": "warrior"} for name in ("Ann", "Mira")]
    return start_fight("spix", *duellists, order="rolled", seed=seed)


@pytest.mark.parametrize("move", ["Ann attack Mira", "gm skip Ann"])
def test_a_first_move_that_loses_the_initiative_puts_the_rolls_on_the_record(move):
    outcomes = set()
    for seed in range(8):
        fight = start_duel(seed)
        post = fight.play(move)
        is_refused = "refused" in post.entry.data
        outcomes.add(is_refused)
        assert [roll.purpose for roll in post.entry.dice[:2]] == ["initiative", "initiative"]
        assert ("The move is not played: " in str(post)) == is_refused
        assert fight.status()["waiting_for"] == ["Mira"]
        fight.play("gm end draw")
        assert verify(export(fight)).unchecked == 0
        if is_refused:
            with pytest.raises(Illegal, match=r"^moves:1: .*Mira"):
                list(start_duel(seed).play_lines(move))
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("move", "error_type", "message"),
    [
        ("Ann attack Ann", Illegal, "Ann is not an enemy of Ann"),
        ("Ann attack Zed", Unreadable, "Zed"),
        ("Ann attack Mira [4 4]", WrongDice, "too few dice"),
    ],
)
def test_a_mistyped_first_move_raises_its_specific_error(move, error_type, message):
    for seed in range(4):
        fight = start_duel(seed)
        with pytest.raises(error_type, match=message):
            fight.play(move)
        assert fight.head.number == 0


def test_an_amendment_is_refused_plainly_once_the_initiative_is_on_the_record():
    fight = start_duel(1)
    fight.play("pass")
    (second,) = fight.status()["waiting_for"]
    with pytest.raises(Illegal, match=f"turn, not {second}'s"):
        fight.play(f"gm amend {second} pass")
    assert fight.head.number == 1


def test_a_rejection_after_a_referee_roll_is_recorded_and_changes_nothing_else():
    outcomes = set()
    for seed in range(12):
        fight = start_orc_fight(seed)
        confirm(fight, "Bystander rolls 1 (1-6)")
        confirm(fight, write_attack(fight, "Ann").replace("Ann rolls", "Alt rolls"))
        confirm(fight, "Twink rolls 1 (1-6)")
        fight.play("gm damage Orc 4")
        before = fight.status()
        held_numbers = [item["number"] for item in before["desk"]["held"][1:]]

        def accept_both(builder, numbers=held_numbers):
            run_gm_command(builder, "accept", f"{numbers[0]} Ann")
            run_gm_command(builder, "accept", f"{numbers[1]} Orc")

        post = fight.commit([accept_both], "")
        outcomes.add(post.entry.data.get("refused"))
        if "refused" in post.entry.data:
            assert fight.status() == before | {"entry": before["entry"] + 1}
    assert outcomes == {None, "Orc is out of the fight"}


SECRET_VALUES = {
    "3s": ({"dr": 0, "endurance": 1}, {"dr": 1, "endurance": 4}),
    "adventurer": ({"arc": 1, "skl": 0}, {"arc": 5, "skl": 4}),
    "pool": (
        {"agility": 1, "toughness": 1, "willpower": 5, "weapons": [{"name": "club", "power": 1}]},
        {"agility": 4, "toughness": 5, "willpower": 1, "weapons": [{"name": "maul", "power": 1}]},
    ),
    "searchers": ({"ac": 9}, {"ac": 1}),
    "spix": ({"defense": 5}, {"defense": 17}),
}
REPORTED_DICE = ["", "[1]", "[=9]", "[=9 1 1 1 1]", "[=9 99]", "[=9 =99]", "[99]", "[4 4 4]"]
REPORTED_DICE += [str([3] * dice_count).replace(",", "") for dice_count in range(2, 12)]


@pytest.mark.parametrize("system_id", SYSTEM_IDS)
def test_player_errors_do_not_depend_on_a_secret_npcs_values(system_id):
    fights = []
    for values in SECRET_VALUES[system_id]:
        data = load_demo(system_id) | {"order": "listed"}
        player, enemy = data["fighters"][:2]
        enemy |= {"name": "Orc", "npc": True, "secret": True, "hp": 50, **values}
        fighters = [player | {"name": "Ann"}, enemy]
        if system_id == "3s":
            enemy["at"] = "b1"
        if system_id == "pool":
            fighters[0]["weapons"] = [{"name": "sword", "power": 3, "speed": 3}]
        fights.append(Fight.start(read_setup(data | {"fighters": fighters}), 1))
    lines = ("Ann attack Orc", "Ann Orc", "Ann hide Orc", "Orc attack Ann club", "Orc attack zzz")
    responses = []
    for move in [f"{line} {dice}" for line in lines for dice in REPORTED_DICE]:
        first, second = (get_response(copy_with_secret(f, 1), Fight.play, move, ANN) for f in fights)
        assert first == second, move
        responses.append(first)
    assert RECORDED in responses


HIT, MISS = "=4", "=17"


def start_ambush(*, secret=True):
    orc = build_npc("Orc", hp=50, ac=5, secret=secret)
    return start_fight("searchers", {"name": "Ann", "hp": 9, "weapon": "sword"}, orc)


def get_sources(post):
    return [roll.source for roll in post.entry.dice]


def test_reported_dice_against_a_secret_npc_are_completed_or_listed_as_unused():
    assert "Not used: [1 1]." in str(start_ambush().play(f"Ann attack Orc [{MISS} 1 1]", ANN))
    fight = start_ambush()
    post = fight.play(f"Ann attack Orc [{HIT} 99]", ANN)
    assert get_sources(post) == ["reported", "referee"]
    assert "the referee rolled the rest" in str(post)
    assert "Not used: [99]." in str(post)
    assert fight.play("gm amend Ann attack Orc +1").entry.dice == post.entry.dice


def test_reported_dice_are_rejected_where_that_discloses_nothing():
    too_few = f"Ann attack Orc [{HIT}]"
    with pytest.raises(WrongDice, match="a d6 has no 21"):
        start_ambush().play("Ann attack Orc [21]", ANN)
    with pytest.raises(WrongDice, match="too few dice"):
        start_ambush(secret=False).play(too_few, ANN)
    with pytest.raises(WrongDice, match="too few dice"):
        play_moves(start_ambush(), too_few)
