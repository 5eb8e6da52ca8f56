"""A closed fight's effect on one roster character."""

from datetime import datetime
from typing import Final

from statplay.campaign.identities import FighterHistory, FightHistory, resolve_sides
from statplay.kit.progression import CharacterState, FightResult, ResultKind
from statplay.kit.sheet import Sheet
from statplay.kit.system_setup import AnySetup
from statplay.storage.store import StoredFight

# Stored: a key in the data of the entry that closes a fight by forfeit.
FORFEIT: Final = "forfeit"


class ClosedFight:
    """The facts in a closed fight's record. It is immutable, so it is read outside the lock."""

    def __init__(self, fight: StoredFight) -> None:
        self.fight = fight
        self.fight_state = fight.fight_state
        self.history = FightHistory(fight)
        self.current_sides = resolve_sides(fight)
        self.closed_at = datetime.fromisoformat(self.history.last_entry.timestamp)
        self.is_forfeit = bool(self.history.last_entry.data.get(FORFEIT))

    def get_side(self, fighter_index: int) -> str:
        setup = self.fight_state.setup
        return setup.get_side(setup.sheets[fighter_index])

    def get_result(self, side: str) -> ResultKind:
        """`side` is a current name; `current_sides` maps an initial name to it."""
        winner = self.fight_state.winner
        return "drew" if winner is None else "won" if winner == side else "lost"

    def build_fight_result(
        self, fighter: FighterHistory, state: CharacterState, result: ResultKind, initial_hp: int | None
    ) -> FightResult:
        """`initial_hp` is the wounded HP that the fighter brought from the roster, if any."""
        final = self.fight_state.battle.fighters[fighter.fighter_index]
        rolled_hp = self._get_rolled_hp(fighter, state)
        roster_max_hp = rolled_hp or state.max_hp
        roster_initial_hp = min(initial_hp or roster_max_hp, roster_max_hp)
        is_overridden = final.max_hp != roster_max_hp or fighter.initial_hp != roster_initial_hp
        max_hp = state.max_hp if "hp" in state.sheet else roster_max_hp
        # Subtracting from the current HP includes the wounds of fights that closed meanwhile.
        hp = min((state.sheet.get("start_hp") or max_hp) - fighter.damage_taken, max_hp)
        return FightResult(
            fight=self.fight.name,
            result=result,
            hp=max(hp, 1) if final.hp or is_overridden else 0,
            out=final.out,
            sheet=self.fight_state.setup.sheets[fighter.fighter_index],
            events=fighter.events,
            fell=final.hp == 0,
            rolled_hp=rolled_hp,
        )

    def _get_rolled_hp(self, fighter: FighterHistory, state: CharacterState) -> int | None:
        if not fighter.has_rolled_hp:
            return None
        setup, roster_setup = self.fight_state.setup, state.build_solo_setup()
        sheet = setup.build_sheet(fighter.initial_sheet)
        roster_dice = _get_hit_dice(roster_setup, roster_setup.sheets[0])
        return sheet.hp if _get_hit_dice(setup, sheet) == roster_dice else None


def _get_hit_dice(setup: AnySetup, sheet: Sheet) -> tuple[str, int] | None:
    """Return the notation and bonus of the HP roll of `sheet`, ignoring an explicit `hp`."""
    dice = setup.hit_dice(sheet.model_copy(update={"hp": None}))
    return None if dice is None else (dice[0].format_notation(), dice[1])
