"""Build fighters from validated sheets."""

from statplay.engine.fighter import Entrant
from statplay.kit.name_matching import find_choice
from statplay.systems.pool.fighter import ATTRIBUTES, NO_TRAIT, SHIELD, TRAITS, Action, Mage, Trait
from statplay.systems.pool.sheet import PoolSetup, PoolSheet, Spell, Weapon

UNARMED = "unarmed"


def build_fighters(setup: PoolSetup) -> list[Mage]:
    # Every side's spells count, since the GM may move a fighter who bears one to another side.
    bounds = [(0, 1)] * len(TRAITS)
    for spell in (spell for sheet in setup.sheets for spell in sheet.spells):
        if (index := _get_boosted_trait(spell)) != NO_TRAIT:
            max_boost, max_turns = bounds[index]
            bounds[index] = max(max_boost, spell.power), max(max_turns, spell.turns)
    unarmed = Weapon.model_construct(name=UNARMED, **dict(setup.tables.unarmed))
    return [_build_fighter(setup, entrant, sheet, bounds, unarmed) for entrant, sheet in setup.entrants]


def _build_fighter(
    setup: PoolSetup, entrant: Entrant, sheet: PoolSheet, bounds: list[tuple[int, int]], unarmed: Weapon
) -> Mage:
    ratings = [*(getattr(sheet, name) for name in ATTRIBUTES), sheet.ward]
    traits = [Trait(name, ratings[index], *bounds[index]) for index, name in enumerate(TRAITS)]
    carried = list(sheet.weapons)
    if not find_choice(UNARMED, [weapon.name for weapon in carried]):
        carried.append(unarmed)
    weapons = [
        Action(weapon.name, index, False, weapon.power, weapon.speed, NO_TRAIT, 0)
        for index, weapon in enumerate(carried)
    ]
    spells = [
        Action(spell.name, index, True, spell.power, spell.speed, _get_boosted_trait(spell), spell.turns)
        for index, spell in enumerate(sheet.spells)
    ]
    fighter = Mage(entrant, setup.tables.ranks[str(sheet.rank)], traits, weapons + spells)
    fighter.armor = sheet.armor
    attack_spells = [spell for spell in spells if spell.raises == NO_TRAIT]
    if attack_spells and not sheet.weapons:
        fighter.default_action = attack_spells[0]
    return fighter


def _get_boosted_trait(spell: Spell) -> int:
    if spell.attribute:
        return TRAITS.index(spell.attribute)
    return SHIELD if spell.kind == "shield" else NO_TRAIT
