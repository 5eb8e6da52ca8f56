import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from statplay.campaign.apply_results import apply_fight_results, delete_fight
from statplay.campaign.roster_service import RosterService
from statplay.errors import Illegal
from statplay.referee.exports import export
from tests.helpers.rosters import WOLF, import_roster, load_sheet, play_roster_fight, start_roster_fight

# Closes the fight, and exits after the rewards are written but before they are committed.
CRASH_SCRIPT = """
import os, sys
from statplay.campaign import apply_results
from statplay.storage.store import Store
store = Store(sys.argv[1])
store.open("duel").play("gm end Ivy")
apply_results.discard_pending_result = lambda *_: os._exit(9)
apply_results.apply_fight_results(store)
"""


def test_closing_twice_applies_rewards_once(store, guild):
    fight = play_roster_fight(store, "duel", ["Ivy", WOLF], "gm end Ivy")
    assert apply_fight_results(store)
    with pytest.raises(Illegal, match="closed"):
        fight.play("gm end Ivy")
    store.import_record(export(fight), "copy")
    assert apply_fight_results(store) == []
    assert load_sheet(store, "Ivy")["points"] == 6


def test_a_fight_that_is_over_pays_nothing_until_it_is_closed(store, guild):
    play_roster_fight(store, "duel", ["Ivy", WOLF], "gm damage Wolf 5")
    assert "points" not in load_sheet(store, "Ivy")


def test_a_crash_while_closing_neither_doubles_nor_loses_the_reward(any_store, database_url):
    import_roster(any_store)
    start_roster_fight(any_store, "duel", "Ivy", WOLF)
    assert subprocess.run([sys.executable, "-c", CRASH_SCRIPT, database_url], check=False).returncode == 9
    assert load_sheet(any_store, "Ivy")["points"] == 6
    assert len(RosterService(any_store).get_history("Ivy").data) == 2


def test_fights_that_end_at_once_all_count(any_store):
    import_roster(any_store)
    fights = [
        play_roster_fight(any_store, f"f{number}", ["Ivy", WOLF], f"gm damage Ivy {number}") for number in range(1, 5)
    ]
    barrier = Barrier(len(fights))

    def close_fight(fight):
        barrier.wait()
        fight.play("gm end Ivy")
        return apply_fight_results(any_store)

    with ThreadPoolExecutor(len(fights)) as threads:
        announced = [line for lines in threads.map(close_fight, fights) for line in lines]
    assert len(announced) == 4
    ivy = load_sheet(any_store, "Ivy")
    assert (ivy["points"], ivy["start_hp"]) == (5 + 4, 20 - 1 - 2 - 3 - 4)


def test_deleting_a_closed_fight_cannot_lose_its_reward(any_store):
    import_roster(any_store)
    play_roster_fight(any_store, "duel", ["Ivy", WOLF], "gm end Ivy")
    with pytest.raises(Illegal, match="counts towards"):
        any_store.delete("duel")
    delete_fight(any_store, "duel")
    start_roster_fight(any_store, "abandoned", "Ivy", WOLF)
    delete_fight(any_store, "abandoned")
    assert any_store.fights() == []
    assert load_sheet(any_store, "Ivy")["points"] == 6
