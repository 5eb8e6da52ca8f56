"""Contract tests for every installed system, plug-ins included."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import statplay
from statplay.engine.legality import get_rejection_reason, list_legal_moves
from statplay.errors import StatplayError
from statplay.parsing.fight_file import load_setup, read_setup
from statplay.referee.attribution import CauseFinder
from statplay.referee.exports import export, import_entries, verify
from statplay.referee.fight import Fight
from statplay.referee.recap import build_recap
from statplay.referee.record import MemoryRecord
from statplay.registry import get_system, list_system_ids
from statplay.rendering.dialects import DIALECTS
from tests.helpers.random_fights import generate_setups
from tests.helpers.support import run_cli

pytestmark = pytest.mark.parametrize("system", list_system_ids())

STEP_COUNT = 25
GM_MOVES = (
    'gm damage "{name}" {amount}',
    'gm heal "{name}" {amount}',
    'gm set "{name}" hp {amount}',
    'gm set "{name}" max_hp {amount}',
    'gm set "{name}" side {side}',
    'gm remove "{name}"',
    'gm add Late {amount} preset="{preset}" side="{side}"',
    "gm skip",
    "gm auto",
    'gm auto "{name}"',
    "gm undo",
)


def iter_random_moves(fight, rng):
    """Yield up to `STEP_COUNT` random moves, legal in the current state, except `yield`."""
    for _ in range(STEP_COUNT):
        moves = [move for move in fight.legal_moves() if not move.endswith(" yield")]
        if not moves:
            return
        yield rng.choice(moves)


def choose_gm_move(fight, rng):
    return rng.choice(GM_MOVES).format(
        name=rng.choice(fight.setup.sheets).name,
        amount=rng.choice([1, 3, 10, 1000]),
        side=rng.choice(fight.setup.sides),
        preset=rng.choice(list(fight.setup.tables.presets)),
    )


def start_random_fight(data, system):
    setup, rng = data.draw(generate_setups(system))
    return Fight.start(setup, rng.getrandbits(32)), rng


@given(st.data())
def test_a_listed_move_works_and_reads_back_as_itself(system, data):
    fight, rng = start_random_fight(data, system)
    for move in iter_random_moves(fight, rng):
        for other in rng.sample(fight.legal_moves(), 1):
            assert fight.play(other).entry.canonical_text == other
            fight.undo()
        assert fight.play(move).entry.canonical_text == move


@given(st.data())
def test_tactics_make_only_legal_moves_and_change_nothing(system, data):
    fight, rng = start_random_fight(data, system)
    for move in iter_random_moves(fight, rng):
        battle = fight.fight_state.battle
        before = battle.get_fields()
        moves = [battle.choose_next_move()]
        if not (battle.is_initiative_phase or battle.is_lull()):
            fighter = battle.get_deciding_fighter()
            moves += [battle.basic(fighter), battle.smart(fighter)]
        for candidate in moves:
            assert get_rejection_reason(battle, candidate) is None
        assert battle.get_fields() == before
        if rng.random() < 0.4:
            fight.play(move)
        else:
            next(fight.play_out())


@given(st.data())
def test_a_refused_move_changes_nothing(system, data):
    fight, rng = start_random_fight(data, system)
    for move in iter_random_moves(fight, rng):
        before = fight.head.number, fight.fight_state.dump()
        for invalid_move in (f"{move} [{' 1' * 200}]", f"{move} [99999]", f"{move} ?!", "gm heal ? 1"):
            with pytest.raises(StatplayError):
                fight.play(invalid_move)
            assert (fight.head.number, fight.fight_state.dump()) == before
        fight.play(move)


@given(st.data())
def test_every_post_and_status_renders_in_every_dialect(system, data):
    fight, rng = start_random_fight(data, system)
    posts = [fight.play(move) for move in iter_random_moves(fight, rng)] + list(fight.play_out(3))
    for post in posts:
        assert post.get_lines()
        assert json.loads(json.dumps(post.data(gm=True)))["lines"]
        for dialect in set(DIALECTS) - {"csv"}:
            assert str(post.entry.number) in post.render(dialect)
    for render in DIALECTS.values():
        assert render(fight.build_summary())


@given(st.data())
def test_a_fight_reloaded_after_every_move_equals_its_twin(system, data):
    setup, rng = data.draw(generate_setups(system))
    fight, twin = Fight.start(setup, 7), Fight.start(setup, 7)
    for move in iter_random_moves(fight, rng):
        twin = Fight(twin.record)
        assert twin.fight_state.field_errors == {}
        assert twin.play(move).get_lines(gm=True) == fight.play(move).get_lines(gm=True)
        assert twin.status() == fight.status()


@given(st.data())
def test_a_state_survives_packing_and_saving(system, data):
    fight, rng = start_random_fight(data, system)
    other, keys = fight.setup.build_battle(), {}
    for move in iter_random_moves(fight, rng):
        battle = fight.fight_state.battle
        assert keys.setdefault(battle.pack_state(), battle.get_fields()) == battle.get_fields()
        if rng.random() < 0.5:
            other.unpack_state(battle.pack_state())
        else:
            other.restore_state(battle.save_state())
        assert other.get_fields() == battle.get_fields()
        fight.play(move)


@given(st.data())
def test_undo_restores_the_state_and_the_dice(system, data):
    fight, rng = start_random_fight(data, system)
    for move in iter_random_moves(fight, rng):
        before = fight.fight_state.dump()
        first = fight.play(move)
        fight.undo()
        assert fight.fight_state.dump() == before
        assert fight.play(move).entry.dice == first.entry.dice


@given(st.data())
def test_the_gm_can_do_anything_and_the_record_still_verifies(system, data):
    fight, rng = start_random_fight(data, system)
    for _ in range(STEP_COUNT):
        with suppress(StatplayError):
            fight.play(choose_gm_move(fight, rng))
        battle = fight.fight_state.battle
        assert battle.is_decided() == (battle.over or battle.is_lull()) or battle.is_initiative_phase
        assert battle.over or all(list_legal_moves(battle, fighter) for fighter in battle.get_pending_fighters())
        assert battle.over or battle.get_pending_fighters() or battle.is_lull()
        next(fight.play_out(), None)
    imported = Fight(MemoryRecord(import_entries(export(fight), "export")))
    assert imported.status()["fighters"] == fight.status()["fighters"]
    fight.play("gm end")
    assert verify(export(fight)).unchecked == 0


@given(st.data())
def test_a_setup_survives_serialization(system, data):
    setup, _ = data.draw(generate_setups(system))
    assert read_setup(setup.to_minimal_dict()).to_full_dict() == setup.to_full_dict()


def test_a_secret_npcs_hp_is_in_nothing_that_players_see(system):
    definition = get_system(system)
    data = load_setup(definition.find_bundled_fights()[definition.demo]).to_minimal_dict()
    boss = data["fighters"][-1]
    boss |= {"npc": True, "secret": True, "hp": 54321}
    fight = Fight.start(read_setup(data), 1)
    posts = [*fight.posts(), *fight.play_out(5), fight.play(f"gm set {boss['name']} hp 54320")]
    visible = [[post.data()["lines"], post.data().get("events"), str(post)[30:]] for post in posts]
    assert "54321" not in str([visible, fight.status(gm=False), fight.build_summary(gm=False)])
    assert "54320" not in str([visible, fight.status(gm=False), fight.build_summary(gm=False)])
    assert "hp" not in fight.status(gm=False)["fighters"][boss["name"]]
    assert "54320/54321" in str(fight.build_summary(gm=True))


def test_the_demo_plays_to_its_end(system):
    assert "The fight is over." in run_cli("demo", system, "--seed", 1).stdout


def test_the_template_and_every_bundled_fight_are_legal(system):
    assert statplay.loads(run_cli("new", system).stdout).legal_moves()
    for path in get_system(system).find_bundled_fights().values():
        assert "no problems" in run_cli("check", path).stdout


def test_every_preset_is_legal(system):
    definition = get_system(system)
    base_setup = load_setup(definition.find_bundled_fights()[definition.demo])
    for preset in definition.get_default_tables()["presets"]:
        pair = [{"name": name, "preset": preset} for name in ("One", "Two")]
        data = {"system": system, "fighters": definition.placed(base_setup, pair)}
        if "map" in (base_data := base_setup.to_minimal_dict()):
            data["map"] = base_data["map"]
        assert next(Fight.start(read_setup(data)).play_out())


def test_the_manual_names_every_move_switch_and_field(system):
    definition, manual = get_system(system), run_cli("rules", system, "--format", "markdown").stdout
    fields = {**definition.rules.model_fields, **definition.sheet.model_fields}
    for name, field in fields.items():
        assert f"`{field.alias or name}`" in manual
        assert field.description
    assert all(f"`{verb.name}" in manual for verb in definition.verbs)


@given(st.data())
def test_the_recap_finds_the_source_of_every_change_of_hp(system, data):
    fight, _ = start_random_fight(data, system)
    posts = list(fight.play_out(3))
    finder = CauseFinder({fighter.name: fighter.index for fighter in fight.fight_state.battle.fighters})
    for post in posts:
        for index, cause in finder.find_causes(post.entry).items():
            event = post.entry.events[index]
            is_self_inflicted = cause.event.get("attacker") == event["fighter"]
            assert event["type"] == "WentOut" or cause.source_index is not None or is_self_inflicted
    assert build_recap(fight).players
