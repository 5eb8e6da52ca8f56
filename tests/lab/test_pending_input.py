"""Odds and advice with pasted rolls that are queued, and with declared moves."""

import json

import pytest

from statplay.lab.move_odds import compute_move_odds
from statplay.referee.pastes.paste import confirm
from statplay.services import fight_analysis
from statplay.storage.store import Store
from tests.helpers.support import build_npc, run_cli, start_fight


def queue_rolls(fight, name, sides, *faces):
    confirm(fight, "\n".join(f"{name} rolls {face} (1-{sides})" for face in faces))


def start_searchers_duel(**ann_fields):
    ann = {"name": "Ann", "armor": "chain", "weapon": "sword", "hp": 4, **ann_fields}
    return start_fight("searchers", ann, build_npc("Orc", statline="AC 6; HD 1; hp 4; #AT 1; D 1-6"))


def start_spix_duel():
    warrior = {"class": "warrior", "spec": "arms", "hp": 8}
    return start_fight("spix", {"name": "Ann", **warrior}, {"name": "Bo", **warrior})


def compute_next_move_odds(fight):
    battle = fight.fight_state.battle
    playback = fight.fight_state.build_snapshot().build_playback(battle)
    return compute_move_odds(battle, battle.choose_next_move(), playback)


@pytest.mark.parametrize("tactics", ["smart", "best"])
@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_queued_rolls_that_win_give_a_certain_win(method, tactics):
    fight = start_searchers_duel(tactics=tactics)
    queue_rolls(fight, "Ann", 6, 1, 1, 1, 6, 6)
    result = fight.odds(method=method)
    assert (result.win["Ann"], result.method) == (1, "exact")
    assert "the queued rolls of Ann" in str(result.build_blocks())
    best_option = fight.advise(method=method).options[0]
    assert (best_option.move, best_option.win) == ("Ann attack Orc", 1)
    assert best_option.effect.knock_out == 1
    list(fight.play_out(1))
    assert fight.fight_state.winner == "Ann"


def test_a_queued_miss_gives_the_odds_after_that_miss():
    fight = start_searchers_duel()
    queue_rolls(fight, "Ann", 6, 6, 6, 6)
    before = fight.odds()
    fight.play("Ann attack Orc")
    assert before.win == pytest.approx(fight.odds().win)
    assert before.mean_rounds == pytest.approx(fight.odds().mean_rounds)


def test_the_missing_dice_of_a_partial_roll_are_random():
    fight = start_spix_duel()
    expected = 0
    for last_face in range(1, 7):
        fight.play(f"Ann attack Bo [5 4 {last_face}]")
        expected += fight.odds().win["Ann"] / 6
        fight.undo()
    queue_rolls(fight, "Ann", 6, 5, 4)
    assert fight.odds().win["Ann"] == pytest.approx(expected)
    simulated = fight.odds(method="simulate", fights=2000)
    assert simulated.win["Ann"] == pytest.approx(expected, abs=0.03)


def test_a_partial_roll_that_is_not_a_sum_keeps_its_faces():
    fight = start_searchers_duel()
    fight.play("gm set Orc max_hp 30")
    fight.play("gm heal Orc 30")
    queue_rolls(fight, "Ann", 6, 1, 1, 1, 6)
    assert compute_next_move_odds(fight).damage == pytest.approx({6: 5 / 6, 12: 1 / 6})


def test_rolls_for_a_later_turn_wait_for_that_turn():
    fighter = {"armor": "chain", "weapon": "sword", "hp": 4}
    fight = start_fight("searchers", {"name": "Ann", **fighter}, {"name": "Bo", **fighter})
    queue_rolls(fight, "Bo", 6, 1, 1, 1, 6, 6)
    expected = compute_next_move_odds(fight).knock_out
    assert 0 < expected < 1
    assert fight.odds().win["Ann"] == pytest.approx(expected)


def test_unused_rolls_expire_with_their_turn():
    fight = start_searchers_duel()
    queue_rolls(fight, "Ann", 6, 1, 1, 1, 6, 6)
    option = next(option for option in fight.advise().options if option.move == "Ann pass")
    fight.play("Ann pass")
    assert option.win == pytest.approx(fight.odds().win["Ann"])


def test_a_declared_move_replaces_the_tactic():
    fight = start_spix_duel()
    fight.play("gm declare Bo yield")
    assert fight.odds().win["Ann"] == 1
    assert "the declared move of Bo" in str(fight.odds().build_blocks())


def test_advice_replaces_the_actors_declared_move():
    fight = start_spix_duel()
    expected = {option.move: option.win for option in fight.advise().options}
    fight.play("gm declare Ann attack Bo -3")
    assert fight.odds().win["Ann"] < expected["Ann attack Bo"] - 0.05
    assert {option.move: option.win for option in fight.advise().options} == pytest.approx(expected)


def test_pool_uses_queued_dice_although_its_odds_fold_both_pools():
    fight = start_fight(
        "pool", {"name": "Ann", "preset": "bandit", "npc": True}, {"name": "Bo", "preset": "bandit", "npc": True}
    )
    die_sides = fight.setup.tables.numbers.die_sides
    queue_rolls(fight, "Ann", die_sides, 1)
    one_failure = compute_next_move_odds(fight).hit
    fight.undo()
    queue_rolls(fight, "Ann", die_sides, die_sides)
    assert compute_next_move_odds(fight).hit > one_failure


def test_worker_processes_receive_the_pending_input():
    fight = start_spix_duel()
    queue_rolls(fight, "Ann", 6, 1, 1)
    options = {"method": "simulate", "fights": 1500}
    assert fight.odds(workers=2, **options).win == fight.odds(workers=1, **options).win


def test_the_command_line_the_menu_and_the_chart_use_queued_rolls(tmp_path, monkeypatch):
    database = f"sqlite:///{tmp_path / 'fights.db'}"
    monkeypatch.setenv("STATPLAY_DATABASE", database)
    fight = Store(database).start(start_searchers_duel().setup, "duel")
    queue_rolls(fight, "Ann", 6, 1, 1, 1, 6, 6)
    assert json.loads(run_cli("odds", "duel", "-f", "json").stdout)["win"]["Ann"] == 1
    move_report = run_cli("odds", "duel", "--move", "Ann attack Orc", "-f", "json")
    assert json.loads(move_report.stdout)["knock_out"] == 1
    stored = fight_analysis.FightLocator(database, fight.id)
    moves = {"Ann attack Orc": fight.fight_state.battle.choose_next_move()}
    summaries = fight_analysis.summarize_move_odds(fight.fight_state, moves, gm=True)
    assert "100% to knock out" in summaries["Ann attack Orc"]
    before_paste, after_paste = fight_analysis.compute_chart(stored, []).points
    assert before_paste.win["Ann"] < 1
    assert after_paste.win["Ann"] == 1
