"""HP that is rolled before a fight begins, as a random event of the odds."""

from mypy_extensions import i64

from statplay.engine.dice import Dice
from statplay.engine.fighter import Fighter
from statplay.engine.hit_dice import HitDice


class HpRoll:
    """One fighter's HP roll. Construct it before the battle is saved: it widens the HP bounds.

    Without `is_max_hp_used`, `max_hp` stays at the highest roll, so states with equal `hp` merge.
    """

    def __init__(self, fighter: Fighter, hit_dice: HitDice, start_hp: int | None, is_max_hp_used: bool) -> None:
        self.fighter = fighter
        self.hit_dice = hit_dice
        fighter.max_hp = hit_dice.get_highest_hp()
        fighter.max_hp_bound = fighter.max_hp if is_max_hp_used else 0
        self.start_hp: i64 = start_hp or fighter.max_hp

    def roll_hp(self, dice: Dice) -> None:
        fighter = self.fighter
        hp: i64 = self.hit_dice.roll_hp(dice, fighter.index)
        if fighter.max_hp_bound:
            fighter.max_hp = hp
        fighter.hp = min(hp, self.start_hp)
