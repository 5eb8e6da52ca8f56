import pytest

from statplay.errors import Forbidden, Illegal, Stale, StatplayError
from statplay.referee.audit import verify_entries
from statplay.referee.call_state import CallState
from statplay.referee.completion import list_completions
from statplay.referee.exports import export, import_entries
from statplay.referee.fight import Fight
from statplay.referee.pastes.paste import build_reply, confirm, preview
from statplay.referee.principal import Principal
from statplay.referee.record import MemoryRecord
from statplay.rendering.dialects import render_blocks
from tests.helpers.fight_pairs import PAIRS, redact_volatile
from tests.helpers.support import build_npc, play_moves, start_fight

ANN = Principal("ann", fighters=frozenset({0}))
BO = Principal("bo", fighters=frozenset({1}))
SHEET_NUMBERS = {"spix": "might", "pool": "agility", "searchers": "level", "adventurer": "phy", "3s": "melee"}


def start_guild(*extra_fighters, **options):
    members = [
        build_npc(name, side="Guild", hp=20, agility=agility) for name, agility in (("Ann", 2), ("Bo", 0), ("Cy", 1))
    ]
    orcs = build_npc("Orc", side="Horde", count=2, hp=20)
    return start_fight("spix", *members, orcs, *extra_fighters, **options)


def start_pair(system, boss_index=0, **options):
    pair = PAIRS[system]
    hero, boss = {"name": "Ann", **pair.hero}, build_npc("Boss", secret=True, **pair.bosses[boss_index])
    if system == "3s":
        hero["at"], boss["at"] = "A1", "B1"
    return start_fight(system, hero, boss, **options)


def start_after_call():
    fight = start_guild()
    play_moves(fight, "gm call Guild d20 vs 12 -- Perception", "Ann roll 12", "Bo roll 11", "Cy roll 3")
    return fight


def get_hp(fight):
    return [fighter["hp"] for fighter in fight.status()["fighters"].values()]


def get_pending(fight):
    return fight.status().get("call", {}).get("waiting_for", [])


def get_battle_state(fight):
    return {key: value for key, value in fight.head.state.items() if not key.startswith(("referee.", "fight.top"))}


def test_answers_come_in_any_order_and_the_last_lists_the_results():
    fight = start_guild()
    post = play_moves(fight, "gm call Guild 3d6+agility vs 11 -- Dodge")
    assert "Still to roll Dodge (3d6+agility vs 11): Ann, Bo and Cy." in post
    assert "Cy rolls Dodge: (4+4+1) +1 Agility = 10, and fails." in play_moves(fight, "cy roll 4 4 1")
    assert get_pending(Fight(fight.record)) == ["Ann", "Bo"]
    post = play_moves(fight, "Bo rolls [=17]", "roll [3 3 3]")
    assert "Results of Dodge (3d6+agility vs 11). Passed: Bo 17, Ann 11. Failed: Cy 10." in post
    assert "call" not in fight.status()


@pytest.mark.parametrize("order", ["listed", "rolled", "sides"])
@pytest.mark.parametrize("system", PAIRS)
def test_a_call_takes_no_turn_and_no_attack_dice_in_any_system(system, order):
    fight = start_pair(system, order=order)
    before = get_battle_state(fight)
    play_moves(fight, f"gm call all d20+{SHEET_NUMBERS[system]} vs 10", "Ann roll")
    assert "Passed: " in play_moves(fight, "gm resolve")
    assert get_battle_state(fight) == before | {"drawn.0.call": 1, "drawn.1.call": 1}
    play_moves(
        fight, "gm undo", "gm resolve", "gm roll hidden d6", "gm damage all 1d4 half", "gm heal all 1d4", "gm end"
    )
    assert verify_entries(fight.record.iter_entries(), "fight").unchecked == 0


def test_a_call_leaves_an_awaited_defense_open():
    fight = start_pair("adventurer")
    play_moves(fight, *PAIRS["adventurer"].moves)
    prompt = fight.status()["prompt"]
    play_moves(fight, "gm call Ann d20", "Ann roll 5")
    assert prompt
    assert (fight.status()["prompt"], fight.status()["waiting_for"]) == (prompt, ["Ann"])


def test_a_call_works_once_the_fight_is_over():
    fight = start_guild()
    post = play_moves(fight, "gm damage Horde 99", "gm call all d100 -- Loot", "Ann roll 7", "Bo roll 90", "Cy roll 8")
    assert "Results of Loot (d100): Bo 90, Cy 8, Ann 7." in post


def test_under_passes_at_or_below_the_target_and_a_bonus_helps():
    fight = start_guild()
    post = play_moves(fight, "gm call Guild d20 under 10+agility", "Ann roll 12", "Bo roll 11", "Cy roll +3 12")
    assert "Passed: Cy 9, Ann 12. Failed: Bo 11." in post


@pytest.mark.parametrize("name", ["Sleight of Hand", "sleight_of_hand", "AGILITY", "agi"])
def test_a_number_may_be_named_by_label_key_or_alias(name):
    fight = start_guild(tables={"labels": {"agility": "Sleight of Hand"}})
    assert "5 +2 Sleight of Hand = 7" in play_moves(fight, f"gm call Ann d20 + {name} vs 3", "Ann roll 5")


def test_a_second_call_resolves_the_first():
    fight = start_guild()
    post = play_moves(fight, "gm call Guild d20 vs 1", "Ann roll 5", "gm call Horde d6")
    assert "Failed: nobody." in post
    assert get_pending(fight) == ["Orc 1", "Orc 2"]
    play_moves(fight, "gm undo")
    assert get_pending(fight) == ["Bo", "Cy"]


def test_removing_the_last_pending_fighter_closes_the_call():
    assert "Results" in play_moves(start_guild(), "gm call Ann, Bo d6", "Ann roll", "gm remove Bo")


def test_amend_keeps_the_dice_and_never_converts_them_to_an_attack():
    fight = start_guild()
    fight.play("gm call Guild 3d6 vs 10")
    faces = fight.play("Ann roll").entry.dice[0].faces
    assert fight.play("gm amend Bo roll").entry.dice[0].faces == faces
    assert get_pending(fight) == ["Ann", "Cy"]
    with pytest.raises(Illegal, match="was an answer to a call"):
        fight.play("gm amend Ann attack Orc 1")


def test_concurrent_answers_do_not_conflict_and_need_permission():
    fight = start_guild()
    seen = fight.play("gm call Guild d20 vs 12").entry.number
    for move in ("Bo roll", "Ann roll 20", "Ann roll +2", "gm resolve"):
        with pytest.raises(Forbidden):
            fight.play(move, ANN)
    fight.play("roll", ANN, seen=seen)
    fight.play("Bo roll", BO, seen=seen)
    fight.play("Ann attack Orc 1", ANN, seen=seen)
    assert get_pending(fight) == ["Cy"]
    fight.play("gm call Guild d20 vs 12")
    with pytest.raises(Stale):
        fight.play("Ann roll", ANN, seen=seen)


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ("gm call", "the form is gm call"),
        ("gm call Guild", "the form is gm call"),
        ("gm call Nobody d20 vs 3", 'no fighter "Nobody"'),
        ("gm call Guild 12", "no dice"),
        ("gm call Guild d20 vs", "needs a number"),
        ("gm call Guild d20 vs d6", "not dice"),
        ("gm call Guild d20 over 12", 'did not expect "over 12"'),
        ("gm call Guild d20+agilty vs 3", 'Did you mean "Agility"'),
        ("gm call Guild d20/agility", "Bo cannot roll"),
        ("gm call Guild 6/(d6-1)", "divisor"),
        ("gm call Guild (d4)d6", "select other dice"),
        ("gm call Guild 1000d1000", "too many outcomes"),
        ("gm resolve now", "no arguments"),
        ("Ann roll 5", "already rolled"),
        ("Orc 1 roll", "not called"),
        ("Bo roll 21", "a d20 has no 21"),
        ("Bo roll 4 5", "too many dice"),
        ("roll", "Bo or Cy"),
        ("gm damage failed 3", "still open"),
        ("gm damage Guild 2d6 half", "still open"),
        ("gm damage Guild 1d6+might", "cannot name"),
        ("gm damage Guild 2d", "cannot read|no dice"),
        ("gm damage Orc 2 -3", "use gm heal"),
        ("gm roll d20 hiden", 'did not expect "hiden"'),
        ("gm roll hidden", "the form is"),
    ],
)
def test_bad_input_is_rejected_and_changes_nothing(move, message):
    fight = start_guild()
    play_moves(fight, "gm call Guild d20 vs 12", "Ann roll")
    head = fight.head
    with pytest.raises(StatplayError, match=message):
        fight.play(move)
    assert (fight.refresh(), fight.fight_state.dump()) == (head, head.state)


@pytest.mark.parametrize("move", ["Ann roll", "Bo roll 4", "gm resolve", "gm heal passed 1", "gm damage Ann 2 half"])
def test_moves_that_require_a_call_are_rejected_without_one(move):
    with pytest.raises(Illegal, match="call"):
        start_guild().play(move)


def test_roll_still_abbreviates_a_target_while_no_call_is_open():
    fight = start_guild(build_npc("Rollo", side="Horde"))
    assert fight.play("Ann roll").entry.canonical_text == "Ann attack Rollo"


@pytest.mark.parametrize(
    ("move", "expected_hp"),
    [
        ("gm damage failed 1d6+1 [4]", [20, 15, 15, 20, 20]),
        ("gm damage passed, Orc 2 3", [17, 20, 20, 20, 17]),
        ("gm damage all 2d6 half [3 4]", [17, 13, 13, 13, 13]),
        ('gm damage "Orc 1", "Bo" 2 + 1', [20, 17, 20, 17, 20]),
        ("gm damage Orc 2 +3 -- ouch", [20, 20, 20, 20, 17]),
        ("gm damage Ann 1d4-9", [20, 20, 20, 20, 20]),
    ],
)
def test_damage_takes_a_selection_an_expression_and_half(move, expected_hp):
    fight = start_after_call()
    canonical_text = fight.play(move).entry.canonical_text
    assert get_hp(fight) == expected_hp
    play_moves(fight, "gm undo", canonical_text)
    assert get_hp(fight) == expected_hp


def test_damage_is_rolled_once_for_all():
    fight = start_guild()
    (roll,) = fight.play("gm damage Guild 2d6").entry.dice
    assert get_hp(fight) == [20 - roll.value] * 3 + [20, 20]


def test_an_exact_name_wins_over_a_keyword_which_wins_over_a_prefix():
    fight = start_guild(build_npc("Allan", hp=20), build_npc("Failed", hp=20))
    play_moves(fight, "gm damage all 1", "gm damage failed 2")
    assert get_hp(fight) == [19] * 6 + [17]


def test_a_hidden_roll_is_disclosed_only_by_the_close():
    fight = start_guild()
    play_moves(fight, "gm roll hidden d10000 [1234] -- Undone", "gm undo")
    post = fight.play("gm roll hidden d10000 [4321] -- Ambush")
    assert "Ambush (d10000): 4321" in post.render(gm=True)
    public_text = redact_volatile([(post.data(), str(post)) for post in fight.posts(1)])
    assert not any(text in public_text for text in ("1234", "4321", "Ambush", "d10000"))
    with pytest.raises(Forbidden, match="hidden roll"):
        export(fight, ANN)
    closing_text = play_moves(fight, "gm end")
    assert "Ambush (d10000): 4321" in closing_text
    assert "Undone" not in closing_text
    assert "Ambush" in export(fight, ANN)


@pytest.mark.parametrize(
    "moves",
    [
        ["gm call all d20+might vs 5", "Boss roll 9", "Ann roll 9"],
        ["gm call all d20 under defense", "Boss roll 2", "Ann roll 2"],
        ["gm call all (might)d6", "Ann roll", "gm resolve"],
    ],
)
def test_players_cannot_distinguish_secret_sheets(moves):
    def collect_views(fight):
        views = [(post.data(), str(post), fight.status(gm=False)) for post in map(fight.play, moves)]
        return redact_volatile(views)

    assert collect_views(start_pair("spix", 0)) == collect_views(start_pair("spix", 1))


def test_pasted_rolls_answer_the_call_and_a_wrong_range_is_held():
    fight = start_guild()
    fight.play("gm call Guild d20 vs 12 -- Perception")
    chat = "Ann rolls 14 (1-20)\nAnn rolls 20 (1-20)\nBo rolls 5 (1-6)\nCy rolls 3 (1-20)"
    assert preview(fight, chat).played == ["Ann roll [14]", "Cy roll [3]"]
    confirm(fight, chat)
    paste_status = fight.status()["desk"]
    assert (paste_status["rolled"], get_pending(fight)) == ({}, ["Bo"])
    assert [item["reason"].partition(":")[0] for item in paste_status["held"]] == ["an extra roll", "the wrong range"]
    assert "Passed: Ann 14. Failed: Bo 5, Cy 3." in play_moves(fight, "gm accept 2")
    play_moves(fight, "gm undo", "gm resolve")
    with pytest.raises(Illegal, match="rolled for a call"):
        fight.play("gm accept 2")


def test_a_paste_may_answer_a_call_and_then_attack():
    fight = start_guild()
    fight.play("gm call Ann, Bo 3d6 vs 10")
    rolls = [f"Ann rolls {face} (1-6)" for face in (1, 2, 3, 6, 5, 4)]
    post = confirm(fight, "\n".join([*rolls[:3], "Bo rolled 3x d6+2 and got 13.", "Ann attacks Orc 1.", *rolls[3:]]))
    assert "Passed: Bo 11. Failed: Ann 6." in render_blocks(build_reply(post), "wow")
    assert post.entry.canonical_text.endswith('Ann attack "Orc 1" [6 5 4]')


def test_resolve_completes_partly_pasted_dice():
    fight = start_guild()
    fight.play("gm call Ann 3d6")
    confirm(fight, "Ann rolls 6 (1-6)")
    assert CallState(fight.fight_state).is_valid()
    pasted, drawn = fight.play("gm resolve").entry.dice
    assert (pasted.faces, pasted.source, drawn.count, drawn.source) == ([6], "reported", 2, "referee")


def test_a_range_is_pasted_as_the_game_shows_it():
    fight = start_guild()
    fight.play("gm call Ann 0-99 vs 50")
    assert "Failed: Ann 0." in str(confirm(fight, "Ann rolls 0 (0-99)"))


def test_completion_offers_answers_and_groups():
    fight = start_after_call()
    assert list_completions(fight.fight_state, "gm damage f") == ["gm damage failed"]
    assert list_completions(fight.fight_state, "gm call G") == ["gm call Guild"]
    assert list_completions(fight.fight_state, "gm effect Bo stu") == ["gm effect Bo stunned"]
    fight.play("gm call Guild d20")
    assert list_completions(fight.fight_state, "ro", BO) == ["Bo roll"]


def test_effects_apply_to_calls_and_to_the_gms_damage():
    fight = start_guild()
    play_moves(fight, "gm effect Ann lucky roll_bonus=2 rolls=1", "gm effect Bo warded shield=3", "gm away Cy")
    assert "10 +2 lucky = 12, and passes" in play_moves(fight, "gm call Guild d20 vs 12", "Ann roll 10")
    assert (fight["Ann"].gm_effects, get_pending(fight)) == ([], ["Bo"])
    play_moves(fight, "Bo roll 1", "gm damage Guild 5 half")
    assert get_hp(fight)[:3] == [18, 18, 20]


def test_a_call_works_in_a_scene_with_one_side():
    fight = start_fight("spix", build_npc("Guard", side="Guild", count=2, hp=20))
    assert "Passed: " in play_moves(fight, "gm call all d20 vs 10", "Guard 2 roll", "gm resolve")
    play_moves(fight, "gm damage all 1d4 [2]")
    assert (get_hp(fight), fight.over) == ([18, 18], False)


def test_an_export_with_an_open_call_can_be_imported():
    fight = start_guild()
    play_moves(fight, "gm call Guild d20+agility vs 12", "Bo roll", "gm roll hidden d6")
    imported = Fight(MemoryRecord(import_entries(export(fight), "fight.json")))
    assert get_pending(imported) == ["Ann", "Cy"]
    assert "Hidden roll" in play_moves(imported, "gm resolve", "gm end")
