import json

import pytest

from statplay.cli.loaders import open_store
from statplay.cli.repl import ReplSession
from statplay.lab.roll_macros import build_macros
from statplay.parsing.fight_file import load_setup
from statplay.referee.fight import Fight
from statplay.referee.move_execution import play_move
from statplay.referee.pastes.paste import confirm
from statplay.registry import get_system, list_system_ids
from tests.helpers.support import build_npc, run_cli, start_fight

CHAT = "[21:05:01] Dwyn shoots Ogre 1.\n" + "[21:05:02] Dwyn rolls 4 (1-6)\n" * 3


@pytest.fixture
def get_ogre_hp():
    run_cli("start", "raid")
    return lambda: json.loads(run_cli("show", "raid", "-f", "json").stdout)["fighters"]["Ogre 1"]["hp"]


def test_paste_changes_nothing_without_yes_and_applies_once_with_it(get_ogre_hp):
    assert "--yes" in run_cli("paste", "raid", stdin=CHAT).stderr
    assert get_ogre_hp() == 40
    first = json.loads(run_cli("paste", "raid", "-y", "-f", "json", stdin=CHAT).stdout)
    assert "Ogre 1: -4 by Dwyn, now 36/40." in first["answer"][0]
    again = run_cli("paste", "raid", "--yes", stdin=CHAT)
    assert (again.exit_code, get_ogre_hp()) == (0, 36)
    assert "4 lines pasted before" in again.stderr


@pytest.mark.parametrize(("reply", "status", "hp"), [("y\n", 0, 36), ("n\n", 0, 40), ("", 1, 40)])
def test_play_confirms_a_paste_before_applying_it(get_ogre_hp, reply, status, hp):
    result = run_cli("play", "raid", stdin="aldric pass\n" + CHAT + reply)
    assert 'Dwyn shoot "Ogre 1" (line 1)' in result.stdout
    assert (result.exit_code, get_ogre_hp()) == (status, hp)


def test_play_previews_a_stale_paste_again(get_ogre_hp):
    store = open_store()
    session = ReplSession(store, store.open("raid"), "text", gm=False)
    session.handle_input(CHAT)
    session.handle_input("1")
    run_cli("do", "raid", "aldric pass")
    session.handle_input("y")
    assert "desk" not in session.fight.status()
    session.handle_input("y")
    assert (session.fight.status()["desk"]["rolled"], get_ogre_hp()) == ({"Dwyn": "4 4 4"}, 40)


def test_macros_follow_from_the_rolls():
    def list_macro_names(system):
        return [macro["name"] for macro in json.loads(run_cli("rules", system, "--macros", "-f", "json").stdout)]

    assert "/roll 6\n/roll 6\n/roll 6\n" in run_cli("rules", "spix", "--macros").stdout
    assert (list_macro_names("spix"), list_macro_names("adventurer"), list_macro_names("3s")) == (
        ["3d6"],
        ["1d10", "1d20"],
        [],
    )
    assert list_macro_names("searchers") == ["1d6", "2d6", "3d6", "1d10", "1d20"]


def test_a_pool_too_large_for_one_macro_takes_two():
    giant = build_npc("Giant", agility=20, weapons=[{"name": "club", "power": 1, "speed": 20}])
    roll_macros = build_macros([start_fight("pool", giant, build_npc("Imp")).setup])
    parts = [macro.text for macro in roll_macros if macro.name.startswith("40d6")]
    assert [(len(text) <= 255, text.count("/roll 6")) for text in parts] == [(True, 32), (True, 8)]


@pytest.mark.parametrize("system", list_system_ids())
def test_pasted_dice_give_the_same_fight_as_the_referees(system):
    """Each move of a fight by tactics is declared in its twin, and its dice pasted as chat."""
    setup = load_setup(get_system(system).find_bundled_fights()[get_system(system).demo])
    fight, twin = Fight.start(setup, 5), Fight.start(setup, 5)
    for index in range(40):
        if fight.over:
            break
        battle = fight.fight_state.battle
        post = fight.commit([lambda builder: play_move(builder, builder.battle.choose_next_move())], "")
        rolls = [roll for roll in post.entry.dice if roll.roller_index is not None]
        if any(battle.fighters[roll.roller_index].npc for roll in rolls):
            twin.play(f"{post.entry.canonical_text} {[face for roll in rolls for face in roll.faces]}")
            continue
        twin.play(f"gm declare {post.entry.canonical_text}")
        names = [fighter.name for fighter in battle.fighters]
        chat = [
            f"[21:{index:02}:00] {names[roll.roller_index]} rolls {face} (1-{roll.sides})"
            for roll in rolls
            for face in roll.faces
        ]
        if chat:
            confirm(twin, "\n".join(chat))
        assert twin.fight_state.battle.get_fields() == battle.get_fields()
    assert twin.fight_state.battle.get_fields() == fight.fight_state.battle.get_fields()
