"""The dice-pool system's two verbs (P1) and their legality checks."""

from typing import Any, Final

from statplay.engine.battle import PASS, YIELD
from statplay.engine.moves import ANYONE, ENEMY, NO_ARGUMENT, OPTION, TURN, Move, Parameter, Verb
from statplay.systems.pool.fighter import NO_TRAIT, Mage
from statplay.systems.pool.rules import PoolBattle

DEFAULT_WEAPON: Final = 0


class Attack(Verb[PoolBattle, Mage]):
    def options(self, battle: PoolBattle, actor: Mage) -> list[str]:
        return [weapon.name for weapon in actor.weapons]

    def default_option(self, battle: PoolBattle, actor: Mage) -> int:
        return DEFAULT_WEAPON

    def perform(self, battle: PoolBattle, move: Move[Mage]) -> None:
        weapon = move.actor.weapons[DEFAULT_WEAPON if move.option == NO_ARGUMENT else move.option]
        battle.strike(move.actor, weapon, move.target, move.modifier)


class Cast(Verb[PoolBattle, Mage]):
    def options(self, battle: PoolBattle, actor: Mage) -> list[str]:
        return [spell.name for spell in actor.spells]

    def refusal(self, battle: PoolBattle, move: Move[Mage]) -> str | None:
        caster, target = move.actor, move.target
        spell = caster.spells[move.option]
        if spell.raises == NO_TRAIT:
            if not move.has_target:
                return f"{spell.name} is an attack, so it needs a TARGET"
            if target.side == caster.side:
                return f"{spell.name} is an attack, and {target.name} is no enemy of {caster.name}"
        elif target.side != caster.side:
            return f"{spell.name} is for {caster.name} or an ally, which {target.name} is not"
        elif move.modifier:
            return f"{spell.name} rolls nothing, so it takes no modifier"
        return None

    def perform(self, battle: PoolBattle, move: Move[Mage]) -> None:
        spell = move.actor.spells[move.option]
        if spell.raises == NO_TRAIT:
            battle.strike(move.actor, spell, move.target, move.modifier)
        else:
            battle.enchant(move.actor, spell, move.target)


ATTACK: Final = Attack(
    "attack",
    "Strike with a weapon: the first on the sheet, unless another or `unarmed` is named.",
    (Parameter("TARGET", ENEMY), Parameter("WEAPON", OPTION, True)),
    TURN,
    True,
)
CAST: Final = Cast(
    "cast",
    "An attack spell at an enemy, or a shield or buff on an ally or oneself.",
    (Parameter("SPELL", OPTION), Parameter("TARGET", ANYONE, True)),
    TURN,
    True,
)
VERBS: Final[list[Verb[Any, Any]]] = [ATTACK, CAST, PASS, YIELD]
