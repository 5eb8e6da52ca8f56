import pytest

from statplay.errors import Illegal, Invalid, WrongDice
from statplay.kit.progression import Progression
from statplay.kit.system import System
from tests.helpers.rosters import WOLF, import_roster, load_sheet, play_roster_fight, start_roster_fight


def test_an_adventurer_over_ten_battles_and_three_days(store, guild, clock):
    def play_battle(number, wounds, winner):
        moves = f"gm damage Ivy {wounds}", f"gm end {winner}"
        play_roster_fight(store, f"battle {number}", ["Ivy", WOLF], *moves)
        clock.advance(minutes=10)
        ivy = guild.load_character("Ivy").state
        return ivy.sheet["points"], ivy.hp

    assert play_battle(1, 3, "Ivy") == (6, 17)
    guild.perform_activity("Ivy", "spend arc")
    assert play_battle(2, 4, "Ivy") == (7, 13)
    assert play_battle(3, 13, "Wolf") == (6, 10)
    assert play_battle(4, 2, "draw") == (6, 8)
    clock.advance(hours=23)
    assert guild.load_character("Ivy").state.hp == 8
    clock.advance(hours=1)
    assert guild.load_character("Ivy").state.hp == 9

    assert play_battle(5, 1, "Wolf") == (5, 8)
    assert (load_sheet(store, "Ivy")["arc"], load_sheet(store, "Ivy")["skl"]) == (5, 0)
    guild.perform_activity("Ivy", "lose arc")
    assert (load_sheet(store, "Ivy")["arc"], load_sheet(store, "Ivy")["skl"]) == (4, 1)
    assert "9 vs 3. Healed for 6. Ivy 14/20" in guild.perform_activity("Dawn", "heal Ivy [9 3]").data["lines"][0]
    assert play_battle(6, 0, "Ivy") == (6, 14)
    assert play_battle(7, 5, "Ivy") == (7, 9)
    clock.advance(hours=24)

    assert play_battle(8, 1, "Ivy") == (8, 9)
    assert play_battle(9, 0, "Ivy") == (9, 9)
    assert play_battle(10, 2, "Ivy") == (10, 7)
    clock.advance(hours=24)
    assert guild.get_sheet("Ivy").data["hp"] == 8
    assert guild.get_sheet("Ivy").data["results"] == {"won": 7, "lost": 2, "drew": 1}
    texts = [row["text"] for row in guild.get_history("Ivy").data]
    assert sum(text.startswith("battle") for text in texts) == 10
    assert sum(text.startswith("Rests for 1 day") for text in texts) == 3


def test_points_stay_from_0_to_25(store, guild):
    guild.correct_character("Ivy", {"points": "25"})
    guild.correct_character("Cat", {"points": "0", "phy": "0"})
    play_roster_fight(store, "duel", ["Ivy", "Cat"], "gm end Ivy")
    assert (load_sheet(store, "Ivy")["points"], load_sheet(store, "Cat")["points"]) == (25, 0)


def test_a_character_in_a_fight_cannot_rest_or_be_healed(store, guild, clock):
    guild.correct_character("Ivy", {"start_hp": "5"})
    clock.advance(days=2)
    fight = start_roster_fight(store, "duel", "Ivy", WOLF)
    assert fight["Ivy"].hp == 7
    clock.advance(days=5)
    with pytest.raises(Illegal, match="Ivy is in a fight"):
        guild.perform_activity("Dawn", "heal Ivy [9 1]")
    fight.play("gm end draw")
    # The days count from the close, not from when the result is applied.
    clock.advance(days=3)
    assert guild.load_character("Ivy").state.hp == 10


def test_healing_needs_a_healer_a_wound_and_two_dice(store, guild):
    guild.correct_character("Ivy", {"start_hp": "18"})
    for name, line, error in (
        ("Dawn", "heal Cat", "unhurt"),
        ("Dawn", "heal Ivy [9 1 1]", "too many dice"),
        ("Ivy", "spend arc", "no point to spend"),
        ("Ivy", "lose arc", "no loss"),
    ):
        with pytest.raises((Illegal, WrongDice), match=error):
            guild.perform_activity(name, line)
    assert "No healing. Ivy 18/20" in guild.perform_activity("Dawn", "heal Ivy [4 4]").data["lines"][0]
    assert "Ivy 20/20" in guild.perform_activity("Dawn", "heal Ivy [10 1]").data["lines"][0]


def test_3s_exp_brings_levels_points_and_upgrades(store):
    spells = '"{name=""Nova"", element=""fire"", type=""radius""}, {name=""Zap"", element=""air""}"'
    rosters = import_roster(store, f"name,crafting,melee,spells\nAnn,2,4,{spells}", "3s")
    with pytest.raises(Invalid, match="level 1 allows 0"):
        rosters.perform_activity("Ann", "upgrade nova")
    assert "now level 3, EXP 1/3" in rosters.perform_activity("Ann", "award 4").data["lines"][0]
    with pytest.raises(Invalid, match="only radius and explosion"):
        rosters.perform_activity("Ann", "upgrade zap")
    rosters.perform_activity("Ann", "upgrade nova")
    assert "fails" in rosters.perform_activity("Ann", "craft iron key 3").data["lines"][0]
    rosters.perform_activity("Ann", "train crafting")
    rosters.perform_activity("Ann", "craft iron key 3")
    assert "level 2, EXP 1/2" in rosters.perform_activity("Ann", "award -2").data["lines"][0]
    with pytest.raises(Illegal, match="no point"):
        rosters.perform_activity("Ann", "train melee")
    ann = load_sheet(store, "Ann")
    assert (ann["items"], ann["spells"][0]["upgrades"]) == (["iron key"], 1)


def test_a_searcher_keeps_rolled_hp_rests_and_gains_a_die_a_level(store, clock):
    rosters = import_roster(store, "name,level,hp\nAnn,3,\nBo,1,6", "searchers")
    fight = play_roster_fight(store, "duel", ["Ann", "Bo"], "gm damage Ann 2", "gm damage Bo 6", "gm end")
    rolled = fight["Ann"].max_hp
    assert load_sheet(store, "Ann") == {"name": "Ann", "level": 3, "hp": rolled}
    assert load_sheet(store, "Bo")["start_hp"] == 1
    clock.advance(days=1)
    rosters.perform_activity("Bo", "award 2 [3 8]")
    assert load_sheet(store, "Bo") == {"name": "Bo", "level": 3, "hp": 17}


def test_the_gm_awards_pool_ranks_up_to_the_last(store):
    rosters = import_roster(store, "name,power\nAnn,****", "pool")
    rosters.perform_activity("Ann", "award")
    assert rosters.get_sheet("Ann").data["max_hp"] == 200
    with pytest.raises(Invalid, match="rank"):
        rosters.perform_activity("Ann", "award 4")


def test_a_spix_scar_stays_unless_its_hit_was_undone(store):
    rosters = import_roster(store, "name,class,spec\nVol,mage,frost", "spix")
    orc = {"name": "Orc", "npc": True, "might": 5, "weapon": "war hammer"}
    moves = "Orc attack Vol [=17]", "gm undo", "gm set Vol hp 12", "Orc attack Vol [=17]", "gm end"
    play_roster_fight(store, "ambush", [orc, "Vol"], *moves, order="listed", rules={"scarring": True})
    (scar,) = load_sheet(store, "Vol")["scars"]
    assert scar.endswith("in ambush")
    assert "start_hp" not in load_sheet(store, "Vol")
    rosters.perform_activity("Vol", "fade ambush")
    assert "scars" not in load_sheet(store, "Vol")


def test_a_plug_in_without_a_progression_gets_the_default(tmp_path):
    plug_in = type("Coin", (System,), {"__module__": "json.coin", "folder": tmp_path})()
    assert type(plug_in.progression) is Progression
