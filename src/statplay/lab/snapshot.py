"""The lab's picklable input: a fight at its start, or in its current state."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from statplay.engine.battle import Battle
from statplay.engine.fighter import NO_FIGHTER
from statplay.engine.hit_dice import HitDice
from statplay.engine.moves import Move
from statplay.errors import Illegal
from statplay.kit.system_setup import AnySetup
from statplay.lab.loops.hp_rolls import HpRoll
from statplay.lab.loops.playout import StartState
from statplay.lab.pending import PendingInput
from statplay.lab.playback import Playback
from statplay.parsing.name_index import index_fighter_names


@dataclass(frozen=True)
class BattleSnapshot:
    """`fields` is the battle's state by name, or None if the fight has not started."""

    setup: AnySetup
    fields: dict[str, Any] | None = None
    round: int = 1
    pending: PendingInput = field(default_factory=PendingInput)

    def build_battle(self) -> Battle[Any]:
        battle = self.setup.build_battle()
        if self.fields is not None:
            battle.set_fields(self.fields)
        battle.round = self.round
        return battle

    def build_start(self) -> StartState:
        self.setup.require_enemies()
        battle = self.build_battle()
        if self.fields is not None:
            return self.resume_battle(battle, None)
        hp_rolls = self.build_hp_rolls(battle, is_max_hp_used=battle.is_max_hp_used())
        return StartState(battle, False, hp_rolls=hp_rolls)

    def resume_battle(self, battle: Battle[Any], first_move: Move[Any] | None) -> StartState:
        """Build a start that plays `first_move`, if any, and then the pending input."""
        playback = self.build_playback(battle)
        prelude = playback.play_pending if playback else None
        hp_rolls = self.build_hp_rolls(battle, is_max_hp_used=battle.is_max_hp_used()) if self.setup.waves else []
        return StartState(battle, True, first_move, hp_rolls, prelude)

    def build_playback(self, battle: Battle[Any]) -> Playback | None:
        if not self.pending:
            return None
        return Playback(battle, index_fighter_names(self.setup), self.pending)

    def build_hp_rolls(self, battle: Battle[Any], *, is_max_hp_used: bool) -> list[HpRoll]:
        sheets = self.setup.sheets
        return [
            HpRoll(battle.fighters[index], hit_dice, sheets[index].start_hp, is_max_hp_used)
            for index, hit_dice in self.get_unrolled_hit_dice().items()
        ]

    def get_unrolled_hit_dice(self) -> dict[int, HitDice]:
        """Return hit dice by fighter index; once the fight has started, only those of the waves."""
        return {
            index: hit_dice
            for index, sheet in enumerate(self.setup.sheets)
            if (self.fields is None or self.setup.get_wave_number(sheet.name))
            and (hit_dice := self.setup.get_hit_dice(sheet))
        }

    def build_remaining_setup(self) -> AnySetup:
        """Return a fight that starts with the standing fighters at their current HP, and has the same waves."""
        if self.fields is None:
            return self.setup
        fighters, sheets = self.build_battle().fighters, []
        for sheet, fighter in zip(self.setup.sheets, fighters, strict=True):
            if self.setup.get_wave_number(sheet.name):
                sheets.append(sheet)
            elif not (fighter.out or (fighter.leader_index != NO_FIGHTER and fighters[fighter.leader_index].out)):
                sheets.append(sheet.model_copy(update={"start_hp": fighter.hp}))
        if not sheets:
            raise Illegal("nobody is standing")
        return replace(self.setup, sheets=tuple(sheets))

    @property
    def tactics(self) -> list[str]:
        return [sheet.tactics for sheet in self.setup.sheets]

    def replace_tactics(self, tactics: Sequence[str]) -> BattleSnapshot:
        sheets = tuple(
            sheet.model_copy(update={"tactics": name}) for sheet, name in zip(self.setup.sheets, tactics, strict=True)
        )
        return replace(self, setup=replace(self.setup, sheets=sheets))

    @property
    def has_secrets(self) -> bool:
        """Whether a secret NPC or a wave restricts the odds to the GM."""
        return bool(self.setup.waves) or any(sheet.secret for sheet in self.setup.sheets)
