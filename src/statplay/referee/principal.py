"""The sender of a move, and their permissions."""

from dataclasses import dataclass

from statplay.engine.fighter import Fighter
from statplay.errors import Forbidden
from statplay.parsing.moves import ParsedMove


@dataclass(frozen=True)
class Principal:
    """`fighters` are the indexes that a player controls, along with their companions."""

    name: str
    is_gm: bool = False
    fighters: frozenset[int] = frozenset()
    reports_dice: bool = False

    def can_control(self, fighter: Fighter) -> bool:
        return self.is_gm or fighter.index in self.fighters or fighter.leader_index in self.fighters

    def require_gm(self, action: str) -> None:
        if not self.is_gm:
            raise Forbidden(f"only the GM may {action}")

    def require_allowed(self, parsed_move: ParsedMove) -> None:
        move = parsed_move.move
        self.require_action_allowed(move.actor, has_modifier=bool(move.modifier), has_dice=parsed_move.dice is not None)
        if move.named_values:
            self.require_gm(f"set {move.named_values[0][0]}")

    def require_action_allowed(self, actor: Fighter, *, has_modifier: bool, has_dice: bool) -> None:
        if not self.can_control(actor):
            raise Forbidden(f"{actor.name} is not yours to move")
        if has_modifier:
            self.require_gm("add a modifier")
        if has_dice and not (self.is_gm or self.reports_dice):
            raise Forbidden("the referee rolls in this fight; leave out the dice")


GM = Principal("GM", is_gm=True)
