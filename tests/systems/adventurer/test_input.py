"""Unnormalized sheets and moves, and invalid sheets."""

import pytest

import statplay
from statplay.errors import Invalid
from tests.helpers.adventurer_sheets import (
    BEAR,
    CAT,
    DAWN,
    GARR,
    IVY,
    OGRE,
    WALL,
    assign_side,
    build_sheet,
    start_adventurer,
    start_dungeon,
)
from tests.helpers.support import build_npc

NORMALIZED = """
system = "adventurer"
rules = { dungeon = true, npc_hp_scale = 100 }
[[fighters]]
name = "Rexx"
class = "hunter"
spec = "beast mastery"
role = "dps"
phy = 3
skl = 2
[[fighters]]
name = "Wisp"
npc = true
game_hp = 2095
trait = "arc"
"""
UNNORMALIZED = """\ufeffSystem = "Adventurer"
Rules = { Dungeon = true, NPC-HP-Scale = 100 }
[[Fighters]]
  Name = " Rexx "
  Class = "HUNTER"
  Subclass = "Beast-Mastery"
  Role = "DPS"
  Physical = 3
  SKL = "2"
[[Fighters]]
  Name = "Wisp"
  NPC = true
  "Game HP" = 2_095
  Trait = "ARC"
"""


def test_a_fight_file_as_people_save_it_plays_like_a_clean_one(tmp_path):
    path = tmp_path / "fight.toml"
    path.write_text(UNNORMALIZED, encoding="utf-8", newline="\r\n")
    unnormalized, clean = statplay.load(path), statplay.loads(NORMALIZED)
    for move in ("wisp 7", "attack 9"):
        assert unnormalized.play(move).get_lines() == clean.play(move).get_lines()
    assert unnormalized.status() == clean.status()


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        (["garr ogre 7"], "Garr attack Ogre phy [7]"),
        (["  GARR  attacks OGRE with SKL 7"], "Garr attack Ogre skl [7]"),
        (["arc ögre"], "Garr attack Ogre arc"),
        (["ogre 7", "ogre 4"], "Ogre defend phy [4]"),
        (["ogre 7", "4"], "Ogre defend phy [4]"),
        (["ogre 7", "def ARC"], "Ogre defend arc"),
        (["hide ogre 6 2"], "Garr hide Ogre [6 2]"),
        (["cat check Perception 12 7"], "Cat check perception 12 [7]"),
        (["pass", "pass", "ogre 1", "cat 8"], "Cat reroll [8]"),
        (["pass", "pass", "ogre 1", "Keep"], "Cat keep"),
    ],
)
def test_a_move_as_people_type_it_is_read_in_full(moves, expected):
    fight = start_adventurer(GARR, OGRE, CAT)
    assert [fight.play(move) for move in moves][-1].entry.canonical_text == expected


def test_a_bare_die_from_the_tank_is_an_interception():
    fight = start_dungeon(IVY, WALL)
    posts = [fight.play(move) for move in ("pass", "pass", "bear ivy 15", "wall 4")]
    assert [post.entry.canonical_text for post in posts[2:]] == ["Bear attack Ivy [15]", "Wall intercept phy [4]"]


@pytest.mark.parametrize(
    ("sheet", "problem"),
    [
        ({"name": "Ann"}, "needs a class, or npc = true"),
        ({"name": "Ann", "class": "mage"}, "needs a spec. Choose from fire, frost or arcane"),
        ({"name": "Ann", "spec": "fire"}, 'the spec "fire" needs its class'),
        (build_sheet("Ann", "maeg", "fire"), 'Did you mean "mage"'),
        (build_sheet("Ann", "mage", "frots"), 'no spec "frots". Did you mean "frost"'),
        (build_sheet("Ann", "mage", "fire", arc=-1), "arc must be at least 0"),
        (build_sheet("Ann", "mage", "fire", arc=4, points=3), "spends 4 points, but has 3"),
        (build_sheet("Ann", "mage", "fire", role="bard"), "role must be"),
        (build_sheet("Ann", "mage", "fire", game_hp=900), "need npc = true"),
        (build_npc("Ann", game_hp=900), "need dungeon = true"),
        (build_npc("Ann", hp=9, phy=11), "phy 11 is above the cap of 10"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_reason(sheet, problem):
    with pytest.raises(Invalid, match=f"Ann: .*{problem}"):
        start_adventurer(sheet, OGRE)


@pytest.mark.parametrize(
    ("sheets", "problem"),
    [
        ([GARR, IVY, BEAR], "players need one side, not Garr and Ivy"),
        ([GARR, OGRE, BEAR], "NPCs need one side"),
        ([*assign_side("Red", GARR, BEAR), OGRE], "Red holds both"),
        ([*assign_side("Red", DAWN, {**IVY, "role": "healer"}), BEAR], "1 healer, but has Dawn and Ivy"),
        ([GARR, build_npc("Rat")], "needs game_hp or hp"),
        ([GARR, {**BEAR, "hidden": True}], "never hidden"),
        ([GARR, {**BEAR, "role": "tank"}], "has no role"),
        ([GARR, build_npc("Rats", hp=500, group=1000)], "above the limit"),
    ],
)
def test_a_bad_dungeon_is_refused_with_its_reason(sheets, problem):
    with pytest.raises(Invalid, match=problem):
        start_adventurer(*sheets, dungeon=True)


@pytest.mark.parametrize(
    ("tables", "problem"),
    [
        ({"classes": {"mage": {"armor": "silk"}}}, 'no armor "silk"'),
        ({"specs": {"bard": {"lute": {"ability": "Song", "kind": "harmony"}}}}, 'no class "bard"'),
        ({"specs": {"druid": {"balance": {"kind": "burn"}}}}, "burn needs a trait"),
        ({"specs": {"druid": {"balance": {"kind": "phalanx"}}}}, "phalanx needs an amount"),
        ({"numbers": {"die": 0}}, "die must be at least 2"),
    ],
)
def test_a_bad_house_rule_is_refused_with_its_reason(tables, problem):
    with pytest.raises(Invalid, match=problem):
        start_adventurer(GARR, OGRE, tables=tables)
