"""The verbs of Searchers (U3, U8)."""

from typing import Any, Final

from statplay.engine.battle import INITIATIVE, PASS, YIELD
from statplay.engine.moves import ANY_TIME, ENEMY, OPTION, TURN, Move, Parameter, Verb
from statplay.systems.searchers.fighter import Searcher
from statplay.systems.searchers.rules import CHECKS, SearchersBattle


class Attack(Verb[SearchersBattle, Searcher]):
    def perform(self, battle: SearchersBattle, move: Move[Searcher]) -> None:
        battle.resolve_attack(move.actor, move.target, move.modifier)


class Check(Verb[SearchersBattle, Searcher]):
    def options(self, battle: SearchersBattle, actor: Searcher) -> list[str]:
        return list(CHECKS)

    def perform(self, battle: SearchersBattle, move: Move[Searcher]) -> None:
        battle.roll_check(move.actor, move.option, move.modifier)


ATTACK: Final = Attack(
    "attack",
    "One of the turn's attacks: the roll to hit, then on a hit the damage dice.",
    (Parameter("TARGET", ENEMY),),
    TURN,
    True,
)
CHECK: Final = Check(
    "check",
    "`stealth`, `save` or `morale`, at any time. It takes no turn.",
    (Parameter("KIND", OPTION),),
    ANY_TIME,
    True,
)
VERBS: Final[list[Verb[Any, Any]]] = [ATTACK, CHECK, INITIATIVE, PASS, YIELD]
