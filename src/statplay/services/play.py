"""What follows a move: NPC autoplay, and applying the result of a closed fight."""

from collections.abc import Callable

from statplay.kit.sheet import Sheet
from statplay.kit.text import Line
from statplay.storage.store import Store, StoredFight
lazy from statplay.campaign.apply_results import apply_fight_results
lazy from statplay.referee.autoplay import play_npcs
lazy from statplay.storage.fight_options import FightOption, is_option_enabled
lazy from statplay.storage.seats import Seats

# Returns a true value if a person plays the sheet, which autoplay then skips.
type PlayerPredicate = Callable[[Sheet], object]


def finish_move(store: Store, fight: StoredFight, has_player: PlayerPredicate | None = None) -> list[Line]:
    """Autoplay the NPCs if `has_player` is given, and apply the result if `fight` is closed.

    Return the announcements of that result. Those of other fights may be private.
    """
    if has_player:
        play_npcs(fight, has_player)
    return apply_fight_results(store, fight.id) if fight.fight_state.closed else []


def find_seat_predicate(store: Store, fight: StoredFight) -> PlayerPredicate | None:
    """Return `has_player` by the seats of `fight`, or None if its autoplay option is off."""
    setup = fight.setup
    has_npcs = any(sheet.npc for sheet in setup.sheets)
    if not (has_npcs and is_option_enabled(store, fight.id, FightOption.NPCS_BY_TACTICS)):
        return None
    seated_sheets = [
        setup.sheets[index] for seat in Seats(store).list_seats(fight.id) for index in seat.to_principal(fight).fighters
    ]
    return lambda sheet: (setup.find_leader(sheet) or sheet) in seated_sheets
