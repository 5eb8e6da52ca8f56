"""A 3S fighter: the constants derived from its sheet, and its state in a fight."""

from typing import Final

from statplay.engine.fighter import Entrant, Fighter
from statplay.engine.state import State
from statplay.systems.three_s.shapes import LINEAR

# T9: what a fighter has prepared.
NOT_PREPARED: Final = 0
PREPARED_ACTION: Final = 1
PREPARED_GUARD: Final = 2
PREPARED_LABELS: Final = ["nothing", "action", "guard"]

MAX_ACTIONS: Final = 4


class Attack:
    """A weapon or a spell. `bonus` is the damage that `skill` adds."""

    def __init__(self, name: str, shape: int, base_damage: int, reach: int, piercing: bool) -> None:
        self.name = name
        self.shape = shape
        self.base_damage = base_damage
        self.reach = reach
        self.piercing = piercing
        self.skill = ""
        self.bonus = 0
        self.is_spell = False
        self.element = ""
        self.heals_living = False
        self.heals_undead = False
        self.mp = 0
        self.radius = 0
        self.push = 0
        # Copies of the owner's sums, which `Character.sum_effects` updates.
        self.effect_roll_bonus = 0
        self.effect_damage_bonus = 0

    def is_healing(self, target: Character) -> bool:
        """Return whether the attack's element heals `target` (T17)."""
        return self.heals_undead if target.undead else self.heals_living

    def can_pass_through(self) -> bool:
        return self.piercing and self.shape == LINEAR


class Character(Fighter):
    def __init__(self, entrant: Entrant, computed_hp: int, max_mp: int, cells: list[str]) -> None:
        super().__init__(entrant, computed_hp)
        self.max_mp = max_mp
        self.cell_names = cells
        # The first weapon is the default, and fists are always among them.
        self.weapons: list[Attack] = []
        self.spells: list[Attack] = []
        self.dr = 0
        self.mr = 0
        self.guard = 0
        self.heal = 0
        self.security = 0
        self.weaknesses: list[str] = []
        self.resistances: list[str] = []
        self.undead = False
        self.may_start_near = False

        self.cell = 0
        self.mp = max_mp
        self.actions = 0
        # The number of actions that a charge has removed from the next turn.
        self.exhausted = 0
        self.prepared = NOT_PREPARED
        self.guarding = False

    def estimate_damage(self) -> int:
        return self.weapons[0].base_damage + self.weapons[0].bonus

    def sum_effects(self) -> None:
        super().sum_effects()
        for attack in self.weapons + self.spells:
            attack.effect_roll_bonus, attack.effect_damage_bonus = self.effect_roll_bonus, self.effect_damage_bonus

    def keep(self, state: State) -> None:
        super().keep(state)
        self.cell = state.choice("at", self.cell, self.cell_names)
        self.mp = state.number("mp", self.mp, 0, self.max_mp)
        self.actions = state.number("actions", self.actions, 0, MAX_ACTIONS + 1)
        self.exhausted = state.number("exhausted", self.exhausted, 0, MAX_ACTIONS)
        self.prepared = state.choice("prepared", self.prepared, PREPARED_LABELS)
        self.guarding = state.flag("guarding", self.guarding)
