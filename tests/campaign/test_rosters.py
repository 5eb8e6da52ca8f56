import csv
import io
import json

import pytest

from statplay.campaign.roster_join import join_as_character
from statplay.campaign.roster_service import RosterService
from statplay.errors import Forbidden, Illegal, Invalid, NotFound, Unreadable
from statplay.parsing.fight_file import load_setup
from statplay.referee.principal import Principal
from statplay.registry import iter_systems
from statplay.rendering.dialects import render_blocks
from statplay.storage.store import Store
from tests.helpers.rosters import ADVENTURERS, WOLF, import_roster, load_sheet, play_roster_fight, start_roster_fight
from tests.helpers.support import run_cli

HUNTERS = """\
name,class,spec,agility,owner
Mira,hunter,marksmanship,2,
Tiger,pet,,1,mira
"""
PLAYER = Principal("Pat")


def import_and_list(tmp_path, monkeypatch, name, content):
    monkeypatch.setenv("STATPLAY_HOME", str(tmp_path / name))
    (tmp_path / "guild.csv").write_bytes(content.encode())
    result = run_cli("roster", "import", tmp_path / "guild.csv", "--system", "adventurer")
    assert result.exit_code == 0, result.stderr
    return json.loads(run_cli("roster", "list", "--format", "json").stdout)


def test_a_roster_as_spreadsheets_save_it_gives_the_clean_result(tmp_path, monkeypatch):
    header, *rows = ADVENTURERS.splitlines()
    upper_case = [name + "," + rest.upper() for name, _, rest in (row.partition(",") for row in rows)]
    lines = ["Our guild, by name", ",,,,,", header.title() + ",", "", *upper_case, ",,,,,"]
    messy = "\ufeff" + "\r\n".join(lines).replace(",", " ; ")
    clean = import_and_list(tmp_path, monkeypatch, "clean", ADVENTURERS)
    assert [character["name"] for character in clean] == ["Cat", "Dawn", "Ivy", "Sly", "Wall"]
    assert clean[2] | {"class": "mage", "spec": "fire", "arc": 4, "skl": 1} == clean[2]
    assert import_and_list(tmp_path, monkeypatch, "messy", messy) == clean


def test_every_bad_row_is_named_and_then_nothing_is_imported(store):
    bad = ADVENTURERS + "Bo,mag,fire,0,5,0\nAl,mage,fire,9,0,0\nivy,mage,fire,0,0,0\n"
    with pytest.raises(Invalid) as raised:
        RosterService(store).import_text(bad, "guild.csv", system="adventurer")
    first, second, third = sorted(raised.value.problems)
    assert first.startswith('guild.csv:7: Bo: class: no class "mag". Did you mean "mage"?')
    assert second.startswith("guild.csv:8: Al: spends 9 points")
    assert third == "guild.csv:9: ivy is in guild.csv:4 already"
    assert RosterService(store).list_names() == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,clas\nBo,mage", 'g.csv:1: no column "clas" in adventurer. Did you mean "class"'),
        ("name,phy,Physical\nBo,1,2", "two columns for phy"),
        ("name,class\nBo,mage,fire", 'g.csv:2: "fire" is in a column that has no heading'),
        ("Bo,mage,fire", "has no header"),
        ("name,class\n", "holds no characters"),
        ('name,notes,class,spec\nBo,"open,mage,fire\nAl,,mage,fire\n', "g.csv:2: .*quote"),
    ],
)
def test_a_malformed_spreadsheet_is_rejected_with_the_cause(store, text, message):
    with pytest.raises((Invalid, Unreadable), match=message):
        RosterService(store).import_text(text, "g.csv", system="adventurer")


@pytest.mark.parametrize("file_format", ["csv", "toml"])
@pytest.mark.parametrize("system", list(iter_systems()), ids=lambda system: system.id)
def test_every_bundled_character_survives_an_export(store, system, file_format):
    rosters, fight = RosterService(store), system.find_bundled_fights()[system.demo]
    rosters.import_file(fight, roster="first")
    if file_format == "csv":
        house_rules = rosters.export_text("toml", "first").partition("[[characters]]")[0]
        rosters.import_text(house_rules + "[rules]", "rules.toml", "second")
    rosters.import_text(rosters.export_text(file_format, "first"), f"export.{file_format}", "second")
    first, second = (rosters.list_characters(name, gm=True).data for name in ("first", "second"))
    assert first == second
    assert len(first) == len(load_setup(fight).sheets)
    for character in first:
        assert render_blocks(rosters.get_sheet(character["name"], "first", gm=True).blocks, "bbcode")


def test_exported_cells_cannot_run_as_formulas_and_come_back_as_they_were(store):
    text = """system = "3s"
    [[characters]]
    name = "=HYPERLINK(1)"
    class = "'+1"
    race = "@elf"
    biography = "Born.\\nThen \\"lived\\"; a lot, really."
    items = ["-rope", "axe, blunt"]
    aliases = ["+skull", "007"]
    spells = [{ name = "Gust", element = "air", push = 1 }]
    bonuses = { melee = 1 }
    """
    rosters = RosterService(store)
    rosters.import_text(text, "one.toml", "one")
    exported = rosters.export_text("csv", "one")
    _, row = csv.reader(io.StringIO(exported))
    assert not [cell for cell in row if cell.startswith(("=", "+", "-", "@"))]
    rosters.import_text(exported, "two.csv", "two", "3s")
    assert rosters.export_text("toml", "two") == rosters.export_text("toml", "one")


def test_a_stale_spreadsheet_cannot_silently_revert_earned_fields(store, guild):
    play_roster_fight(store, "duel", ["Ivy", WOLF], "gm end Wolf")
    with pytest.raises(Invalid, match=r"guild.csv:4: Ivy's skl changed in play, .*skl 0 → 1"):
        guild.import_text(ADVENTURERS, "guild.csv")
    guild.import_text("name,class,spec,arc\nIvy,mage,frost,4", "guild.csv")
    assert (load_sheet(store, "Ivy")["spec"], load_sheet(store, "Ivy")["points"]) == ("frost", 4)
    guild.import_text("name,skl,points\nIvy,1,5", "guild.csv", overwrite=True)
    assert (load_sheet(store, "Ivy")["skl"], load_sheet(store, "Ivy")["points"]) == (1, 5)


def test_earned_fields_survive_repeated_imports_that_omit_them(store, guild):
    play_roster_fight(store, "duel", ["Ivy", WOLF], "gm end Ivy")
    for spec in ("fire", "frost", "fire"):
        guild.import_text(ADVENTURERS.replace("fire", spec), "guild.csv")
        assert load_sheet(store, "Ivy")["points"] == 6
    guild.import_text(guild.export_text("toml").replace("points = 6", "points = 9"), "edited.toml")
    assert load_sheet(store, "Ivy")["points"] == 9


def test_house_rules_go_with_the_characters_into_a_fight(store, guild):
    guild.import_text("[tables.armor.cloth]\nhp = 30", "house.toml")
    assert start_roster_fight(store, "duel", "Ivy", WOLF)["Ivy"].max_hp == 30
    with pytest.raises(Invalid, match="Cat: spends 5 points, but has 4"):
        guild.import_text("[tables.numbers]\nstarting_points = 4", "house.toml")
    assert "hp = 30" in guild.export_text("toml")


def test_a_sheet_is_frozen_when_its_fight_starts(store, guild):
    start_roster_fight(store, "duel", "Ivy", WOLF)
    guild.correct_character("Ivy", {"HP": "99"})
    assert store.open("duel")["Ivy"].max_hp == 20
    assert start_roster_fight(store, "later", "ivy", WOLF)["Ivy"].max_hp == 99


def test_a_correction_is_checked_and_goes_into_the_history(store, guild):
    with pytest.raises(Invalid, match="spends 9 points"):
        guild.correct_character("Ivy", {"arc": "8"})
    with pytest.raises(Invalid, match="already"):
        guild.correct_character("Ivy", {"name": "cat"})
    guild.correct_character("Ivy", {"points": "9", "arc": "8"})
    assert guild.get_history("Ivy").data[-1]["text"] == "Corrected by GM: arc 4 → 8, points none → 9."


def test_a_companion_is_validated_and_added_with_its_owner(store):
    rosters = import_roster(store, HUNTERS, "spix")
    with pytest.raises(Invalid, match="Mira: spends 4 points with its companion"):
        rosters.import_text("name,class,owner,might,agility\nTiger,pet,Mira,2,0", "pet.csv")
    with pytest.raises(Invalid, match='no fighter "Nobody" to belong to'):
        rosters.correct_character("Tiger", {"owner": "Nobody"})
    assert start_roster_fight(store, "hunt", "Mira", WOLF)["Tiger"].side == "Mira"
    assert rosters.remove_character("Mira").data["lines"] == ["Removed Mira and Tiger."]


def test_roster_characters_are_placed_on_a_map(store):
    import_roster(store, "name,melee\nAnn,2\nBo,3", "3s")
    fight = start_roster_fight(store, "duel", {"character": "Ann", "at": "c3"}, "Bo")
    assert fight["Ann"].at == "c3" != fight["Bo"].at


def test_a_file_that_names_no_character_opens_no_database(home):
    assert run_cli("check", "barrens").exit_code == 0
    assert not home.exists()


def test_an_unknown_character_is_named(store, guild):
    with pytest.raises(Invalid, match=r'no character "Ivvy"\. Did you mean "Ivy"'):
        start_roster_fight(store, "duel", "Ivvy", WOLF)


def test_with_two_rosters_one_must_be_named(store, guild):
    guild.import_text(ADVENTURERS, "guild.csv", "Rivals", "adventurer")
    with pytest.raises(NotFound, match="say which roster: adventurer or Rivals"):
        guild.list_characters()
    assert start_roster_fight(store, "duel", "Ivy", WOLF, roster="rivals")["Ivy"].hp == 20


def test_players_change_nothing_and_see_no_secret(store, guild):
    guild.import_text("name,npc,secret,hp\nBoss,yes,TRUE,777", "boss.csv")
    assert "777" not in str(guild.list_characters())
    for action in (
        lambda: guild.get_sheet("Boss"),
        lambda: guild.get_history("Boss"),
        lambda: guild.export_text("csv", principal=PLAYER),
        lambda: guild.correct_character("Ivy", {"points": "25"}, principal=PLAYER),
        lambda: guild.perform_activity("Ivy", "spend arc", principal=PLAYER),
        lambda: guild.remove_character("Ivy", principal=PLAYER),
        lambda: guild.claim_character("Boss", "chat:1"),
    ):
        with pytest.raises(Forbidden):
            action()


def test_a_player_joins_as_a_claimed_character_and_is_rewarded(store, guild):
    fight = store.start(start_roster_fight(store, "cast", "Cat", WOLF).setup, "brawl")
    join_as_character(store, fight, "ivy", side="Cat", account="chat:1", principal=PLAYER)
    with pytest.raises(Illegal, match="in this fight already"):
        join_as_character(store, fight, "Ivy", account="chat:1", principal=PLAYER)
    with pytest.raises(Forbidden, match="not yours"):
        join_as_character(store, store.open("cast"), "Ivy", account="chat:2", principal=PLAYER)
    join_as_character(store, fight, "Sly", side="Cat")
    fight.undo()
    fight.play("gm set Ivy name Holly")
    fight.play("gm end Cat")
    points = [load_sheet(store, name).get("points") for name in ("Ivy", "Sly", "Cat")]
    assert points == [6, None, None]


def test_the_command_line_prints_the_rewards_of_a_closed_fight(tmp_path):
    (tmp_path / "guild.csv").write_text(ADVENTURERS)
    (tmp_path / "duel.toml").write_text('fighters = [{character = "Ivy"}, {character = "Cat"}]')
    run_cli("roster", "import", tmp_path / "guild.csv", "--system", "adventurer")
    assert run_cli("start", tmp_path / "duel.toml").exit_code == 0
    assert "Ivy won against Cat. Points 5 → 6." in run_cli("do", "duel", "gm end Ivy").stdout
    assert "ARC 5" in run_cli("roster", "do", "Ivy", "spend", "arcane").stdout
    assert "[b]" in run_cli("roster", "show", "Ivy", "--format", "bbcode").stdout
    assert run_cli("delete", "duel").exit_code == 0
    assert Store().fights() == []


def test_posting_formats_omit_secret_characters_and_dungeon_odds():
    run_cli("roster", "add", "Boss", "npc=true", "secret=true", "hp=77", "--system", "adventurer")
    assert "77" not in run_cli("roster", "show", "Boss", "-f", "bbcode").stdout
    assert "77" in run_cli("roster", "show", "Boss", "-f", "bbcode", "--gm").stdout
    assert "Add --gm" in run_cli("dungeon", "odds", "-f", "bbcode").stderr
