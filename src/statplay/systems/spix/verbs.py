"""Spix's verbs and their legality checks: S9 to S16, S19 and S20."""

from typing import Any, Final

from statplay.engine.battle import INITIATIVE, PASS, YIELD
from statplay.engine.moves import ALLY, ENEMY, NO_ARGUMENT, OPTION, TURN, Move, Parameter, Verb
from statplay.systems.spix.fighter import CHAIN, NO_HEALING, AttackProfile, Character
from statplay.systems.spix.rules import MISS, SpixBattle

TARGET: Final = Parameter("TARGET", ENEMY)
SINGLE: Final = 0
ENGAGED: Final = 0


class Attack(Verb[SpixBattle, Character]):
    def options(self, battle: SpixBattle, actor: Character) -> list[str]:
        return ["single"]

    def refusal(self, battle: SpixBattle, move: Move[Character]) -> str | None:
        if move.option == SINGLE and not move.actor.get_loadout().paired:
            return f"{move.actor.name} holds no offhand, so leave out single"
        return None

    def perform(self, battle: SpixBattle, move: Move[Character]) -> None:
        loadout = move.actor.get_loadout()
        battle.engage(move.target)
        if loadout.paired and move.option != SINGLE:
            for attack in loadout.paired:
                battle.strike(move, move.target, attack)
        else:
            battle.strike(move, move.target, loadout.single)


class SpecialAttack(Verb[SpixBattle, Character]):
    """An attack that needs equipment or an ability. `rejection` completes "NAME ..." without it."""

    def __init__(self, name: str, summary: str, rejection: str, parameters: tuple[Parameter, ...] = ()) -> None:
        super().__init__(name, summary, (TARGET, *parameters), TURN, True)
        self.rejection = rejection

    def find_attack(self, actor: Character) -> AttackProfile | None:
        raise NotImplementedError

    def refusal(self, battle: SpixBattle, move: Move[Character]) -> str | None:
        return None if self.find_attack(move.actor) else f"{move.actor.name} {self.rejection}"

    def strike(self, battle: SpixBattle, move: Move[Character], target: Character) -> None:
        attack = self.find_attack(move.actor)
        assert attack is not None
        battle.strike(move, target, attack)

    def perform(self, battle: SpixBattle, move: Move[Character]) -> None:
        self.strike(battle, move, move.target)


class Shoot(SpecialAttack):
    def find_attack(self, actor: Character) -> AttackProfile | None:
        return actor.shot


class Throw(SpecialAttack):
    def find_attack(self, actor: Character) -> AttackProfile | None:
        return actor.get_loadout().thrown

    def perform(self, battle: SpixBattle, move: Move[Character]) -> None:
        self.strike(battle, move, move.target)
        move.actor.weapons_thrown += 1


class Bash(SpecialAttack):
    def find_attack(self, actor: Character) -> AttackProfile | None:
        return actor.bash if actor.get_shield_hp() else None

    def perform(self, battle: SpixBattle, move: Move[Character]) -> None:
        battle.engage(move.target)
        self.strike(battle, move, move.target)


class Multifire(SpecialAttack):
    def find_attack(self, actor: Character) -> AttackProfile | None:
        return actor.volley

    def refusal(self, battle: SpixBattle, move: Move[Character]) -> str | None:
        if not battle.ruleset.multifire:
            return "multifire needs the switch multifire"
        return super().refusal(battle, move)

    def perform(self, battle: SpixBattle, move: Move[Character]) -> None:
        self.strike(battle, move, move.target)
        self.strike(battle, move, move.extra_targets[0] if move.extra_targets else move.target)


class Cast(SpecialAttack):
    def find_attack(self, actor: Character) -> AttackProfile | None:
        return actor.spell

    def options(self, battle: SpixBattle, actor: Character) -> list[str]:
        return battle.ruleset.schools

    def refusal(self, battle: SpixBattle, move: Move[Character]) -> str | None:
        if move.option != NO_ARGUMENT and not battle.ruleset.unpredictable_magic:
            return "naming a school needs the switch unpredictable_magic"
        return super().refusal(battle, move)

    def perform(self, battle: SpixBattle, move: Move[Character]) -> None:
        wild_spell = move.actor.wild_spell
        if move.option == NO_ARGUMENT or wild_spell is None:
            self.strike(battle, move, move.target)
            return
        margin = battle.strike(move, move.target, wild_spell)
        if margin != MISS:
            battle.afflict(move.target, move.option, margin)


class Heal(Verb[SpixBattle, Character]):
    def options(self, battle: SpixBattle, actor: Character) -> list[str]:
        return ["engaged", "clear"]

    def refusal(self, battle: SpixBattle, move: Move[Character]) -> str | None:
        healer = move.actor
        if healer.healing == NO_HEALING:
            return f"{healer.name} is not of a class that heals"
        if not healer.get_heals_left():
            return f"{healer.name} has no heals left in this fight"
        if move.extra_targets and healer.healing != CHAIN:
            return "only a shaman, with the switch class_healing, heals several at once"
        if len({target.index for target in move.get_targets()}) <= len(move.extra_targets):
            return "a chain heal names each target once"
        return None

    def is_ruling(self, move: Move[Character]) -> bool:
        return move.option != NO_ARGUMENT

    def perform(self, battle: SpixBattle, move: Move[Character]) -> None:
        in_melee = move.actor.engaged if move.option == NO_ARGUMENT else move.option == ENGAGED
        battle.cast_heal(move, in_melee)


ATTACK: Final = Attack(
    "attack",
    "Melee, with both weapons if there is an offhand.",
    (TARGET, Parameter("single", OPTION, True)),
    TURN,
    True,
)
SHOOT: Final = Shoot("shoot", "Fire the ranged weapon.", "has no ranged weapon")
CAST: Final = Cast(
    "cast", "A spell; with a school, half damage and an effect.", "cannot cast", (Parameter("SCHOOL", OPTION, True),)
)
THROW: Final = Throw("throw", "Throw a weapon, and lose it.", "has no weapon to throw")
BASH: Final = Bash("bash", "Strike with the shield.", "has no unbroken shield")
MULTIFIRE: Final = Multifire(
    "multifire", "Two weaker arrows.", "has no bow to multifire with", (Parameter("SECOND", ENEMY, True),)
)
HEAL: Final = Heal(
    "heal",
    "Heal an ally or oneself; a shaman's chain takes up to four.",
    (
        Parameter("TARGET", ALLY),
        Parameter("SECOND", ALLY, True),
        Parameter("THIRD", ALLY, True),
        Parameter("FOURTH", ALLY, True),
        Parameter("engaged|clear", OPTION, True),
    ),
    TURN,
    True,
)
VERBS: Final[list[Verb[Any, Any]]] = [ATTACK, SHOOT, CAST, THROW, BASH, MULTIFIRE, HEAL, INITIATIVE, PASS, YIELD]
