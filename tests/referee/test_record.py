from statplay.referee.record import list_effective_entries
from tests.helpers.support import build_npc, play_moves, start_fight


def test_effective_entries_exclude_undos_and_the_entries_that_they_revert():
    fight = start_fight("spix", build_npc("Ann"), build_npc("Bob"))
    play_moves(fight, "gm note A", "gm note B", "gm undo", "gm note C", "gm amend gm note D")
    entries = list_effective_entries(fight.record.iter_entries())
    assert [entry.number for entry in entries] == [0, 1, 6]
