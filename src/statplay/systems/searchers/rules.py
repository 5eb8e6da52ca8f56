"""Searchers combat rules: U3 to U8."""

from functools import cache
from math import lcm
from typing import Any, Final

from statplay.engine.battle import Battle
from statplay.engine.effect_rules import count_roll
from statplay.engine.effect_terms import list_effect_terms, list_roll_terms
from statplay.engine.events import InitiativeRolled, Term
from statplay.engine.moves import Verb
from statplay.engine.rolls import Roll, summed
from statplay.systems.searchers import events
from statplay.systems.searchers.fighter import AttackProfile, DamageRoll, Searcher

CHECKS: Final = ("stealth", "save", "morale")
STEALTH: Final = 0
SAVE: Final = 1
MORALE: Final = 2
MISS: Final = -1


def find_best_set(faces: list[int], die_modifier: int) -> tuple[int, int]:
    """Return the sum and the face of the set of matching dice with the highest sum (U5)."""
    # RULING: the source says only "like numbers", "the highest being totalled".
    return max([(faces.count(face) * (face + die_modifier), face) for face in faces])


class MatchingFacesRoll(Roll):
    """Damage dice, of which only the best set of matching faces counts."""

    def __init__(self, count: int, sides: int, die_modifier: int) -> None:
        super().__init__(count, sides)
        self.die_modifier = die_modifier
        self._outcome_counts = super().count_outcomes()

    def value(self, faces: list[int]) -> int:
        return find_best_set(faces, self.die_modifier)[0]

    def count_outcomes(self) -> dict[int, int]:
        return self._outcome_counts


@cache
def get_matching_faces_roll(count: int, sides: int, die_modifier: int) -> MatchingFacesRoll:
    return MatchingFacesRoll(count, sides, die_modifier)


class Degree:
    """U4: a roll at least `under_ac` below AC deals `dice` damage dice. None matches any hit."""

    def __init__(self, name: str, under_ac: int | None, dice: int) -> None:
        self.name = name
        self.under_ac = under_ac
        self.dice = dice


class Ruleset:
    """The switches and table values that apply to all fighters, and the formulas over them."""

    def __init__(
        self, to_hit: str, level_improves_degree: bool, numbers: dict[str, int], degrees: list[Degree]
    ) -> None:
        self.by_degrees = to_hit == "3d6"
        self.rolls_over = to_hit == "target20"
        self.level_improves_degree = level_improves_degree
        self.degrees = sorted(degrees, key=lambda degree: -degree.dice)
        self.bludgeon_bonus = numbers["bludgeon_bonus"]
        self.damage_die = numbers["damage_die"]
        self.min_damage = numbers["least_damage"]
        self.target = numbers["target"]
        self.save_bonus = numbers["save_bonus"]
        self.to_hit = summed(3, 6, True) if self.by_degrees else summed(1, 20, not self.rolls_over)
        self.initiative = summed(1, numbers["initiative_die"])
        self.check = summed(1, numbers["check_die"], True)
        self.morale = summed(1, numbers["morale_die"], True)

    def get_attack_bonus(self, attacker: Searcher) -> int:
        return attacker.bonus if self.by_degrees else attacker.level

    def get_bludgeon_bonus(self, attack: AttackProfile, target: Searcher) -> int:
        return self.bludgeon_bonus if self.by_degrees and attack.bludgeoning and target.metal else 0

    def get_hit_threshold(self, attacker: Searcher, attack: AttackProfile, target: Searcher) -> int:
        """Return `target`'s AC plus every bonus against it (U3, U7)."""
        bonus = self.get_attack_bonus(attacker) + self.get_bludgeon_bonus(attack, target) + attacker.effect_roll_bonus
        return target.get_ac_against_attacks() + bonus

    def is_hit(self, natural: int, threshold: int) -> bool:
        return natural + threshold >= self.target if self.rolls_over else natural <= threshold

    def get_degree(self, attacker: Searcher, target: Searcher, natural: int) -> Degree:
        # RULING: the source's example counts neither the bludgeon nor the level bonus here.
        margin = target.get_ac_against_attacks() + (attacker.bonus if self.level_improves_degree else 0) - natural
        for degree in self.degrees:
            if degree.under_ac is None or margin >= degree.under_ac:
                return degree
        return self.degrees[-1]

    def get_damage_dice(self, attacker: Searcher, attack: AttackProfile, target: Searcher, natural: int) -> Roll:
        if not self.by_degrees:
            return attack.dice
        dice = self.get_degree(attacker, target, natural).dice
        return get_matching_faces_roll(dice, self.damage_die, attack.die_modifier)

    def get_damage(self, attack: AttackProfile, rolled: int) -> int:
        return max(rolled + (0 if self.by_degrees else attack.dice_bonus), self.min_damage)

    def compute_damage_roll(self, attacker: Searcher, attack: AttackProfile, target: Searcher) -> DamageRoll:
        """Count the outcomes of each damage value, over all to-hit and damage rolls."""
        threshold = self.get_hit_threshold(attacker, attack, target)
        counts_by_dice: dict[Roll, int] = {}
        miss_count = 0
        for natural, count in self.to_hit.count_outcomes().items():
            if self.is_hit(natural, threshold):
                dice = self.get_damage_dice(attacker, attack, target, natural)
                counts_by_dice[dice] = counts_by_dice.get(dice, 0) + count
            else:
                miss_count += count
        denominator = lcm(*[dice.sides**dice.count for dice in counts_by_dice])
        outcome_counts = {0: miss_count * denominator}
        for dice, count in counts_by_dice.items():
            scale = count * denominator // dice.sides**dice.count
            for rolled, rolled_count in dice.count_outcomes().items():
                damage = self.get_damage(attack, rolled)
                outcome_counts[damage] = outcome_counts.get(damage, 0) + rolled_count * scale
        return DamageRoll(outcome_counts)


class SearchersBattle(Battle[Searcher]):
    def __init__(self, fighters: list[Searcher], order: str, verbs: list[Verb[Any, Any]], ruleset: Ruleset) -> None:
        super().__init__(fighters, order, verbs)
        self.ruleset: Final = ruleset
        self.has_effect_rules = True
        # Whether a cache of the tactics may have been computed with effects.
        self.has_affected_caches = False
        # Cache shared by all attacker and target pairs, keyed by the values that affect damage.
        self._damage_rolls: dict[tuple[int, int, int, int, Roll, int], DamageRoll] = {}

    def get_damage_roll(self, attacker: Searcher, attack: AttackProfile, target: Searcher) -> DamageRoll:
        if self.has_effects and (attacker.effect_roll_bonus or target.effect_defense_bonus):
            return self._get_shared_damage_roll(attacker, attack, target)
        if not attack.damage_rolls:
            attack.damage_rolls = [None] * len(self.fighters)
        damage_roll = attack.damage_rolls[target.index]
        if damage_roll is None:
            damage_roll = attack.damage_rolls[target.index] = self._get_shared_damage_roll(attacker, attack, target)
        return damage_roll

    def _get_shared_damage_roll(self, attacker: Searcher, attack: AttackProfile, target: Searcher) -> DamageRoll:
        threshold, ac = self.ruleset.get_hit_threshold(attacker, attack, target), target.get_ac_against_attacks()
        key = (threshold, ac, attacker.bonus, attack.die_modifier, attack.dice, attack.dice_bonus)
        if key not in self._damage_rolls:
            self._damage_rolls[key] = self.ruleset.compute_damage_roll(attacker, attack, target)
        return self._damage_rolls[key]

    def resolve_attack(self, attacker: Searcher, target: Searcher, modifier: int) -> None:
        attack = attacker.attacks[attacker.attacks_used]
        # A folded roll does not distinguish a miss from a hit for 0, to which `damage_bonus` is added.
        if self.recording or modifier or attacker.effect_damage_bonus:
            damage = self._roll_hit_and_damage(attacker, attack, target, modifier)
        else:
            damage = self.roll(self.get_damage_roll(attacker, attack, target), attacker, "attack")
        used = attacker.attacks_used + 1
        attacker.attacks_used = used if used < attacker.attack_count else 0
        if damage != MISS:
            self.apply_hit(attacker, target, damage)
        if self.has_effects:
            count_roll(self, attacker)

    def _roll_hit_and_damage(self, attacker: Searcher, attack: AttackProfile, target: Searcher, modifier: int) -> int:
        ruleset, by_degrees = self.ruleset, self.ruleset.by_degrees
        natural = self.roll(ruleset.to_hit, attacker, "attack")
        threshold = ruleset.get_hit_threshold(attacker, attack, target)
        hit = ruleset.is_hit(natural, threshold + modifier)
        if self.recording:
            terms = (
                Term(ruleset.get_attack_bonus(attacker), "bonus" if by_degrees else "level"),
                Term(ruleset.get_bludgeon_bonus(attack, target), "bludgeon on metal"),
                Term(modifier, "situation"),
                *list_roll_terms(attacker),
                *list_effect_terms(target, "defense_bonus", -1),
            )
            thrown = self.dice.last
            self.tell(events.Attacked(attacker, target, attack.name, thrown, target.ac, terms, hit))
        if not hit:
            return MISS
        dice = ruleset.get_damage_dice(attacker, attack, target, natural)
        damage = ruleset.get_damage(attack, self.roll(dice, attacker, "damage"))
        if self.recording:
            degree, term = "", Term(attack.dice_bonus, "bonus")
            if by_degrees:
                degree = ruleset.get_degree(attacker, target, natural).name
                term = Term(attack.die_modifier, attack.weight)
            self.tell(events.Damaged(attacker, target, degree, self.dice.last, term, damage))
        return damage

    def roll_check(self, fighter: Searcher, kind: int, modifier: int) -> None:
        """Roll the check `CHECKS[kind]` (U8)."""
        ruleset = self.ruleset
        dice = ruleset.morale if kind == MORALE else ruleset.check
        natural = self.roll(dice, fighter, CHECKS[kind])
        # RULING: a save is "under" level + 4, so an equal roll fails.
        extra = fighter.ac if kind == STEALTH else ruleset.save_bonus - 1 if kind == SAVE else 0
        success = natural <= fighter.level + extra + modifier + fighter.effect_roll_bonus
        if self.recording:
            terms = (
                Term(fighter.level, "level"),
                Term(extra, "ac" if kind == STEALTH else "to save"),
                Term(modifier, "situation"),
                *list_roll_terms(fighter),
            )
            self.tell(events.Checked(fighter, CHECKS[kind], self.dice.last, terms, success))
        if self.has_effects:
            count_roll(self, fighter)
        if kind == MORALE and not success:
            self.put_out(fighter, "flees")

    def is_max_hp_used(self) -> bool:
        return False

    def has_initiative(self) -> bool:
        return True

    def roll_initiative(self, fighter: Searcher, modifier: int) -> int:
        total = self.roll(self.ruleset.initiative, fighter, "initiative") + fighter.ac + modifier
        total += fighter.effect_roll_bonus
        if self.recording:
            terms = (Term(fighter.ac, "ac"), Term(modifier, "situation"), *list_roll_terms(fighter))
            self.tell(InitiativeRolled(fighter, self.dice.last, terms, total))
        if self.has_effects:
            count_roll(self, fighter)
        return total

    def turn_continues(self, fighter: Searcher) -> bool:
        return fighter.attacks_used > 0

    def end_turn(self, fighter: Searcher) -> None:
        fighter.attacks_used = 0
