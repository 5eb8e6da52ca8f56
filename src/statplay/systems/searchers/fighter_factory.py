"""Build a fighter from a validated sheet, with U2's bonus and mean HP until they are rolled."""

from math import ceil

from statplay.engine.fighter import Entrant
from statplay.engine.rolls import summed
from statplay.systems.searchers.fighter import AttackProfile, Searcher
from statplay.systems.searchers.profile import AttackSpec, build_profile
from statplay.systems.searchers.sheet import SearchersSheet
from statplay.systems.searchers.tables import SearchersTables


def build_fighter(tables: SearchersTables, entrant: Entrant, sheet: SearchersSheet) -> Searcher:
    profile = build_profile(tables, sheet)
    # Equal attacks share one profile, and so its cache.
    attacks_by_spec = {spec: _build_attack(tables, spec) for spec in profile.attacks}
    dice, level = profile.hit_dice.to_dice(tables.numbers.hit_die), profile.hit_dice.level
    # RULING: until the referee has rolled them, HP are the mean, rounded up.
    hp = profile.hp or max(ceil(dice.dice_count * (dice.sides + 1) / 2) + dice.bonus, 1)
    fighter = Searcher(entrant, hp, [attacks_by_spec[spec] for spec in profile.attacks])
    fighter.level, fighter.ac, fighter.metal = level, profile.ac, bool(profile.metal)
    # RULING: the bonus rounds up, since the source's first-level burly has 1.
    fighter.bonus = ceil(level / tables.types[sheet.type].levels_per_bonus)
    return fighter


def _build_attack(tables: SearchersTables, spec: AttackSpec) -> AttackProfile:
    modifier, bonus = tables.weights[spec.weight].die_modifier, spec.dice.bonus
    dice = summed(spec.dice.dice_count, spec.dice.sides)
    return AttackProfile(spec.name, spec.weight, modifier, spec.bludgeoning, dice, bonus)
