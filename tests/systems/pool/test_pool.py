from pathlib import Path

import pytest
from hypothesis import given

import statplay
from statplay.engine.legality import list_tactical_moves
from statplay.errors import Invalid, StatplayError
from statplay.referee.fight import Fight
from tests.helpers.move_outcomes import enumerate_outcomes
from tests.helpers.playthroughs import load_expected_lines, play_next_move, run_playthrough
from tests.helpers.random_fights import generate_setups
from tests.helpers.support import build_npc, play_moves, run_cli, start_fight

DIRECTORY = Path(__file__).parent
BOB = {"name": "Bob"}
BOLT = {"name": "bolt", "power": 2}
BARRIER = {"name": "barrier", "kind": "shield", "power": 2}


def build_buff(attribute, power, turns=3):
    return {"name": "boon", "kind": "buff", "attribute": attribute, "power": power, "turns": turns}


def start_with_ann(bob=BOB, *others, tables=None, rules=None, **sheet):
    return start_fight("pool", {"name": "Ann", **sheet}, bob, *others, tables=tables, **(rules or {}))


def test_playthrough_matches_snapshot():
    assert run_playthrough(DIRECTORY) == load_expected_lines(DIRECTORY)


@given(generate_setups("pool"))
def test_the_odds_of_a_move_are_those_of_its_two_pools(drawn):
    setup, rng = drawn
    battle = Fight.start(setup, 1).fight_state.battle
    move = rng.choice(list_tactical_moves(battle, battle.get_deciding_fighter()))
    rolled = enumerate_outcomes(battle, move, recording=True)
    assert enumerate_outcomes(battle, move, recording=False) == pytest.approx(rolled)


@pytest.mark.parametrize("four", [4, "4", "****", " * * * * ", "★★★★☆☆", "⭐\ufe0f" * 4])
def test_a_rating_is_a_number_or_stars(four):
    assert start_with_ann(agility=four)["Ann"].agility == 4


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ({"power": "lots"}, 'power must be a whole number or stars, as 3 or "\\*\\*\\*"'),
        ({"power": "**3"}, "power must be a whole number or stars"),
        ({"power": True}, "power must be a whole number"),
        ({"power": 0}, "power must be from 1 to 6, not 0, unless npc"),
        ({"power": "*" * 21, "npc": True}, "power must be at most 20"),
        ({"ward": -1}, "ward must be at least 0"),
        ({"armor": 11}, "armor must be at most 10"),
        ({"rank": 6}, "rank must be 1, 2, 3, 4 or 5, not 6"),
        ({"wp": 10, "hp": 10}, "hp is stated twice"),
        ({"spells": [{**BOLT, "power": 11}]}, "bolt's power must be at most 10"),
        ({"spells": [BOLT, {"name": "Bolt"}]}, "names more than one of its spells"),
        ({"spells": [{**BOLT, "kind": "buff"}]}, "spells.1: a buff needs an attribute"),
        ({"spells": [{**BOLT, "attribute": "power"}]}, 'only a spell with kind = "buff"'),
        ({"spells": [{**BOLT, "turns": 2}]}, "lasts for turns"),
        ({"spells": [{**BARRIER, "speed": 1}]}, "has no speed"),
        ({"spells": [{**BARRIER, "turns": 0}]}, "turns must be at least 1"),
        ({"weapons": [{"power": 1}]}, "weapons.1.name is missing"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(sheet, message):
    with pytest.raises(Invalid, match=f"Ann: .*{message}"):
        start_with_ann(**sheet)


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ("Ann cast bolt", "bolt is an attack, so it needs a TARGET"),
        ("Ann cast bolt Ann", "Ann is no enemy"),
        ("Ann cast Bob", r"needs its SPELL \(bolt, barrier\)"),
        ("Ann cast blot Bob", 'Did you mean "bolt"'),
        ("Ann cast barrier +1", "takes no modifier"),
        ("Ann cast barrier [4]", "too many dice"),
        ("Ann attack Bob sword", 'no weapon "sword"'),
        ("Ann attack Bob [6 6 6 1 1]", "3d6 for Bob's defense"),
    ],
)
def test_a_bad_move_is_refused_with_its_cause(move, message):
    fight = start_with_ann(spells=[BOLT, BARRIER])
    before = fight.status()
    with pytest.raises(StatplayError, match=message):
        fight.play(move)
    assert fight.status() == before


def test_a_file_and_its_moves_read_as_people_type_them():
    fight = statplay.loads(
        '\ufeffSystem = "Pool"\r\n[Rules]\r\n"Spell Attribute" = "AGILITY"\r\n'
        '[[Fighters]]\r\nName = "Sélène"\r\nAgility = "* *"\r\n'
        'Spells = [{ Name = "Dragon’s Roar", Power = "***" },'
        ' { NAME = "Iron Skin", Kind = "Buff", Attribute = "Toughness", Power = "*" }]\r\n'
        '[[Fighters]]\r\nname = "Bob"\r\nWP = 90\r\nArmour = 2\r\n'
    )
    play_moves(fight, "selene casts  DRAGON'S ROAR at bob 6 6 1 1 1", "pass", "iron skin")
    assert (fight["Bob"].hp, fight["Sélène"].effects) == (60, ["Toughness +1 for 3 turns"])


def test_the_gms_modifier_changes_the_attackers_dice_down_to_none():
    assert "Hit" in play_moves(start_with_ann(), "Ann attack Bob +1 [1 1 1 6 1 1 1]")
    assert "Miss" in play_moves(start_with_ann(), "Ann attack Bob -9 [1 1 1]")


def test_a_weapon_called_unarmed_replaces_bare_hands():
    fight = start_with_ann(weapons=[{"name": "sword"}, {"name": "Unarmed", "power": 4}])
    assert "Hit for 40" in play_moves(fight, "Ann attack Bob unarmed [=1 =0]")


def test_house_rules_change_every_number():
    numbers = {"damage_per_star": 5, "least_damage": 2, "die_sides": 10, "most_attribute": 8}
    tables = {"numbers": numbers, "ranks": {"6": 400}, "unarmed": {"power": 1}}
    fight = start_with_ann({**BOB, "power": 1}, power=8, rank=6, tables=tables)
    play_moves(fight, "Ann attack Bob [10 1 1 1 1 1]", "Bob attack Ann [=1 =0]")
    assert (fight["Bob"].hp, fight["Ann"].hp) == (120, 398)


def test_a_die_that_cannot_succeed_is_refused():
    with pytest.raises(Invalid, match="a d3 never shows"):
        start_with_ann(tables={"numbers": {"die_sides": 3}})


def test_a_spell_that_has_faded_leaves_no_trace_in_the_state():
    fight = start_with_ann(spells=[{**BARRIER, "turns": 1}])
    before = fight.fight_state.battle.pack_state()
    play_moves(fight, "Ann cast barrier", "Bob pass")
    assert fight.fight_state.battle.pack_state() == before


def test_the_gm_can_set_shorten_and_clear_a_spell():
    fight = start_with_ann(spells=[BARRIER])
    play_moves(fight, "gm set Bob shield 1")
    assert fight["Bob"].effects == ["shield 1 for 3 turns"]
    play_moves(fight, "gm set Bob shield_turns 1")
    assert fight["Bob"].effects == ["shield 1 for 1 turn"]
    play_moves(fight, "gm set Bob shield 0")
    assert fight["Bob"].effects == []


def test_players_see_none_of_a_secret_npcs_ratings():
    spells = [{**BARRIER, "power": 17, "turns": 19}]
    fight = start_with_ann(build_npc("Bob", secret=True, power=13, toughness=14, armor=16, spells=spells))
    moves = ("Ann attack Bob [=1 =0]", "Bob cast barrier", "Ann pass", "Bob attack Ann [=1 =0]")
    visible_text = str([[fight.play(move).get_lines() for move in moves], fight.build_summary(gm=False)])
    assert "Hit for 100" in visible_text
    assert [number for number in ("13", "14", "16", "17", "19") if number in visible_text] == []


def test_check_shows_dice_and_power_per_move():
    output = run_cli("check", "fire-and-steel").stdout
    assert "flame burst: 6 dice, power 7; kindle: Power +3 for 4 turns" in output


def test_smart_casts_against_armor_and_attacks_against_willpower():
    sheet = {"weapons": [{"name": "sword", "power": 2}], "spells": [BOLT]}
    assert play_next_move(start_with_ann({**BOB, "armor": 5}, **sheet)) == "Ann cast bolt Bob"
    assert play_next_move(start_with_ann({**BOB, "willpower": 6}, **sheet)) == "Ann attack Bob sword"


def test_smart_finishes_with_its_surest_weapon():
    weapons = [{"name": "maul", "power": 8}, {"name": "knife", "speed": 3}]
    assert play_next_move(start_with_ann(weapons=weapons)) == "Ann attack Bob maul"
    assert play_next_move(start_with_ann({**BOB, "start_hp": 11}, weapons=weapons)) == "Ann attack Bob knife"


def test_smart_shields_itself_only_where_that_pays():
    assert play_next_move(start_with_ann({**BOB, "power": 5}, spells=[BOLT, BARRIER])) == "Ann cast barrier"
    assert play_next_move(start_with_ann(build_npc("Bob", power=20), spells=[BOLT, BARRIER])) == "Ann cast bolt Bob"


def test_smart_buffs_to_exceed_a_ward_and_then_attacks():
    fight = start_with_ann({**BOB, "ward": 1}, spells=[build_buff("power", 3)])
    assert play_next_move(fight) == "Ann cast boon"
    play_moves(fight, "Bob pass")
    assert play_next_move(fight) == "Ann attack Bob unarmed"


def test_smart_buffs_the_ally_with_the_highest_gain():
    cal = {"name": "Cal", "side": "Red", "agility": 1, "weapons": [{"name": "maul", "power": 7}]}
    fight = start_with_ann({**BOB, "rank": 5}, cal, side="Red", spells=[build_buff("agility", 4)])
    assert play_next_move(fight) == "Ann cast boon Cal"


def test_smart_skips_a_weaker_enemy_that_it_cannot_hurt():
    fight = start_with_ann({**BOB, "start_hp": 20, "ward": 2}, {"name": "Cal"})
    assert play_next_move(fight) == "Ann attack Cal unarmed"
