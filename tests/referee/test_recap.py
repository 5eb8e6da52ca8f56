"""The recap's story, its attribution of damage and healing, its secrecy and its formats."""

import json
import re

import pytest

import statplay
from statplay.errors import Illegal
from statplay.parsing.fight_file import read_setup
from statplay.referee.attribution import CauseFinder
from statplay.referee.entry import Entry
from statplay.referee.fight import Fight
from statplay.referee.recap import build_recap
from statplay.referee.record import list_effective_entries
from statplay.registry import get_system, list_system_ids
from statplay.rendering.splitting import measure_length
from statplay.storage.store import Store
from tests.frozen.freeze import FROZEN_DIRECTORY
from tests.helpers.fight_pairs import PAIRS, build_fight
from tests.helpers.support import play_moves, run_cli, start_fight
from tests.helpers.three_s import FIREBALL, GUST, build_ann, build_bob, build_cal, start_grid_fight


def get_totals(fight, *fields, gm=False):
    players = build_recap(fight, gm=gm).players
    return {player.name: tuple(getattr(player, field) for field in fields) for player in players}


def start_adventurer_duel(first_preset="warrior"):
    return start_fight("adventurer", {"name": "Ann", "preset": first_preset}, {"name": "Bob", "preset": "warrior"})


def sum_hp_lost(fight, names):
    events = [event for entry in list_effective_entries(fight.record.iter_entries()) for event in entry.events]
    changes = [event for event in events if event["type"] == "HealthChanged" and event["fighter"] in names]
    return sum(max(change["before"] - change["after"], 0) for change in changes)


def assert_damage_is_conserved(fight):
    """Without friendly fire or GM damage, a side deals exactly the HP that its enemies lose."""
    players = build_recap(fight, gm=True).players
    assert all(player.damage_taken == sum_hp_lost(fight, [player.name]) for player in players)
    side = players[0].side
    enemies = [sheet.name for sheet in fight.setup.sheets if fight.setup.get_side(sheet) != side]
    assert sum(player.damage_dealt for player in players if player.side == side) == sum_hp_lost(fight, enemies)


@pytest.mark.parametrize("system_id", list_system_ids())
def test_all_damage_is_attributed_whether_moves_share_an_entry_or_not(system_id):
    setup = statplay.load(get_system(system_id).demo).setup
    data = setup.to_minimal_dict()
    first_sides = [sheet for sheet in data["fighters"] if sheet.get("side", sheet["name"]) in setup.sides[:2]]
    data["fighters"] = [sheet | {"npc": True, "secret": False} for sheet in first_sides]
    separate, combined = (Fight.start(read_setup(data), 3) for _ in range(2))
    list(separate.play_out())
    combined.play("gm auto")
    assert (combined.head.number, combined.over) == (1, True)
    assert_damage_is_conserved(separate)
    assert build_recap(separate) == build_recap(combined)


@pytest.mark.parametrize("path", sorted(FROZEN_DIRECTORY.glob("0.1.0/*-closed.json")), ids=lambda path: path.stem)
def test_a_fight_of_the_first_release_has_a_recap(path):
    store = Store()
    fight = store.import_record(path.read_text(encoding="utf-8"), "old")
    recap = build_recap(fight, gm=True)
    assert recap.result
    assert all(player.damage_taken == sum_hp_lost(fight, [player.name]) for player in recap.players)
    assert any(player.damage_dealt for player in recap.players)
    store.close()


def test_a_counter_is_credited_to_the_defender():
    fight = start_adventurer_duel()
    assert "Bob counters" in play_moves(fight, "Ann attack Bob phy [1]", "Bob defend phy [9]")
    damage = fight["Ann"].max_hp - fight["Ann"].hp
    assert get_totals(fight, "damage_dealt", "damage_taken") == {"Ann": (0, damage), "Bob": (damage, 0)}


def test_damage_over_time_is_credited_to_whoever_inflicted_it():
    fight = start_adventurer_duel("mage")
    play_moves(fight, "Ann attack Bob arc [10]", "Bob defend phy [5]")
    hp = fight["Bob"].hp
    play_moves(fight, "Bob attack Ann phy [1]")
    assert fight["Bob"].hp < hp
    assert get_totals(fight, "damage_dealt") == {"Ann": (fight["Bob"].max_hp - fight["Bob"].hp,), "Bob": (0,)}


def test_an_area_attack_and_a_push_into_a_pit_are_credited_to_the_caster():
    caster = build_ann("a1", spells=[FIREBALL, GUST])
    enemies = [build_bob("f1", side="B", hp=50), build_cal("f2", side="B", hp=50)]
    fight = start_grid_fight("....... ......O", caster, *enemies, order="listed")
    play_moves(fight, "Ann cast fireball f1")
    damage = 100 - fight["Bob"].hp - fight["Cal"].hp
    assert max(fight["Bob"].hp, fight["Cal"].hp) < 50
    assert get_totals(fight, "damage_dealt")["Ann"] == (damage,)
    fight = start_grid_fight("...O", caster, build_bob("c1", hp=50), order="listed")
    play_moves(fight, "Ann cast gust Bob")
    assert get_totals(fight, "damage_dealt", "knockout_count")["Ann"] == (50, 1)


def test_gm_damage_and_healing_are_credited_to_nobody():
    fight = start_adventurer_duel()
    play_moves(fight, "gm damage Ann 3", "gm heal Ann 1", "gm damage Bob 999")
    totals = get_totals(fight, "damage_dealt", "damage_taken", "healing", "knockout_count", "times_out")
    assert totals == {"Ann": (0, 3, 0, 0, 0), "Bob": (0, fight["Bob"].max_hp, 0, 0, 1)}


def test_healing_counts_only_restored_hp():
    healer, patient = ({"name": name, "preset": "healer", "side": "Guild"} for name in ("Ann", "Bob"))
    fight = start_fight("adventurer", healer, patient, {"name": "Wolf", "preset": "wolf"})
    play_moves(fight, "gm damage Bob 1", "Ann heal Bob")
    assert get_totals(fight, "healing") == {"Ann": (1,), "Bob": (0,)}


def test_totals_follow_a_renamed_fighter():
    fight = start_adventurer_duel()
    play_moves(fight, "gm damage Ann 3", "gm set Ann name Cyd", "gm set Bob name Ann", "gm damage Ann 2")
    assert get_totals(fight, "damage_taken") == {"Cyd": (3,), "Ann": (2,)}


def test_best_roll_and_luck():
    fight = start_adventurer_duel()
    play_moves(fight, "Ann attack Bob phy [2]", "Bob defend skl [1]", "Bob attack Ann phy [2]", "Ann defend skl [10]")
    totals = get_totals(fight, "best_roll", "luck", "roll_count")
    assert totals == {"Ann": ("10 (1d10)", 5, 2), "Bob": ("2 (1d10)", -40, 2)}


def test_the_story_has_emotes_by_round_and_omits_undone_moves():
    fight = start_adventurer_duel()
    play_moves(fight, "Ann pass -- bows", "Bob pass -- trips", "gm undo", "Bob pass -- salutes", "gm note Rain falls.")
    play_moves(fight, "Ann yield")
    assert build_recap(fight).data()["chapters"] == [
        {"first_round": 1, "last_round": 1, "lines": ["Ann bows", "Bob salutes"]},
        {"first_round": 2, "last_round": 2, "lines": ["GM: Rain falls.", "Ann yields."]},
    ]
    assert not re.search(r"#\d|[0-9a-f]{6}", str(build_recap(fight)))


def build_change(name):
    return {"type": "HealthChanged", "fighter": name, "before": 5, "after": 3}


def build_blow(source, target):
    return {"type": "Blow", "victim": target, "by": source}


@pytest.mark.parametrize(
    ("events", "expected_sources"),
    [
        pytest.param([build_blow("A", "B"), build_change("B"), build_blow("C", "B"), build_change("B")], "AC"),
        pytest.param([build_change("B"), build_blow("A", "B"), build_change("B"), build_blow("C", "B")], "AC"),
        pytest.param([{"type": "Nova", "mage": "A"}, build_change("B"), build_change("C")], "AA"),
        pytest.param([{"type": "Stoked", "mage": "C"}, build_change("B"), build_blow("A", "B")], "A"),
        pytest.param([build_blow("A", "B"), {"type": "Bleeds", "fighter": "B"}, build_change("B")], "-"),
        pytest.param([build_blow("A", "B"), {"type": "Pushed", "who": "B", "into_pit": True}, build_change("B")], "A"),
        pytest.param([build_change("A")], "C"),
    ],
    ids=["event first", "event last", "area", "unrelated event", "no source", "pit", "no event"],
)
def test_attribution_of_events_of_any_type(events, expected_sources):
    entry = Entry(number=1, kind="move", timestamp="", author="", round=1, events=events, data={"actors": [2]})
    causes = CauseFinder({"A": 0, "B": 1, "C": 2}).find_causes(entry).values()
    assert "".join("-" if cause.source_index is None else "ABC"[cause.source_index] for cause in causes) == (
        expected_sources
    )


@pytest.mark.parametrize("system_id", PAIRS)
def test_fights_that_differ_only_in_secrets_have_the_same_recap(system_id):
    recaps = []
    for variant in (0, 1):
        fight = Fight.start(read_setup(build_fight(system_id, variant)), 1)
        play_moves(fight, *PAIRS[system_id].moves, "gm damage Boss 5000", "gm end")
        recaps.append(build_recap(fight).data())
    assert recaps[0] == recaps[1]


def test_a_lethal_hit_on_a_secret_npc_counts_as_announced():
    boss = {"name": "Boss", "npc": True, "secret": True, "hp": 3}
    fight = start_fight("adventurer", {"name": "Ann", "preset": "warrior"}, boss)
    assert "Hit for 15" in play_moves(fight, "Ann attack Boss phy [10]", "Boss defend phy [1]")
    assert get_totals(fight, "damage_dealt", "knockout_count") == {"Ann": (15, 1)}
    assert get_totals(fight, "damage_dealt", gm=True) == {"Ann": (3,)}


@pytest.fixture
def long_fight():
    store = Store()
    fight = store.start(start_adventurer_duel().setup, "long")
    for name in ("Ann", "Bob") * 3:
        fight.play(f"{name} pass -- {'sings [b]@everyone 🎲 ' * 150}")
    yield fight
    store.close()


@pytest.mark.parametrize(
    ("options", "max_length"),
    [(["-f", "markdown"], 2_000), (["-f", "bbcode"], 10_000), (["-f", "bbcode", "--max-length", 500], 500)],
)
def test_a_long_recap_is_split(long_fight, options, max_length):
    parts = re.split(r"\n?----- Part \d+ of \d+ -----\n", run_cli("recap", "long", *options).stdout.rstrip())[1:]
    assert max_length * 0.6 < max(map(measure_length, parts)) <= max_length
    assert "".join(parts).count("🎲") == 900
    assert all(part.count("[i]") == part.count("[/i]") for part in parts)


def test_other_formats(long_fight):
    assert json.loads(run_cli("recap", "long", "-f", "json").stdout) == statplay.build_recap(long_fight).data()
    assert run_cli("recap", "long", "-f", "csv").stdout.splitlines()[1] == "Ann,0,0,0,0,0"
    assert all(len(text.encode()) <= 255 for text in run_cli("recap", "long", "-f", "wow").stdout.splitlines())


@pytest.mark.parametrize(("dialect", "max_length", "message"), [("bbcode", 5, "at least 200"), ("json", 500, "json")])
def test_an_invalid_max_length_is_rejected(dialect, max_length, message):
    with pytest.raises(Illegal, match=message):
        build_recap(start_adventurer_duel()).render_parts(dialect, max_length)


def test_gm_effects_adjust_damage_without_changing_its_source():
    fight = start_adventurer_duel()
    play_moves(fight, "gm effect Bob ward shield=2", "gm effect Bob poisoned", "gm effect Bob regenerating")
    assert "Hit for 10" in play_moves(fight, "Ann attack Bob phy [10]", "Bob defend phy [1]")
    assert get_totals(fight, "damage_dealt", "damage_taken", "healing") == {"Ann": (8, 0, 0), "Bob": (0, 9, 0)}


def test_overlapping_attacks_are_credited_to_their_own_attackers():
    attackers = [{"name": name, "preset": "warrior", "side": "Guild"} for name in ("Ann", "Cyd")]
    fight = start_fight("adventurer", *attackers, {"name": "Bob", "preset": "tank"}, order="sides")
    play_moves(fight, "Ann attack Bob phy [3]", "Cyd attack Bob phy [5]")
    play_moves(fight, "Bob defend skl against Cyd [1]", "Bob defend skl [1]")
    totals = get_totals(fight, "damage_dealt", "damage_taken")
    assert totals["Cyd"][0] == totals["Ann"][0] + 2
    assert totals["Bob"] == (0, totals["Ann"][0] + totals["Cyd"][0])


@pytest.mark.parametrize("gm", [False, True])
def test_secret_notes_and_hidden_rolls_are_in_no_recap(gm):
    fight = start_adventurer_duel()
    expected = build_recap(fight, gm=gm)
    play_moves(fight, "gm secret The butler did it.", "gm roll hidden d20 -- The butler")
    assert build_recap(fight, gm=gm) == expected


def test_attribution_in_a_custom_system():
    fight = statplay.loads("""
        fighters = [{ name = "Ann" }, { name = "Bob" }]
        order = "listed"
        [system]
        title = "Venom"
        hp = 20
        effects.venom = { hp_per_turn = -3, turns = 1 }
        actions.bite = { cost = { hp = 2 }, outcomes = [{ damage = 1, effect = "venom" }] }
    """)
    play_moves(fight, "Ann bite Bob")
    assert get_totals(fight, "damage_dealt", "damage_taken") == {"Ann": (4, 2), "Bob": (0, 4)}
    assert "venom" not in str(build_recap(fight))
