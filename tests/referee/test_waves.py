"""Waves, scenes and secret notes, from the fight file to the export."""

import json
import tomllib

import pytest
import tomlkit

import statplay
from statplay.errors import Illegal, Invalid
from statplay.lab.odds import compute_odds
from statplay.lab.snapshot import BattleSnapshot
from statplay.lab.studies.runner import Lab
from statplay.lab.studies.sweep import sweep
from statplay.lab.studies.tune import tune
from statplay.parsing.fight_file import read_rules, read_setup
from statplay.referee.principal import Principal
from statplay.registry import get_system
from statplay.services.fight_analysis import FightLocator, compute_chart, redact_chart
from statplay.services.forms.files import export_draft, import_draft
from statplay.services.play import finish_move
from statplay.storage.backup import create_backup, restore_backup
from statplay.storage.store import Store
from tests.helpers.fight_pairs import PAIRS
from tests.helpers.rosters import get_results, import_roster, play_roster_fight

PLAYER = Principal("Robin", fighters=frozenset({0}))
MONSTERS = {"spix": "wolf", "pool": "wolf", "searchers": "wolf", "adventurer": "wolf", "3s": "bandit"}

every_system = pytest.mark.parametrize("system_id", MONSTERS)


def build_event(system_id="spix", **overrides):
    rules = {"system": system_id}
    heroes = [{"name": name, "side": "Guild", **PAIRS[system_id].hero} for name in ("Ann", "Bo")]
    pack = {"name": "Imp", "side": "Crypt", "preset": MONSTERS[system_id], "count": 2}
    return {
        **rules,
        "fighters": get_system(system_id).placed(read_rules(rules), heroes),
        "waves": [{"name": "Scouts", "fighters": [pack]}, {"name": "Rearguard", "fighters": [pack]}],
        **overrides,
    }


def start_event(system_id="spix", **overrides):
    return statplay.Fight.start(read_setup(build_event(system_id, **overrides)), seed=1)


@pytest.fixture
def store(sqlite_url):
    store = Store(sqlite_url)
    yield store
    store.close()


@every_system
@pytest.mark.parametrize("order", ["listed", "rolled", "sides"])
def test_waves_enter_in_order_and_undo_reverts_one(system_id, order):
    fight = start_event(system_id, order=order)
    assert list(fight.status()["fighters"]) == ["Ann", "Bo"]
    assert "Wave 1: Scouts" in str(fight.play("gm wave"))
    fight.play("gm damage Crypt 999")
    before = fight.status()
    assert (before["over"], before["waves_left"]) == (False, 1)
    fight.play("gm wave")
    assert list(fight.status()["fighters"])[2:] == ["Imp 1", "Imp 2", "Imp 3", "Imp 4"]
    assert fight.status()["round"] > before["round"] or order == "rolled"
    with pytest.raises(Illegal, match="every wave has entered"):
        fight.play("gm wave")
    fight.undo()
    assert fight.status() | {"entry": 0} == before | {"entry": 0}
    fight.play("gm wave")
    fight.play("gm damage Crypt 999")
    assert fight.status()["winner"] == "Guild"
    assert statplay.verify(statplay.export(fight)).entries == fight.head.number + 1


@every_system
def test_tactics_play_every_wave(system_id):
    fight = start_event(system_id)
    fight.play("gm set Ann max_hp 900")
    fight.play("gm heal Ann 900")
    list(fight.play_out())
    assert (fight.status()["winner"], len(fight.status()["fighters"])) == ("Guild", 6)


@every_system
def test_odds_of_a_file_and_of_its_stored_fight_cover_all_waves(system_id):
    data = build_event(system_id)
    data["waves"][1]["fighters"] = [{**data["waves"][1]["fighters"][0], "count": 12}]
    options = {"method": "simulate", "fights": 300, "workers": 1}
    first_wave = compute_odds(BattleSnapshot(read_setup(data | {"waves": data["waves"][:1]})), **options)
    from_file = compute_odds(BattleSnapshot(read_setup(data)), **options)
    fight = statplay.Fight.start(read_setup(data), seed=1)
    assert from_file.win["Guild"] < first_wave.win["Guild"] - 0.15
    assert fight.odds(**options).win["Guild"] == pytest.approx(from_file.win["Guild"], abs=0.15)
    fight.play("gm wave")
    assert fight.odds(**options).win["Guild"] < first_wave.win["Guild"] - 0.15
    assert len(fight.odds(**options).build_blocks(gm=False)) == 1


def test_tune_and_sweep_keep_fighters_in_their_waves():
    setup, lab = read_setup(build_event()), Lab(fights=100, workers=1)
    tuned = tune(setup, 0.3, "Imp 3", "count", lab=lab)
    assert [len(wave["fighters"]) for wave in tuned.data()["waves"]] == [2, tuned.value]
    assert len(tuned.data()["fighters"]) == 2
    assert sweep(setup, "Imp 4.hp", [5, 50], lab=lab).data()


def test_a_scene_without_waves_starts_but_has_no_odds():
    fight = start_event(waves=[])
    assert not fight.over
    for compute in (fight.odds, lambda: list(fight.play_out()), lambda: tune(fight.setup, 0.5)):
        with pytest.raises(Illegal, match="everyone is on one side, Guild"):
            compute()
    fight.play("gm add Cy warrior")
    assert (fight["Cy"].side, fight.over) == ("Guild", False)


@pytest.mark.parametrize(
    ("wave", "message"),
    [
        ({}, "wave 2: has no fighters"),
        ({"nmae": "x", "fighters": [{"preset": "wolf", "name": "X"}]}, "wave 2: .*nmae"),
        ({"fighters": [{"name": "X", "preset": "wlof"}]}, "wave 2: X: .*wolf"),
        ({"fighters": [{"hp": 0}]}, "wave 2: fighter 1: "),
        ({"fighters": [{"name": "X"}]}, "wave 2: X: needs a class"),
        ({"fighters": [{"name": "Ann", "preset": "wolf"}]}, "wave 2: Ann: .*already names"),
        ({"fighters": [{"name": "X", "preset": "wolf", "count": 499}]}, "limit of 500"),
    ],
)
def test_a_problem_names_its_wave(wave, message):
    data = build_event()
    with pytest.raises(Invalid, match=message):
        read_setup(data | {"waves": [data["waves"][0], wave]})


def test_files_that_cannot_hold_waves_reject_them():
    with pytest.raises(Invalid, match="only a fight file can have"):
        read_rules(build_event())


def test_a_wave_takes_free_cells_and_unused_names():
    data = build_event("3s")
    wave = {"fighters": [{"name": "Imp", "preset": "rat", "at": data["fighters"][0]["at"]}]}
    fight = start_event("3s", waves=[wave])
    fight.play("gm add Imp rat")
    fight.play("gm wave")
    assert list(fight.status()["fighters"]) == ["Ann", "Bo", "Imp", "Imp 2"]
    assert len({fighter.cell for fighter in fight.fight_state.battle.fighters}) == 4


def test_a_wave_rolls_hp_when_it_enters():
    fight = start_event("searchers", waves=[{"fighters": [{"name": "Orc", "npc": True, "hd": 3}]}])
    assert "Orc rolls" in str(fight.play("gm wave"))


@every_system
def test_gm_add_creates_an_npc_on_a_new_side(system_id):
    fight = start_event(system_id, waves=[])
    fight.play("gm add Wraith Crypt hp=30")
    assert (fight["Wraith"].side, fight["Wraith"].npc, fight["Wraith"].hp) == ("Crypt", True, 30)


@pytest.mark.parametrize(
    ("arguments", "name", "side"),
    [
        ("Grom grunt Iron Horde", "Grom", "Iron Horde"),
        ("Bone Lord Crypt hp=30", "Bone Lord", "Crypt"),
        ('"Bone Lord" hp=30', "Bone Lord", "Bone Lord"),
        ('"Bone Lord" Old Crypt hp=30', "Bone Lord", "Old Crypt"),
        ("Bone Lord side=Crypt hp=30", "Bone Lord", "Crypt"),
        ("Wraith 2 hp=30", "Wraith 2", "Wraith 2"),
        ("Wraith Crypt hp=30 might=3", "Wraith", "Crypt"),
        ("Lady Jaina mage", "Lady Jaina", "Guild"),
    ],
)
def test_gm_add_separates_the_name_from_a_new_side(arguments, name, side):
    fight = start_event(waves=[])
    fight.play(f"gm add {arguments}")
    assert fight.status()["fighters"][name]["side"] == side


def build_private_event():
    weapon = get_system("spix").get_default_tables()["weapons"]["axe"]
    tables = {"weapons": {"xyzzy": weapon}, "presets": {"lurker": {"npc": True, "hp": 77, "weapon": "xyzzy"}}}
    data = build_event(tables=tables)
    data["waves"][1]["fighters"] = [{"name": "Zorblax", "side": "Abyss", "preset": "lurker", "hp": 78}]
    return read_setup(data)


def test_only_the_gms_export_and_backups_hold_private_data(store, tmp_path):
    fight = store.start(build_private_event(), "event")
    for move in ("gm wave", "gm secret plugh", "gm amend gm sec plover", "gm end"):
        fight.play(move)
    private_words = ("plugh", "plover", "Zorblax", "Abyss", "Rearguard", "lurker", "xyzzy")
    public_text, gm_text = statplay.export(fight, PLAYER), statplay.export(fight)
    assert [word for word in private_words if word in public_text or word not in gm_text] == []
    assert [json.loads(text)["version"] for text in (public_text, gm_text)] == [1, 2]
    assert statplay.verify(public_text).hash == statplay.verify(gm_text).hash
    assert store.import_record(public_text, "public").fight_state.remaining_waves == []
    assert statplay.export(store.import_record(gm_text, "copy")) == gm_text
    assert "plover" in list(fight.posts())[-2].render(gm=True)
    for word in private_words:
        with pytest.raises(Invalid, match="private data does not match"):
            statplay.verify(gm_text.replace(word, "other"))
    create_backup(store.database, tmp_path / "backup.gz")
    restore_backup(store.database, tmp_path / "backup.gz", replace=True)
    assert statplay.export(store.open("event")) == gm_text


@pytest.mark.parametrize("moves", [["gm wave", "gm wave"], ["gm add Zorblax lurker"]])
def test_a_private_row_is_public_once_its_fighter_enters(store, moves):
    fight = store.start(build_private_event(), "event")
    for move in moves:
        fight.play(move)
    imported = store.import_record(statplay.export(fight, PLAYER), "public")
    assert imported.setup.sheets[-1].weapon == "xyzzy"
    fight.undo()
    assert "xyzzy" not in fight.setup.tables.weapons


def test_the_setup_page_keeps_waves_through_open_and_save():
    text = export_draft(import_draft(tomlkit.dumps(build_event()), "event.toml").fight)
    assert tomllib.loads(text)["waves"] == build_event()["waves"]
    draft = import_draft('system = "spix"\norder = "sides"', "house.toml", import_draft(text, "").fight).fight
    assert [wave.name for wave in draft.build_setup().waves] == ["Scouts", "Rearguard"]


def test_a_roster_fight_keeps_its_waves(store):
    import_roster(store)
    waves = [{"fighters": [{"name": "Wolf", "npc": True, "hp": 5}]}]
    moves = ("gm wave", "gm damage Wolf 5", "gm end")
    fight = play_roster_fight(store, "hunt", [{"character": "Wall", "side": "Guild"}], *moves, waves=waves)
    finish_move(store, fight)
    assert sum(get_results(store, "Wall").values()) == 1
    assert fight.status()["winner"] == "Guild"


def test_the_chart_covers_waves_and_is_the_gms_while_one_remains(store, sqlite_url):
    fight = store.start(build_private_event(), "event")
    fight.play("gm wave")
    fight.play("gm end")
    chart = compute_chart(FightLocator(sqlite_url, fight.id), [])
    assert list(redact_chart(chart, fight, gm=True).points[-1].win) == ["Guild", "Crypt", "Abyss"]
    assert redact_chart(chart, fight, gm=False).points == []


def test_the_chart_of_a_scene_has_no_points(store, sqlite_url):
    fight = store.start(read_setup(build_event(waves=[])), "scene")
    chart = compute_chart(FightLocator(sqlite_url, fight.id), [])
    assert (chart.points, chart.pending) == ([], 0)
