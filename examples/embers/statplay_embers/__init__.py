"""Embers: a whole combat system as a statplay plug-in. See docs/writing-a-system.md."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from statplay.engine.battle import PASS, YIELD, Battle
from statplay.engine.events import Event, Thrown
from statplay.engine.fighter import Entrant, Fighter
from statplay.engine.moves import ENEMY, Move, Parameter, Verb
from statplay.engine.rolls import counted
from statplay.engine.state import State
from statplay.kit.model import Model, Name, row_of, whole
from statplay.kit.narrator import Narrator
from statplay.kit.setup import Setup
from statplay.kit.sheet import Sheet, Tables
from statplay.kit.system import System
from statplay.kit.text import Line, line

HP = 8
EMBERS = 3


class EmbersSheet(Sheet):
    skill: Annotated[int, *whole(1, 6)] = Field(2, description="Dice in each strike.")
    armor: Annotated[str, *row_of("armor", "armor")] = Field("none", description="What it wears.")


class Switches(Model):
    steady: bool = Field(False, description="A wound does not scatter embers.")


class EmbersTables(Tables):
    armor: dict[Name, Annotated[int, *whole(2, 6)]] = Field(description="The face that wounds.")


class Duelist(Fighter):
    def __init__(self, entrant: Entrant, skill: int, guard: int, steady: bool) -> None:
        super().__init__(entrant, HP)
        self.skill, self.guard, self.steady = skill, guard, steady
        self.stoked = False

    def keep(self, state: State) -> None:
        super().keep(state)
        self.stoked = state.flag("stoked", self.stoked)


class Struck(Event):
    attacker: Duelist
    target: Duelist
    thrown: Thrown


class Stoked(Event):
    fighter: Duelist


class EmbersBattle(Battle[Duelist]):
    def basic(self, fighter: Duelist) -> Move[Duelist]:
        return Move(STRIKE, fighter, self.weakest_enemy(fighter))

    def smart(self, fighter: Duelist) -> Move[Duelist]:
        pays = fighter.steady and fighter.skill < EMBERS and not fighter.stoked
        return Move(STOKE, fighter) if pays else self.basic(fighter)


class Strike(Verb[EmbersBattle, Duelist]):
    def perform(self, battle: EmbersBattle, move: Move[Duelist]) -> None:
        attacker, target = move.actor, move.target
        dice = attacker.skill + EMBERS * attacker.stoked
        wounds = battle.roll(counted(dice, 6, target.guard), attacker, "strike")
        if battle.recording:
            battle.tell(Struck(attacker, target, battle.dice.last))
        attacker.stoked = False
        target.stoked = target.stoked and (target.steady or not wounds)
        battle.hurt(target, wounds)


class Stoke(Verb[EmbersBattle, Duelist]):
    def refusal(self, battle: EmbersBattle, move: Move[Duelist]) -> str | None:
        return f"{move.actor.name} already holds embers" if move.actor.stoked else None

    def perform(self, battle: EmbersBattle, move: Move[Duelist]) -> None:
        move.actor.stoked = True
        if battle.recording:
            battle.tell(Stoked(move.actor))


STRIKE = Strike("strike", "Roll skill, and any embers.", (Parameter("TARGET", ENEMY),))
STOKE = Stoke("stoke", "Gather embers for the next strike.")


class EmbersNarrator(Narrator[EmbersBattle, Duelist]):
    def narrate(self, event: Event) -> list[Line]:
        match event:
            case Struck(attacker, target, thrown):
                faces = " ".join(map(str, thrown.faces)) or "as reported"
                guard = "" if self.hides(target) else f", wounding on {target.guard}"
                result = f": {faces}{guard}. Damage {thrown.value}."
                return [line(self.name(attacker), " strikes ", self.name(target), result)]
            case Stoked(fighter):
                return [line(self.name(fighter), " stokes the embers.")]
        return super().narrate(event)

    def effects(self, fighter: Duelist) -> list[str]:
        return ["stoked"] if fighter.stoked else []


class Embers(System[EmbersSheet, Switches, EmbersTables]):
    id, title, author = "embers", "Embers", "the statplay project"
    summary = "Strike now, or stoke for a harder strike and risk losing it."
    folder, demo, stats = Path(__file__).parent, "forge-duel", ("skill",)
    sheet, rules, tables, narrator = EmbersSheet, Switches, EmbersTables, EmbersNarrator
    verbs = [STRIKE, STOKE, PASS, YIELD]

    def battle(self, setup: Setup[EmbersSheet, Switches, EmbersTables]) -> EmbersBattle:
        fighters = [
            Duelist(entrant, sheet.skill, setup.tables.armor[sheet.armor], setup.rules.steady)
            for entrant, sheet in setup.entrants
        ]
        return EmbersBattle(fighters, setup.order, self.verbs)


SYSTEM = Embers()
