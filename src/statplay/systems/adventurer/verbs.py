"""Adventurer's verbs and their legality checks: A3, A6 to A9, A11, A16, A18, A19 and A22."""

from typing import Any, Final

from statplay.engine.battle import YIELD, Pass
from statplay.engine.moves import (
    ALLY,
    ANSWER,
    ANY_TIME,
    ENEMY,
    NO_ARGUMENT,
    NUMBER,
    OPTION,
    TURN,
    Move,
    Parameter,
    Verb,
)
from statplay.systems.adventurer.fighter import TRAITS, Adventurer
from statplay.systems.adventurer.rules import DEFENDING, AdventurerBattle

TRAIT: Final = Parameter("TRAIT", OPTION, True)
OPPONENT: Final = Parameter("OPPONENT", ENEMY)


def _get_hidden_rejection(actor: Adventurer) -> str | None:
    """Return the rejection reason if `actor` is hidden, or None (A9)."""
    return f"{actor.name} is hidden, and must attack, stay or yield" if actor.hidden else None


class TraitRoll(Verb[AdventurerBattle, Adventurer]):
    """A roll with a trait of the fighter's choice, which a dungeon NPC does not have."""

    def options(self, battle: AdventurerBattle, actor: Adventurer) -> list[str]:
        return TRAITS

    def default_option(self, battle: AdventurerBattle, actor: Adventurer) -> int:
        return NO_ARGUMENT if actor.is_monster else actor.default_trait

    def refusal(self, battle: AdventurerBattle, move: Move[Adventurer]) -> str | None:
        if move.actor.is_monster and move.option != NO_ARGUMENT:
            return f"{move.actor.name} is a dungeon NPC and rolls a bare die, so name no trait"
        return None


class Attack(TraitRoll):
    def refusal(self, battle: AdventurerBattle, move: Move[Adventurer]) -> str | None:
        if move.has_target:
            if move.target.hidden:
                return f"{move.target.name} is hidden, and cannot be attacked"
        elif not move.actor.is_monster:
            return "attack needs its TARGET: attack TARGET (TRAIT)"
        elif not battle.count_visible_enemies(move.actor):
            return f"everyone is hidden from {move.actor.name}"
        return super().refusal(battle, move)

    def perform(self, battle: AdventurerBattle, move: Move[Adventurer]) -> None:
        battle.roll_attack(move)


class Defend(TraitRoll):
    def __init__(self, name: str, summary: str, intercepts: bool) -> None:
        super().__init__(name, summary, (TRAIT,), ANSWER, True)
        self.intercepts = intercepts

    def refusal(self, battle: AdventurerBattle, move: Move[Adventurer]) -> str | None:
        actor, target = move.actor, battle.fighters[battle.target]
        if battle.step != DEFENDING:
            return f"{actor.name} must first reroll or keep"
        if self.intercepts and actor is target:
            return f"the attack is on {actor.name}, who must defend"
        if not self.intercepts and actor is not target:
            return f"the attack is on {target.name}; {actor.name} may intercept it"
        return super().refusal(battle, move)

    def perform(self, battle: AdventurerBattle, move: Move[Adventurer]) -> None:
        battle.roll_defense(move)


class RerollChoice(Verb[AdventurerBattle, Adventurer]):
    def __init__(self, name: str, summary: str, rerolls: bool) -> None:
        super().__init__(name, summary, (), ANSWER, rerolls)
        self.rerolls = rerolls

    def refusal(self, battle: AdventurerBattle, move: Move[Adventurer]) -> str | None:
        if battle.step == DEFENDING:
            return f"{move.actor.name} has no roll to {self.name}; a defense is awaited"
        if self.rerolls and move.actor.reroll_used:
            return f"{move.actor.name} has used its reroll, and must keep"
        return None

    def perform(self, battle: AdventurerBattle, move: Move[Adventurer]) -> None:
        # A reroll keeps the first roll's modifier, unless the GM gives it another.
        battle.gm_modifier = move.modifier or battle.gm_modifier
        battle.resolve_reroll(move.actor, self.rerolls)


class Heal(Verb[AdventurerBattle, Adventurer]):
    def refusal(self, battle: AdventurerBattle, move: Move[Adventurer]) -> str | None:
        actor = move.actor
        return _get_hidden_rejection(actor) if actor.can_heal else f"{actor.name} is not a healer"

    def perform(self, battle: AdventurerBattle, move: Move[Adventurer]) -> None:
        battle.cast_heal(move.actor, move.target)


class Hide(Verb[AdventurerBattle, Adventurer]):
    def refusal(self, battle: AdventurerBattle, move: Move[Adventurer]) -> str | None:
        actor = move.actor
        return "a dungeon NPC never hides" if actor.is_monster else _get_hidden_rejection(actor)

    def perform(self, battle: AdventurerBattle, move: Move[Adventurer]) -> None:
        battle.roll_stealth(move)


class Stay(Hide):
    def refusal(self, battle: AdventurerBattle, move: Move[Adventurer]) -> str | None:
        return None if move.actor.hidden else f"{move.actor.name} is not hidden"


class Check(Verb[AdventurerBattle, Adventurer]):
    def options(self, battle: AdventurerBattle, actor: Adventurer) -> list[str]:
        return battle.ruleset.perks

    def perform(self, battle: AdventurerBattle, move: Move[Adventurer]) -> None:
        battle.check_perk(move)


class VisiblePass(Pass):
    def refusal(self, battle: Any, move: Move[Any]) -> str | None:
        return _get_hidden_rejection(move.actor)


ATTACK: Final = Attack(
    "attack",
    "Roll with a trait, by default the highest. Only a dungeon NPC may leave the target to a lot.",
    (Parameter("TARGET", ENEMY, True), TRAIT),
    TURN,
    True,
)
DEFEND: Final = Defend("defend", "Answer an attack; its own trait counters.", False)
INTERCEPT: Final = Defend("intercept", "The tank defends in the target's place.", True)
REROLL: Final = RerollChoice("reroll", "Roll a low die again; the new one stands.", True)
KEEP: Final = RerollChoice("keep", "Let the roll stand, and save the reroll.", False)
HEAL: Final = Heal("heal", "A healer heals an ally or itself.", (Parameter("TARGET", ALLY),))
HIDE: Final = Hide("hide", "Slip into stealth: SKL against SKL.", (OPPONENT,), TURN, True)
STAY: Final = Stay("stay", "Remain hidden: SKL against SKL.", (OPPONENT,), TURN, True)
CHECK: Final = Check(
    "check",
    "Roll a perk against the DM's number, at any time.",
    (Parameter("PERK", OPTION), Parameter("NUMBER", NUMBER)),
    ANY_TIME,
    True,
)
PASS: Final = VisiblePass()
VERBS: Final[list[Verb[Any, Any]]] = [ATTACK, DEFEND, INTERCEPT, REROLL, KEEP, HEAL, HIDE, STAY, CHECK, PASS, YIELD]
