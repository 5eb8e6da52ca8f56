from pathlib import Path

import pytest
from hypothesis import given

import statplay
from statplay.errors import Invalid, StatplayError
from statplay.lab.move_odds import compute_move_odds
from statplay.parsing.fight_file import read_setup
from statplay.referee.fight import Fight
from tests.helpers.move_outcomes import enumerate_outcomes
from tests.helpers.playthroughs import load_expected_lines, run_playthrough
from tests.helpers.random_fights import generate_setups
from tests.helpers.support import build_npc, play_moves, start_fight

TEST_DIRECTORY = Path(__file__).parent
GUARD = {"name": "Guard", "hp": 40, "armor": "chain"}


def start_hero_fight(foe=GUARD, *others, tables=None, rules=None, **sheet):
    first = {"name": "Hero", "hp": 20, **sheet}
    return start_fight("searchers", first, foe, *others, tables=tables, **(rules or {}))


def play_smart_move(fight):
    return next(fight.play_out()).entry.canonical_text


def test_playthrough_matches_recording():
    assert run_playthrough(TEST_DIRECTORY) == load_expected_lines(TEST_DIRECTORY)


@given(generate_setups("searchers"))
def test_the_odds_of_an_attack_are_those_of_its_two_rolls(generated):
    fight = Fight.start(generated[0], 1)
    next(fight.play_out())
    battle = fight.fight_state.battle
    if not battle.over:
        rolled = enumerate_outcomes(battle, battle.choose_next_move(), recording=True)
        assert enumerate_outcomes(battle, battle.choose_next_move(), recording=False) == pytest.approx(rolled)


@pytest.mark.parametrize(
    ("weapon", "to_hit", "probability"), [("sword", "3d6", 35 / 216), ("mace", "3d6", 0.375), ("mace", "target20", 0.4)]
)
def test_hit_probabilities_against_chain_match_the_source(weapon, to_hit, probability):
    battle = start_hero_fight(weapon=weapon, rules={"to_hit": to_hit}).fight_state.battle
    assert compute_move_odds(battle, battle.choose_next_move()).hit == pytest.approx(probability)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ({"level": 0}, "level must be from 1 to 20, not 0, unless npc"),
        ({"level": 101, "npc": True}, "level must be at most 100"),
        ({"weapon": "sord"}, 'Did you mean "sword"'),
        ({"armor": "cloth"}, 'no armor "cloth"'),
        ({"type": "cleric"}, 'no type "cleric"'),
        ({"attacks": 0}, "attacks must be at least 1"),
        ({"shield": "wooden"}, "shield must be true or false"),
        ({"ac": 2}, "only an NPC may state its ac"),
        ({"statline": 7}, "statline must be text"),
    ],
)
def test_invalid_sheet_is_rejected_with_its_cause(sheet, message):
    with pytest.raises(Invalid, match=f"Hero: .*{message}"):
        start_hero_fight(**sheet)


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ("Hero check", r"needs its KIND \(stealth, save, morale\)"),
        ("Hero check morale [11]", "a d10 has no 11"),
        ("Hero attack Guard [=7]", "1d6 for Hero's damage"),
        ("Hero attack Guard [=4 =6]", "give its faces"),
        ("Guard attack Hero", "it is Hero's turn"),
    ],
)
def test_invalid_move_is_rejected_with_its_cause(move, message):
    fight = start_hero_fight()
    before = fight.status()
    with pytest.raises(StatplayError, match=message):
        fight.play(move)
    assert fight.status() == before


def test_file_and_moves_parse_in_any_case_and_spacing():
    fight = statplay.loads(
        '\ufeffSystem = "Searchers"\r\nOrder = "Listed"\r\n[Rules]\r\nTo-Hit = "Target 20"\r\n'
        '[[Fighters]]\r\nName = "Æthel"\r\nClass = "CUNNING"\r\nWeapon = "Morning-Star"\r\n'
        '[[Fighters]]\r\n"Stat Line" = """\r\nOrc:  ac 6\r\nhd 1 (8HP)\r\ndmg 1–6\r\n"""\r\n'
    )
    play_moves(fight, "AETHEL checks Stealth 3", "aethel  orc 13 5")
    assert fight["Orc"].hp == 3


def test_gm_modifier_affects_the_hit_but_not_the_degree():
    assert "Hit for 5" in play_moves(start_hero_fight(weapon="sword"), "Hero attack Guard +4 [=6 5]")
    assert "Miss" in play_moves(start_hero_fight(weapon="sword"), "Hero attack Guard -4 [=4]")
    assert "= 20 vs 20" in play_moves(start_hero_fight(rules={"to_hit": "target20"}), "Hero attack Guard +1 [12 1]")


@pytest.mark.parametrize(("check", "highest"), [("stealth", 11), ("save", 6), ("morale", 3), ("save -2", 4)])
def test_check_succeeds_up_to_its_threshold(check, highest):
    fight = start_hero_fight(level=3, armor="leather")
    assert "Success" in play_moves(fight, f"Hero check {check} [{highest}]")
    assert "Failure" in play_moves(fight, f"Hero check {check} [{highest + 1}]")


def test_a_skipped_turn_starts_again_with_its_first_attack():
    fight = start_hero_fight(statline="AC 5, HD 1, Atk claw (1d3), bite (1d10)")
    play_moves(fight, "Hero attack Guard [=18]", "gm skip", "Guard pass")
    assert "(claw)" in play_moves(fight, "Hero attack Guard [=18]")


@pytest.mark.parametrize(
    ("sheet", "dice", "bonus", "mean"),
    [
        ({"level": 3}, (3, 8), 0, 14),
        ({"level": 0}, (1, 4), 0, 3),
        ({"statline": "AC 7, HD 2+1, D 1d6"}, (2, 8), 1, 10),
        ({"statline": "AC 7, HD 1-1, D 1d6"}, (1, 8), -1, 4),
    ],
)
def test_the_referee_rolls_hp_and_odds_take_the_mean_rounded_up(sheet, dice, bonus, mean):
    foe = build_npc("Foe", **sheet)
    fight = start_hero_fight(foe)
    (roll,) = next(fight.posts()).entry.dice
    assert (roll.count, roll.sides) == dice
    assert fight["Foe"].hp == fight["Foe"].max_hp == max(roll.value + bonus, 1)
    unrolled = read_setup({"system": "searchers", "fighters": [foe, GUARD]})
    assert unrolled.build_battle().fighters[0].hp == mean


def test_house_rules_change_the_dice_the_armor_and_the_degrees():
    tables = {
        "numbers": {"hit_die": 6, "bludgeon_bonus": 5, "damage_die": 8},
        "armor": {"chain": {"ac": 7}},
        "degrees": {"great": {"under_ac": 1, "dice": 4}},
    }
    fight = start_hero_fight({"name": "Guard", "level": 20, "armor": "chain"}, weapon="mace", tables=tables)
    assert "rolls 20d6 for HP" in str(next(fight.posts()))
    text = play_moves(fight, "Hero attack Guard [=6 8 1 8 2]")
    assert "needing 13 or less" in text
    assert "Great hit for 16" in text


def test_a_house_rules_weapon_needs_a_known_weight():
    with pytest.raises(Invalid, match=r'weapons\.pick: no weight "huge"'):
        start_hero_fight(tables={"weapons": {"pick": {"weight": "huge"}}})


def test_the_gm_can_set_any_fighters_ac():
    fight = start_hero_fight({"name": "Orc", "statline": "AC 6, HD 1, hp 5, D 1d6"})
    play_moves(fight, "gm set Orc ac =-2")
    assert "needing -1 or less" in play_moves(fight, "Hero attack Orc [=3]")


def test_players_see_none_of_a_secret_npcs_numbers():
    line = "AC 8, HD 37, hp 777, #AT 29, D 1d10"
    fight = start_hero_fight(build_npc("Foe", secret=True, statline=line), weapon="sword")
    moves = ("Hero attack Foe [=3 1 1 2]", "Foe check save [1]", "Foe attack Hero [=18 1]")
    posts = [fight.play(move) for move in moves]
    visible_text = str([[post.build_blocks()[1:] for post in posts], fight.build_summary(gm=False)])
    assert "Hit for 2" in visible_text
    secrets = ("needing", "Stunning", "heavy", "37", "777", "28")
    assert [secret for secret in secrets if secret in visible_text] == []


def test_smart_ignores_an_enemy_that_it_cannot_hit():
    statue = build_npc("Statue", hp=1, ac=0, level=20)
    assert play_smart_move(start_hero_fight(statue, GUARD)) == "Hero attack Guard"


def test_smart_targets_the_enemy_with_the_highest_damage():
    slayer = {**GUARD, "name": "Slayer", "hp": 50, "weapon": "maul", "attacks": 3}
    assert play_smart_move(start_hero_fight(GUARD, slayer)) == "Hero attack Slayer"


def test_smart_targets_metal_armor_with_a_mace():
    lizard = build_npc("Lizard", hp=30, ac=6)
    assert play_smart_move(start_hero_fight(lizard, GUARD, weapon="mace")) == "Hero attack Guard"
    assert play_smart_move(start_hero_fight(lizard, GUARD, weapon="sword")) == "Hero attack Lizard"


def test_gm_add_accepts_a_stat_line():
    fight = start_hero_fight()
    fight.play("gm add Orc: AC 6, HD 1, hp 5, #AT 1, D 1d8 mace")
    assert fight["Orc"].hp == 5
