"""An import changes only the fields that its file states, and never reverts earnings silently."""

import json

import pytest
from sqlalchemy import update

from statplay.campaign.roster_service import RosterService
from statplay.errors import Invalid
from statplay.storage import schema
from tests.helpers.rosters import ADVENTURERS, WOLF, import_roster, load_sheet, parametrize_system, play_roster_fight
from tests.helpers.support import run_cli

parametrize_format = pytest.mark.parametrize("file_format", ["csv", "toml"])


def play_won_duels(store, count):
    for number in range(count):
        play_roster_fight(store, f"duel {number}", ["Ivy", WOLF], "gm end Ivy")


def import_row(rosters, file_format, fields, **options):
    if file_format == "csv":
        text = ",".join(fields) + "\n" + ",".join(map(str, fields.values()))
    else:
        text = "[[characters]]\n" + "\n".join(f"{name} = {json.dumps(value)}" for name, value in fields.items())
    return rosters.import_text(text, f"row.{file_format}", **options)


@parametrize_format
def test_earned_points_survive_an_export_and_then_the_first_spreadsheet(store, guild, file_format):
    play_won_duels(store, 2)
    assert guild.import_text(guild.export_text(file_format), f"export.{file_format}").data["changes"] == []
    guild.import_text(ADVENTURERS, "guild.csv")
    assert load_sheet(store, "Ivy")["points"] == 7


def test_earned_fields_are_protected_after_0_1_0_emptied_the_column(any_store):
    rosters = import_roster(any_store)
    play_won_duels(any_store, 2)
    with any_store.database.begin() as connection:
        connection.execute(update(schema.characters), {"earned": {}})
    with pytest.raises(Invalid, match=r"points 7 → 5.*--overwrite"):
        rosters.import_text("name,points\nIvy,5", "old.csv")


@parametrize_format
def test_a_zero_over_an_earned_trait_needs_overwrite(store, guild, file_format):
    play_won_duels(store, 2)
    guild.perform_activity("Ivy", "spend phy")
    with pytest.raises(Invalid, match=r"phy 1 → 0.*--overwrite"):
        import_row(guild, file_format, {"name": "Ivy", "phy": 0})
    assert load_sheet(store, "Ivy")["phy"] == 1
    import_row(guild, file_format, {"name": "Ivy", "phy": 0}, overwrite=True)
    ivy = guild.load_character("Ivy").state.build_sheet()
    assert (ivy.phy, ivy.arc, ivy.points) == (0, 4, 7)


def test_an_overwritten_field_is_no_longer_earned(store, guild):
    play_won_duels(store, 2)
    guild.import_text("name,points\nIvy,6", "row.csv", overwrite=True)
    guild.import_text("name,points\nIvy,5", "row.csv")
    assert load_sheet(store, "Ivy")["points"] == 5


def test_traits_that_were_not_earned_can_be_moved(store, guild):
    play_won_duels(store, 1)
    guild.import_text("name,arc,skl\nIvy,5,0", "row.csv")
    ivy = guild.load_character("Ivy").state.build_sheet()
    assert (ivy.arc, ivy.skl, ivy.points) == (5, 0, 6)


@parametrize_format
def test_an_empty_cell_clears_text_and_leaves_numbers_and_flags(store, guild, file_format):
    import_row(guild, file_format, {"name": "Ivy", "player": "Pat", "hidden": "true"})
    guild.correct_character("Ivy", {"notes": "Owes 5 gold"})
    empty = dict.fromkeys(["player", "notes", "arc", "points", "hidden"], "")
    import_row(guild, file_format, {"name": "Ivy", **empty})
    expected = {"name": "Ivy", "class": "mage", "spec": "fire", "arc": 4, "skl": 1, "hidden": True}
    assert load_sheet(store, "Ivy") == expected


@parametrize_system
@parametrize_format
@pytest.mark.parametrize("overwrite", [False, True])
def test_a_missing_column_changes_nothing(store, system, file_format, overwrite):
    rosters = RosterService(store)
    rosters.import_file(system.find_bundled_fights()[system.demo])
    for character in rosters.load_characters()[1]:
        import_row(rosters, file_format, {"name": character.name, "player": "Pat"}, overwrite=overwrite)
        assert load_sheet(store, character.name) == character.to_dict() | {"player": "Pat"}


@parametrize_system
@parametrize_format
def test_importing_an_export_changes_nothing(store, system, file_format):
    rosters = RosterService(store)
    rosters.import_file(system.find_bundled_fights()[system.demo])
    assert rosters.import_text(rosters.export_text(file_format), f"export.{file_format}").data["changes"] == []


SPELLCASTER = 'name,level,occult,spells\nAnn,3,1,"{name=""Nova"",element=""fire"",type=""radius""}"'


@pytest.mark.parametrize(
    ("system", "text", "activity", "field"),
    [
        ("3s", "name,level\nAnn,1", "award 1", "level"),
        ("3s", "name,items\nAnn,", "craft rope 0", "items"),
        ("3s", SPELLCASTER, "upgrade Nova", "spells"),
        ("pool", "name,rank\nAnn,1", "award", "rank"),
        ("searchers", "name,level\nAnn,1", "award 2", "level"),
        ("spix", "name,class,spec,scars\nAnn,mage,fire,", "scar a burn", "scars"),
    ],
)
def test_a_stale_row_is_refused_in_every_system(store, system, text, activity, field):
    rosters = import_roster(store, text, system)
    original = load_sheet(store, "Ann")
    rosters.perform_activity("Ann", activity)
    rosters.import_text(rosters.export_text("csv"), "export.csv")
    with pytest.raises(Invalid, match=f"Ann's {field} changed in play.*--overwrite"):
        rosters.import_text(text, "old.csv")
    rosters.import_text(text, "old.csv", overwrite=True)
    assert load_sheet(store, "Ann") == original


def test_a_lower_value_that_the_character_never_had_is_refused(store):
    rosters = import_roster(store, "name\nAnn", "pool")
    rosters.perform_activity("Ann", "award 3")
    with pytest.raises(Invalid, match="rank 4 → 2"):
        rosters.import_text("name,rank\nAnn,2", "row.csv")


def test_a_preset_replaces_only_the_fields_that_it_states(store):
    rosters = import_roster(store, "name,player,level\nAnn,Pat,2", "searchers")
    rosters.import_text('[tables.presets.mailed]\narmor = "chain"', "house.toml")
    rosters.import_text("name,preset,armor\nAnn,mailed,", "row.csv")
    assert load_sheet(store, "Ann") == {"name": "Ann", "level": 2, "armor": "chain", "player": "Pat"}


def test_an_entry_with_a_count_is_merged_into_all_copies(store):
    rosters = RosterService(store)
    import_row(rosters, "toml", {"name": "Imp", "count": 2, "power": 5}, system="pool")
    import_row(rosters, "toml", {"name": "Imp", "count": 2, "rank": 2})
    assert load_sheet(store, "Imp 2") == {"name": "Imp 2", "side": "Imp", "power": 5, "rank": 2}


def test_house_rules_that_the_file_omits_are_preserved(guild):
    guild.import_text("[tables.armor.cloth]\nhp = 30", "house.toml")
    report = guild.import_text('order = "rolled"', "house.toml")
    assert report.data["changes"] == [{"character": None, "field": "order", "before": "default", "after": "rolled"}]
    assert "hp = 30" in guild.export_text("toml")


def test_a_dry_run_reports_the_changes_and_saves_nothing(any_store):
    rosters = RosterService(any_store)
    preview = rosters.import_text(ADVENTURERS, "guild.csv", system="adventurer", dry_run=True)
    assert rosters.list_names() == []
    applied = rosters.import_text(ADVENTURERS, "guild.csv", system="adventurer")
    assert preview.data == applied.data | {"dry_run": True}


def test_the_command_prints_every_change(tmp_path):
    file = tmp_path / "guild.csv"
    file.write_text(ADVENTURERS)
    run_cli("roster", "import", file, "--system", "adventurer")
    file.write_text("name,arc,skl,player\nIvy,5,0,Pat")
    expected = ["Roster adventurer: 1 character updated.", "Ivy: arc 4 → 5, skl 1 → 0, player none → Pat."]
    dry_run = run_cli("roster", "import", file, "--dry-run")
    assert dry_run.stdout.splitlines() == [*expected, "Dry run: nothing was saved."]
    assert run_cli("roster", "import", file).stdout.splitlines() == expected


def test_a_format_for_posting_omits_secret_characters(tmp_path):
    file = tmp_path / "boss.csv"
    file.write_text("name,npc,secret,hp\nBoss,yes,yes,777")
    arguments = ["roster", "import", file, "--system", "adventurer", "--dry-run"]
    assert "777" in run_cli(*arguments).stdout
    assert "777" not in run_cli(*arguments, "--format", "bbcode").stdout
