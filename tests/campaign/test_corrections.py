"""A corrected result leaves the bracket and the rosters as the right result would have."""

import pytest
from sqlalchemy import delete

from statplay.campaign.repository import lock_campaign
from statplay.campaign.roster_service import RosterService
from statplay.campaign.tournament_service import TournamentService
from statplay.errors import Forbidden, Illegal, NotFound, Stale
from statplay.referee.principal import Principal
from statplay.storage import schema
from statplay.storage.migrations.restored_data import upgrade_restored_data
from statplay.storage.store import Store
from tests.helpers.database_dump import dump_rows
from tests.helpers.rosters import (
    build_mages,
    get_results,
    import_demo,
    import_roster,
    load_sheet,
    parametrize_system,
    play_moves,
)
from tests.helpers.support import run_cli
from tests.helpers.tournaments import end_match, get_standings, list_open_matches, start_pool_cup

# The first matches of an elimination are Wall v Sly and Dawn v Ivy.
NAMES = ("Wall", "Dawn", "Ivy", "Sly")


def start_cup(store, names=NAMES, **terms):
    tournaments = TournamentService(store)
    fighters = [{"character": name} for name in names]
    tournaments.start_tournament("Cup", {"fighters": fighters, "tournament": terms})
    return tournaments


def correct_result(store, fight_name, winner, **options):
    return TournamentService(store).correct_result("Cup", store.open(fight_name), winner, **options)


def get_state(store):
    """The standings, the open pairings and every roster character."""
    tournaments = TournamentService(store)
    return (
        get_standings(tournaments, chances=False),
        [(match["first"], match["second"]) for match in list_open_matches(tournaments)],
        [
            (character.to_dict(), get_results(store, character.name))
            for character in RosterService(store).load_characters()[1]
        ],
    )


@pytest.fixture
def control_store(tmp_path, clock):
    """For the same tournament, played without the mistake."""
    store = Store(f"sqlite:///{tmp_path / 'control.db'}", clock)
    yield store
    store.close()


@pytest.mark.parametrize("final", ["waiting", "open", "Sly", "Dawn"])
def test_a_correction_equals_the_right_result(any_store, control_store, final):
    for store, winner in ((any_store, "Sly"), (control_store, "Wall")):
        import_roster(store)
        start_cup(store)
        play_moves(store.open("Cup R1 M1"), "gm damage Sly 4", f"gm end {winner}")
        if final != "waiting":
            store.open("Cup R1 M2").play("gm end Dawn")
        TournamentService(store).get_bracket(chances=False)
    if final in NAMES:
        play_moves(any_store.open("Cup R2 M1"), "gm damage Sly 3", f"gm end {final}")

    lines = correct_result(any_store, "Cup R1 M1", "wall").data["lines"]
    assert get_state(any_store) == get_state(control_store)
    assert lines[0] == "Semifinal, Wall v Sly: a win for Wall, instead of a win for Sly."
    assert lines[1].startswith("No other" if final == "waiting" else "Void: Final, Sly v Dawn")
    assert final == "waiting" or any_store.open("Cup R2 M1").fight_state.closed
    (recorded,) = TournamentService(any_store).get_bracket(chances=False).data["corrections"]
    assert lines[0] in recorded["text"]
    assert "corrected by GM" in RosterService(any_store).get_history("Sly").data[-1]["text"]


@parametrize_system
@pytest.mark.parametrize("terms", [{"kind": "round robin"}, {"draws": "seed"}, {"draws": "replay"}], ids=str)
def test_repeated_corrections_in_every_system_and_format(store, control_store, system, terms):
    for current_store in (store, control_store):
        first, second = import_demo(current_store, system)
        if system.id == "searchers":
            for name in (first, second):
                RosterService(current_store).correct_character(name, {"hp": "9"})
        start_cup(current_store, (first, second), **terms)
        current_store.open("Cup R1 M1").play(f"gm damage {first} 1")
    store.open("Cup R1 M1").play(f"gm end {second}")
    control_store.open("Cup R1 M1").play("gm end draw")
    for winner in (first, second, "draw"):
        correct_result(store, "Cup R1 M1", winner)
    assert get_state(store) == get_state(control_store)


def test_a_correction_voids_every_dependent_match_and_no_other(store):
    tournaments = start_pool_cup(store, build_mages(8))
    while matches := list_open_matches(tournaments):
        end_match(tournaments, matches[0], matches[0]["first"])
    lines = correct_result(store, "Cup R1 M2", "Mage 5").data["lines"]
    assert [line for line in lines if line.startswith("Void")] == [
        "Void: Semifinal, Mage 1 v Mage 4, a win for Mage 1.",
        "Void: Final, Mage 1 v Mage 2, a win for Mage 1.",
    ]
    end_match(tournaments, *list_open_matches(tournaments), "Mage 5")
    (final,) = list_open_matches(tournaments)
    assert (final["first"], final["second"]) == ("Mage 5", "Mage 2")


def test_a_correction_that_advances_the_same_entrant_voids_nothing(store):
    tournaments = start_pool_cup(store, build_mages(3), draws="seed")
    end_match(tournaments, *list_open_matches(tournaments), "draw")
    expected = list_open_matches(tournaments)
    correct_result(store, "Cup R1 M2", "Mage 2")
    assert list_open_matches(tournaments) == expected
    assert get_standings(tournaments, chances=False)["Mage 2"]["won"] == 1


def test_a_point_that_reached_the_maximum_is_reverted(store, guild):
    max_points = guild.load_character("Sly").state.base_setup.tables.numbers.max_points
    guild.correct_character("Sly", {"points": str(max_points - 1)})
    start_cup(store, ("Ivy", "Sly"), kind="round robin")
    store.open("Cup R1 M1").play("gm end Sly")
    correct_result(store, "Cup R1 M1", "draw")
    assert load_sheet(store, "Sly")["points"] == max_points - 1


def test_a_correction_preserves_later_changes_and_leaves_sheets_legal(store, guild):
    start_cup(store, ("Ivy", "Sly"))
    store.open("Cup R1 M1").play("gm end Sly")
    guild.perform_activity("Sly", "spend phy")
    guild.perform_activity("Ivy", "lose arc")
    guild.correct_character("Ivy", {"points": "7", "notes": "veteran"})
    correct_result(store, "Cup R1 M1", "Ivy")
    ivy, sly = load_sheet(store, "Ivy"), load_sheet(store, "Sly")
    assert (ivy["points"], ivy["arc"], ivy["skl"], ivy["notes"]) == (9, 4, 1, "veteran")
    assert (sly["points"], sly["phy"] + sly.get("skl", 0)) == (4, 4)


def test_a_point_spent_from_a_voided_match_is_reverted(store, guild):
    tournaments = start_cup(store, ("Wall", "Ivy", "Sly"))
    end_match(tournaments, *list_open_matches(tournaments), "Sly")
    end_match(tournaments, *list_open_matches(tournaments), "Wall")
    guild.perform_activity("Wall", "spend skl")
    correct_result(store, "Cup R1 M2", "Ivy")
    assert (load_sheet(store, "Wall")["phy"], load_sheet(store, "Wall").get("skl", 0)) == (5, 0)


def test_a_match_settled_by_0_1_0_can_be_corrected(any_store):
    import_roster(any_store)
    tournaments = start_cup(any_store)
    while matches := list_open_matches(tournaments):
        end_match(tournaments, matches[0], matches[0]["second"])
    expected = dump_rows(any_store)
    with lock_campaign(any_store) as connection:
        connection.execute(delete(schema.payouts))
        upgrade_restored_data(connection, "0007")
    assert dump_rows(any_store) == expected
    correct_result(any_store, "Cup R1 M1", "Wall")
    assert [load_sheet(any_store, name)["points"] for name in NAMES] == [6, 4, 6, 4]


def test_a_preview_and_a_rejected_correction_change_nothing(any_store):
    import_roster(any_store)
    tournaments, fight = start_cup(any_store), any_store.open("Cup R1 M1")
    with pytest.raises(Illegal, match="still open"):
        correct_result(any_store, "Cup R1 M1", "Wall")
    fight.play("gm end Sly")
    old_digest = tournaments.preview_correction("Cup", fight, "Wall").data["digest"]
    any_store.open("Cup R1 M2").play("gm end Dawn")
    tournaments.get_bracket(chances=False)

    expected = dump_rows(any_store)
    preview = tournaments.preview_correction("Cup", fight, "Wall").data
    for error, winner, options in (
        (Stale, "Wall", {"digest": old_digest}),
        (Illegal, "Sly", {}),
        (NotFound, "Dawn", {}),
        (Forbidden, "Wall", {"principal": Principal("Wall")}),
    ):
        with pytest.raises(error):
            correct_result(any_store, "Cup R1 M1", winner, **options)
    with pytest.raises(NotFound, match="in Other"):
        tournaments.correct_result("Other", fight, "Wall")
    assert dump_rows(any_store) == expected
    applied = correct_result(any_store, "Cup R1 M1", "Wall", digest=preview["digest"])
    assert applied.data["lines"] == preview["lines"]


def test_the_command_lists_voided_matches_before_it_prompts():
    store = Store()
    tournaments = start_pool_cup(store, build_mages(3))
    end_match(tournaments, *list_open_matches(tournaments), "Mage 3")
    arguments = "tournament", "correct", "Cup R1 M2", "Mage 2"
    voided = "Void: Final, Mage 1 v Mage 3, still open."
    assert voided in run_cli(*arguments, "--dry-run").stdout
    declined = run_cli(*arguments, stdin="n\n")
    assert (declined.exit_code, voided in declined.stderr) == (1, True)
    assert list_open_matches(tournaments)[0]["second"] == "Mage 3"
    assert run_cli(*arguments, stdin="y\n").exit_code == 0
    assert list_open_matches(tournaments)[0]["second"] == "Mage 2"
    assert "Corrected by GM" in run_cli("tournament", "show", "--no-chances").stdout
    store.close()
