"""Build a fighter from a validated sheet."""

from statplay.engine.fighter import Entrant
from statplay.kit.name_matching import normalize_name_keeping_accents
from statplay.systems.three_s import sheet as sheets
from statplay.systems.three_s.fighter import Attack, Character
from statplay.systems.three_s.shapes import LINEAR, RADIUS, SHAPES
from statplay.systems.three_s.sheet import Skill, Spell, ThreeSSetup, ThreeSSheet, Weapon, get_skill

FISTS = "fists"


def build_fighter(
    setup: ThreeSSetup, entrant: Entrant, sheet: ThreeSSheet, cell_names: list[str], cell: int
) -> Character:
    tables = setup.tables
    hp, mp = sheets.get_level_hp(tables, sheet.level), sheets.get_max_mp(tables, sheet)
    fighter = Character(entrant, hp, mp, cell_names)
    weapons = list(sheet.weapons)
    if all(normalize_name_keeping_accents(weapon.name) != FISTS for weapon in weapons):
        weapons.append(Weapon.model_construct(name=FISTS, damage=tables.numbers.fists_damage))
    fighter.weapons = [_build_weapon(setup, sheet, weapon) for weapon in weapons]
    fighter.spells = [_build_spell(setup, sheet, spell) for spell in sheet.spells]
    fighter.dr = sheet.dr
    fighter.mr = sheets.get_magic_resistance(tables, sheet)
    fighter.guard = get_skill(sheet, "endurance") + sheet.block
    fighter.heal = get_skill(sheet, "heal")
    fighter.security = get_skill(sheet, "security")
    fighter.weaknesses = list(sheet.weak)
    fighter.resistances = list(sheet.resists)
    fighter.undead = sheet.undead
    fighter.may_start_near = sheet.near
    fighter.cell = cell
    return fighter


def _build_weapon(setup: ThreeSSetup, sheet: ThreeSSheet, weapon: Weapon) -> Attack:
    shape = SHAPES.index(weapon.type)
    weapon_range = weapon.range or setup.tables.numbers.weapon_range
    reach = weapon_range if shape == LINEAR else 1
    attack = Attack(weapon.name, shape, weapon.damage, reach, weapon.piercing)
    attack.radius = weapon_range if shape == RADIUS else 0
    skill: Skill = "ranged" if shape == LINEAR else "melee"
    attack.skill, attack.bonus = skill, get_skill(sheet, skill)
    return attack


def _build_spell(setup: ThreeSSetup, sheet: ThreeSSheet, spell: Spell) -> Attack:
    row = getattr(setup.tables.shapes, spell.type)
    heals = setup.tables.elements[spell.element].heals
    reach = getattr(row, "reach", 1)
    attack = Attack(spell.name, SHAPES.index(spell.type), row.damage, reach, spell.piercing)
    if setup.rules.occult_adds_damage:
        attack.skill, attack.bonus = "occult", get_skill(sheet, "occult")
    attack.is_spell = True
    attack.element = spell.element
    attack.heals_living = heals == "living"
    attack.heals_undead = heals == "undead"
    attack.mp = row.mp + setup.tables.numbers.upgrade_mp * spell.upgrades
    attack.radius = getattr(row, "radius", 0) + spell.upgrades
    attack.push = spell.push
    return attack
