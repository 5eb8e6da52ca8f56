"""`gm effect`, `gm clear`, `gm away` and `gm back`: the behaviour that every system shares."""

from random import Random

import pytest

import statplay
from statplay.engine.effect_rules import activate_effect, declare_effect
from statplay.engine.effects import Effect
from statplay.parsing.fight_file import read_rules, read_setup, read_stored_setup
from statplay.referee.fight import Fight
from statplay.registry import get_system
from tests.helpers.fight_pairs import PAIRS, build_fight, redact_volatile
from tests.helpers.support import play_moves, start_fight

every_system = pytest.mark.parametrize("system_id", PAIRS)
ALL_MODIFIERS = "roll_bonus=1 defense_bonus=1 damage_bonus=2 damage_reduction=1 shield=4 hp_per_turn=-1"


def start_heroes(system_id="spix", sides=("Guild", "Horde"), order="listed", tables=None, **fields):
    """Start a fight of Ann, Bo and so on, one for each of `sides`."""
    names = ["Ann", "Bo", "Cy", "Di"]
    sheets = [
        {"name": names[index], "side": side, **PAIRS[system_id].hero, **fields} for index, side in enumerate(sides)
    ]
    placed_sheets = get_system(system_id).placed(read_rules({"system": system_id}), sheets)
    return start_fight(system_id, *placed_sheets, order=order, tables=tables)


def list_effects(fight, name):
    return fight.fight_state.build_narrator(gm=True).list_gm_effects(fight.fight_state.get_fighter(name))


def list_pending_names(fight):
    return fight.status()["waiting_for"]


def get_hp_lost(fight, name):
    return fight[name].max_hp - fight[name].hp


@every_system
@pytest.mark.parametrize("order", ["listed", "sides"])
def test_stun_skips_exactly_its_turns(system_id, order):
    fight = start_heroes(system_id, order=order)
    first_post = play_moves(fight, "gm effect Bo stunned turns=2", "Ann pass")
    assert "Bo's turn is skipped (stunned)." in first_post
    assert list_effects(fight, "Bo") == ["stunned (skips turns; 1 turn)"]
    assert "The effect stunned on Bo ends." in play_moves(fight, "Ann pass")
    play_moves(fight, "Ann pass")
    assert list_pending_names(fight) == ["Bo"]


def test_turn_in_progress_is_neither_counted_nor_skipped():
    fight = start_heroes()
    play_moves(fight, "gm effect Ann stunned turns=1", "Ann pass")
    assert list_effects(fight, "Ann") == ["stunned (skips turns; 1 turn)"]
    play_moves(fight, "Bo pass")
    assert (list_pending_names(fight), list_effects(fight, "Ann")) == (["Bo"], [])


@every_system
def test_hp_per_turn_applies_at_turn_start_and_bypasses_shields(system_id):
    fight = start_heroes(system_id)
    play_moves(fight, "gm effect Bo poisoned hp_per_turn=-2 turns=2", "gm effect Bo shielded")
    losses = []
    for _ in range(3):
        play_moves(fight, "Ann pass")
        losses.append(get_hp_lost(fight, "Bo"))
        play_moves(fight, "Bo pass")
    assert losses == [2, 4, 4]
    assert "Bo regains 1" in play_moves(fight, "gm effect Bo regenerating", "Ann pass")
    assert get_hp_lost(fight, "Bo") == 3


@every_system
def test_poison_can_end_the_fight(system_id):
    fight = start_heroes(system_id)
    play_moves(fight, "gm effect Bo poisoned hp_per_turn=-999", "Ann pass")
    assert (fight.status()["winner"], list_effects(fight, "Bo")) == ("Guild", [])


@every_system
def test_gm_damage_applies_reduction_and_then_shield(system_id):
    fight = start_heroes(system_id)
    play_moves(fight, "gm effect Bo hide damage_reduction=1", "gm effect Bo ward shield=3", "gm damage Bo 3")
    assert (get_hp_lost(fight, "Bo"), list_effects(fight, "Bo")[1]) == (0, "ward (shield 1)")
    post = play_moves(fight, "gm damage Bo 5")
    assert "Bo takes 3 damage (5 -1 hide -1 ward)" in post
    assert "The effect ward on Bo ends." in post
    assert get_hp_lost(fight, "Bo") == 3


def test_same_name_replaces_and_clear_removes_the_state_key():
    fight = start_heroes()
    initial_keys = set(fight.head.state)
    play_moves(fight, 'gm effect all "On Fire" roll_bonus=1', "gm effect Ann on fire defense_bonus = −2, turns=3")
    assert list_effects(fight, "Ann") == ["On Fire (-2 defense; 3 turns)"]
    assert list_effects(fight, "Bo") == ["On Fire (+1 to rolls)"]
    play_moves(fight, "gm clear all on fire")
    assert set(fight.head.state) - {"fight.top"} == initial_keys


@every_system
def test_effects_survive_undo_reload_and_sheet_changes(system_id):
    fight = start_heroes(system_id)
    play_moves(fight, f"gm effect Bo aura {ALL_MODIFIERS} turns=1 rolls=3", "gm away Ann")
    expected_fields = fight.fight_state.battle.get_fields()
    play_moves(fight, "gm back Ann", "gm damage Bo 2", "Bo pass")
    assert list_effects(fight, "Bo") == []
    play_moves(fight, "gm undo", "gm undo", "gm undo", "gm set Bo tactics basic")
    assert fight.fight_state.battle.get_fields() == expected_fields
    reloaded = Fight(fight.record).fight_state
    assert reloaded.battle.get_fields() == expected_fields
    assert reloaded.get_fighter("Bo").get_effect_key() == (1, 1, 2, 1)


def test_house_rules_extend_and_override_the_table():
    fight = start_heroes(tables={"gm_effects": {"hasted": {"roll_bonus": 2, "turns": 3}, "blessed": {"rolls": 2}}})
    play_moves(fight, "gm effect Ann Hasted turns=1", "gm effect Ann blessed", "gm effect Ann marked")
    assert list_effects(fight, "Ann") == ["hasted (+2 to rolls; 1 turn)", "blessed (+1 to rolls; 2 rolls)", "marked"]


def test_stored_tables_without_gm_effects_get_the_built_ins():
    data = start_heroes().setup.to_full_dict()
    del data["tables"]["gm_effects"]
    assert read_stored_setup(data).tables.gm_effects["stunned"].skip_turn


@pytest.mark.parametrize(
    ("move", "expected_message"),
    [
        ("gm effect Ann", "the form is gm effect WHO NAME"),
        ("gm effect Ann turns=2", "the form is gm effect WHO NAME"),
        ("gm effect Ann stunned 2", "2 is a number"),
        ("gm effect Ann aura rol_bonus=1", 'Did you mean "roll_bonus"'),
        ("gm effect Ann aura turns=0", "turns must be at least 1"),
        ("gm effect Ann aura shield=lots", "shield must be a whole number"),
        ("gm effect Ann aura turns=1 turns=2", "turns is stated twice"),
        ("gm effect Ann aura turns=1 extra", "is not KEY=VALUE"),
        ("gm effect Ann aura turns=", "is not KEY=VALUE"),
        (f"gm effect Ann {'x' * 61}", "NAME must be at most 60 characters"),
        ("gm effect Ann, Bo aura roll_bonus=100", "on Bo may total at most 100"),
        ("gm effect Ann, Nobody aura", "Nobody"),
        ("gm clear Bo blesed", 'Did you mean "blessed"'),
        ("gm away", "the form is gm away WHO"),
        ("gm back Ann", "Ann is not away"),
    ],
)
def test_bad_input_changes_nothing(move, expected_message):
    fight = start_heroes()
    play_moves(fight, "gm effect Bo blessed")
    expected_state = fight.fight_state.dump()
    with pytest.raises(statplay.StatplayError, match=expected_message):
        fight.play(move)
    assert fight.fight_state.dump() == expected_state


@every_system
def test_secret_effect_values_do_not_reach_players(system_id):
    def collect_public_output(variant):
        fight = Fight.start(read_setup(build_fight(system_id, variant)))
        keys = [f"{ALL_MODIFIERS} turns=5", "damage_reduction=2 shield=9 hp_per_turn=-2 rolls=7"][variant]
        play_moves(fight, f"gm effect Boss halo {keys}", "Ann pass", "gm damage Boss 3", "gm away Boss")
        posts = [(post.data(), str(post)) for post in fight.posts()]
        return redact_volatile([posts, fight.status(gm=False), fight.build_summary(gm=False)])

    assert "halo" in collect_public_output(0)
    assert collect_public_output(0) == collect_public_output(1)


@every_system
def test_away_skips_the_current_and_later_turns_until_back(system_id):
    fight = start_heroes(system_id)
    assert "Ann's turn is skipped (away)." in play_moves(fight, "gm away Ann")
    play_moves(fight, "Bo pass")
    assert list_pending_names(fight) == ["Bo"]
    play_moves(fight, "gm back Guild", "Bo pass")
    assert list_pending_names(fight) == ["Ann"]


@every_system
@pytest.mark.parametrize("tactics", ["basic", "smart"])
def test_tactics_never_target_an_away_fighter(system_id, tactics):
    fight = start_heroes(system_id, ("Guild", "Guild", "Horde"), tactics=tactics)
    play_moves(fight, "gm set Ann hp 2", "gm away Ann")
    list(fight.play_out(12))
    assert fight["Ann"].hp == 2
    assert get_hp_lost(fight, "Bo") + get_hp_lost(fight, "Cy") > 0


def test_random_targeting_never_draws_an_away_fighter():
    heroes = [{"name": name, "side": "Guild", "preset": "warrior"} for name in ("Ann", "Bo")]
    fight = start_fight("adventurer", *heroes, {"name": "Orc", "npc": True, "hp": 500}, dungeon=True)
    play_moves(fight, "gm away Ann")
    for _ in range(8):
        assert "attacks Bo" in play_moves(fight, "Bo pass", "Orc attack [1]")
        play_moves(fight, "Bo defend [9]")


def test_referee_defends_for_an_away_fighter():
    fight = start_heroes("adventurer", ("Guild", "Horde", "Horde"))
    assert "Bo defends" in play_moves(fight, "gm away Bo", "Ann attack Bo [1]")
    assert list_pending_names(fight) == ["Cy"]
    play_moves(fight, "gm back Bo", "Cy attack Ann [1]")
    assert "Ann defends" in play_moves(fight, "gm away Ann")


@every_system
@pytest.mark.parametrize("order", ["listed", "sides"])
@pytest.mark.parametrize(
    ("command", "reversal"), [("gm away all", "gm back Bo"), ("gm effect all stunned", "gm clear Bo stunned")]
)
def test_fight_pauses_when_no_fighter_can_act(system_id, order, command, reversal):
    fight = start_heroes(system_id, order=order)
    play_moves(fight, command, "gm skip", "gm skip")
    assert list_pending_names(fight) == ["Ann"]
    with pytest.raises(statplay.StatplayError, match="turn is skipped"):
        fight.play("Ann attack Bo")
    assert fight.odds().never_ends == pytest.approx(1)
    play_moves(fight, reversal)
    assert list_pending_names(fight) == ["Bo"]


def test_gm_auto_stops_when_every_enemy_is_away():
    fight = start_heroes(npc=True)
    play_moves(fight, "gm away Ann", "gm auto")
    assert fight.status()["round"] <= 3


@every_system
def test_odds_and_advice_include_effects(system_id):
    fight = start_heroes(system_id)
    play_moves(fight, "gm effect Bo stunned", "gm effect Bo shielded")
    # In `adventurer`, a stunned fighter can still win by counters.
    assert fight.odds().win["Guild"] > 0.8
    assert fight.advise().options[0].win > 0.8
    play_moves(fight, "gm clear Bo stunned", "gm effect Ann stunned")
    assert fight.odds().win["Guild"] < 0.2


@every_system
def test_cached_tactics_equal_uncached_tactics(system_id):
    fight = start_heroes(system_id, ("Guild", "Guild", "Horde", "Horde"))
    commands = {2: "gm effect Cy aura defense_bonus=4 damage_bonus=3 turns=2", 5: "gm effect Ann cursed rolls=2"}
    for move_index in range(16):
        if fight.over:
            break
        if move_index in commands:
            fight.play(commands[move_index])
        battles = fight.fight_state.battle, fight.fight_state.build_snapshot().build_battle()
        cached, uncached = (battle.choose_next_move() for battle in battles)
        assert (cached.verb, cached.target.index, cached.option) == (
            uncached.verb,
            uncached.target.index,
            uncached.option,
        )
        fight.play(f"gm auto {cached.actor.name}")


def test_best_tactics_follow_changes_of_effects():
    fight = start_heroes(tactics="best", hp=6)
    play_moves(fight, "gm effect all ward shield=15", "gm effect Bo aura roll_bonus=1", "gm auto Ann")
    stale_policy = fight.fight_state.best_policy
    # The packed state is unchanged, and only a definition differs.
    play_moves(fight, "gm effect Bo aura roll_bonus=-3", "gm auto Bo")
    assert fight.fight_state.best_policy is not stale_policy


def test_one_line_narrates_an_effect_on_several_fighters():
    fight = start_heroes()
    assert "Ann and Bo gain the effect blessed (+1 to rolls)." in play_moves(fight, "gm effect all blessed")
    assert "The effect blessed on Ann and Bo ends." in play_moves(fight, "gm clear all blessed")


def test_declared_slot_is_part_of_the_packed_state():
    battle = start_heroes().fight_state.build_snapshot().build_battle()
    fighter = battle.fighters[0]
    slot = declare_effect(battle, fighter, Effect("inspired", rolls=1, stats={"might": 2}))
    inactive_key, inactive_fields = battle.pack_state(), battle.get_fields()
    activate_effect(battle, fighter, slot)
    active_key, active_fields = battle.pack_state(), battle.get_fields()
    battle.unpack_state(inactive_key)
    assert (fighter.get_stat_bonus("might"), battle.get_fields()) == (0, inactive_fields)
    battle.set_fields(active_fields)
    assert (fighter.get_stat_bonus("might"), battle.pack_state()) == (2, active_key)


@every_system
@pytest.mark.parametrize("order", ["rolled", "sides"])
def test_random_effects_keep_the_state_consistent(system_id, order):
    rng, fight = Random(1), start_heroes(system_id, ("Guild", "Guild", "Horde", "Horde"), order, tactics="basic")
    keys = [*ALL_MODIFIERS.split(), "skip_turn", "turns=1", "rolls=1"]
    for _ in range(25):
        if fight.over:
            break
        fighter = rng.choice([fighter for fighter in fight.fight_state.battle.fighters if not fighter.out])
        effect_command = f"gm effect {fighter.name} {rng.choice('xyz')} {' '.join(rng.sample(keys, 3))}"
        presence_command = f"gm {'back' if fighter.away else 'away'} {fighter.name}"
        fight.play(rng.choice([effect_command, effect_command, presence_command]))
        if not fight.over:
            fight.play(f"gm auto {fight.fight_state.battle.get_deciding_fighter().name}")
        battle = Fight(fight.record).fight_state.battle
        battle.unpack_state(battle.pack_state())
        assert battle.get_fields() == fight.fight_state.battle.get_fields()
