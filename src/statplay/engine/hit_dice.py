"""The roll that sets a fighter's maximum HP."""

from statplay.engine.dice import Dice
from statplay.engine.rolls import Roll


class HitDice:
    """The value of `roll` plus `bonus`, clamped to the range from 1 to `hp_limit`."""

    def __init__(self, roll: Roll, bonus: int, hp_limit: int) -> None:
        self.roll = roll
        self.bonus = bonus
        self.hp_limit = hp_limit

    def roll_hp(self, dice: Dice, fighter_index: int) -> int:
        return self._compute_hp(dice.roll(self.roll, fighter_index, "HP"))

    def get_highest_hp(self) -> int:
        return self._compute_hp(self.roll.get_distribution().values[-1])

    def format_notation(self) -> str:
        sign = "+" if self.bonus > 0 else ""
        return f"{self.roll.format_notation()}{sign}{self.bonus or ''}"

    def _compute_hp(self, roll_value: int) -> int:
        return max(1, min(roll_value + self.bonus, self.hp_limit))
