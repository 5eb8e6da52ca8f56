"""Names with invisible characters can be typed, whether they are new or stored by 0.1.0."""

from pathlib import Path

import pytest

from statplay.campaign.roster_service import RosterService
from statplay.errors import Illegal, Invalid, Unreadable
from statplay.parsing.fight_file import load_setup, read_setup
from statplay.referee.exports import export, verify
from statplay.referee.fight import Fight
from statplay.registry import get_system, list_system_ids
from statplay.storage.backup import restore_backup
from tests.helpers.support import build_npc, play_moves, start_fight

# Written by release 0.1.0. The fights "du<U+00AD>el", "duel" and "ra<U+2060>id" each have
# Mi<U+200B>ra and Ann on the side Red, Ann<U+FEFF> on Red<U+200B>, and a fighter named <U+200B>.
# The roster gu<U+2060>ild has Hu<U+200B>nt, its pet Rex, Bo, B<U+2060>o, and one named <U+200D>.
BACKUP = Path(__file__).with_name("invisible-names-0.1.0.gz")
INVISIBLE = "\u200b\ufeff\u2060\u00ad\u200d\u200c\u200e\u202e\u3164\u2800\ufe0f\U000e0041"
FAMILY_EMOJI = "👨\u200d👩\u200d👧"
PERSIAN_NAME = "علی\u200cرضا"
SCOTTISH_FLAG = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


def get_names(fight):
    return list(fight.status()["fighters"])


@pytest.fixture
def restored_store(store):
    restore_backup(store.database, BACKUP)
    return store


@pytest.mark.parametrize("system", list_system_ids())
def test_a_new_name_loses_its_invisible_characters(system):
    data = load_setup(get_system(system).demo).to_minimal_dict()
    data["fighters"][0] |= {"name": f"Zo{INVISIBLE}ra\u200b", "aliases": ["\ufeffzz"]}
    fight = Fight.start(read_setup(data), 1)
    assert (fight.setup.sheets[0].name, fight.setup.sheets[0].aliases) == ("Zora", ("zz",))
    assert "Zora is removed" in play_moves(fight, "gm remove Zora")


@pytest.mark.parametrize("character", INVISIBLE, ids=ascii)
def test_empty_and_duplicate_names_are_rejected(character, store):
    with pytest.raises(Invalid, match="must hold a letter"):
        start_fight("adventurer", build_npc(character, hp=9), build_npc("Bo", hp=9))
    with pytest.raises(Invalid, match="already names Bo"):
        start_fight("adventurer", build_npc("Bo", hp=9), build_npc(f"B{character}o", hp=9))
    with pytest.raises(Unreadable, match="a fight's name"):
        store.start("raid", character)
    RosterService(store).create_roster(f"gu{character}ild", {"system": "spix"})
    with pytest.raises(Illegal, match="already"):
        RosterService(store).create_roster("guild", {"system": "spix"})


@pytest.mark.parametrize("name", [FAMILY_EMOJI, PERSIAN_NAME, SCOTTISH_FLAG, "❤\ufe0f", "1\ufe0f⃣"])
def test_emoji_and_scripts_keep_their_joiners(name):
    fight = start_fight("adventurer", build_npc(name, hp=9), build_npc("Bo", hp=9))
    assert get_names(fight) == [name, "Bo"]
    assert f"1 damage to {name}" in play_moves(fight, f"gm damage {name} 1")
    without_joiners = name.translate(dict.fromkeys(map(ord, INVISIBLE)))
    assert f"{name} is removed" in play_moves(fight, f"gm remove {without_joiners}")


def test_a_stored_fight_has_typable_names_and_the_same_sides(restored_store):
    assert {row["name"] for row in restored_store.fights()} == {"duel", "duel 2", "raid"}
    fight = restored_store.open("raid")
    assert get_names(fight) == ["Mi\u200bra", "Ann", "Ann 2", "Unnamed"]
    with pytest.raises(Invalid, match="already names"):
        fight.play("gm add Mira npc=true hp=9")
    play_moves(fight, "Mira pass", "gm add Cy Red 2 npc=true hp=9")
    assert [fighter.side for fighter in fight.fight_state.battle.fighters] == [0, 0, 1, 2, 1]
    play_moves(fight, "gm remove Mira", "gm remove Ann 2", "gm remove Unnamed", "gm end")
    remaining = restored_store.open("raid").fight_state.get_present_fighters()
    assert [fighter.name for fighter in remaining] == ["Ann", "Cy"]
    assert verify(export(fight)).unchecked == 0
    restored_store.delete("duel 2")


def test_a_stored_roster_has_typable_names_and_keeps_its_companions(restored_store):
    rosters = RosterService(restored_store)
    assert rosters.list_character_names("guild") == ["Bo", "Bo 2", "Hunt", "Rex", "Unnamed"]
    assert rosters.load_character("Bo 2").to_dict()["class"] == "warrior"
    rosters.correct_character("Hunt", {"notes": "found"})
    for name in ("Hunt", "Bo 2", "Unnamed"):
        rosters.remove_character(name)
    assert rosters.list_character_names("guild") == ["Bo"]
