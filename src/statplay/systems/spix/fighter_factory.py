"""Build fighters from validated sheets: the derived numbers of S4, S5 and S9 to S14."""

from math import ceil

from statplay.engine.fighter import Entrant
from statplay.systems.spix.fighter import PLAIN, Affliction, AttackProfile, Character, Loadout
from statplay.systems.spix.sheet import CLAWS, UNARMED, SpixSetup, SpixSheet, find_class, get_build
from statplay.systems.spix.tables import HEALING, Build


def build_fighter(setup: SpixSetup, entrant: Entrant, sheet: SpixSheet) -> Character:
    tables, switches, numbers = setup.tables, setup.rules, setup.tables.numbers
    row, build = find_class(setup, sheet), get_build(setup, sheet)
    health = row or tables.classless
    base_hp, per_point = health.hp, numbers.hp_per_sufferance
    if switches.extended_health:
        base_hp, per_point = health.extended_hp, numbers.extended_hp_per_sufferance
    bare_hands = CLAWS if row and row.companion else UNARMED
    loadouts = _build_loadouts(setup, build, bare_hands)
    fighter = Character(entrant, base_hp + per_point * build.sufferance, loadouts)
    fighter.base_hp = base_hp
    fighter.max_fighter_index = len(setup.sheets) - 1
    fighter.agility, fighter.intelligence = build.agility, build.intelligence
    fighter.shield = tables.shields[build.shield].defense if build.shield else 0
    gear_defense = tables.armor[build.armor].defense + fighter.shield
    computed_defense = numbers.base_defense + build.agility + gear_defense
    fighter.uncapped_defense = computed_defense if sheet.defense is None else sheet.defense
    if switches.exhaustion:
        fighter.exhausted_at = health.exhaustion - build.sufferance
    if row and row.healing != "none":
        fighter.healing = HEALING.index(row.healing) if switches.class_healing else PLAIN
    if switches.unpredictable_magic:
        fighter.afflictions = [
            Affliction(name, effect.damage, effect.roll_penalty, effect.defense_penalty)
            for name, effect in tables.effects.items()
        ]
    fighter.turns = [0] * len(fighter.afflictions)
    _add_attacks(setup, fighter, build, casts=sheet.caster or bool(row and row.casts))
    return fighter


def _add_attacks(setup: SpixSetup, fighter: Character, build: Build, *, casts: bool) -> None:
    numbers = setup.tables.numbers
    if build.shield:
        base, maximum = numbers.bash_base, numbers.bash_max
        fighter.bash = AttackProfile("shield", "might", build.might, base, maximum)
    if build.ranged:
        row = setup.tables.weapons[build.ranged]
        fighter.shot = _build_ranged(build.ranged, build.agility, row.base)
        if row.multifire:
            fighter.volley = _build_ranged(build.ranged, ceil(build.agility / 2), row.base // 2)
    if casts:
        damage = numbers.spell_damage + build.intelligence
        fighter.spell = _build_ranged("spell", build.agility, damage)
        fighter.wild_spell = _build_ranged("spell", build.agility, damage // 2)


def _build_loadouts(setup: SpixSetup, build: Build, bare_hands: str) -> list[Loadout]:
    weapons, numbers = setup.tables.weapons, setup.tables.numbers

    def build_melee(name: str, penalty: int = 0) -> AttackProfile:
        row = weapons[name]
        breaks = setup.rules.shield_breaking and row.kind == "two-handed" and not row.spares_shields
        return AttackProfile(name, "might", build.might, row.base, row.max or row.base, penalty, breaks)

    def build_throw(name: str) -> AttackProfile | None:
        # RULING: the text names no stat for a throw; like every ranged attack it adds agility.
        natural = weapons[name].kind == "natural"
        return None if natural else _build_ranged(name, build.agility, numbers.throw_damage)

    main = build.weapon or bare_hands
    armed = main != bare_hands
    loadouts = [Loadout(build_melee(main), [], build_throw(main), armed)]
    if loadouts[0].thrown:
        loadouts.append(Loadout(build_melee(bare_hands), [], None, False))
    if build.offhand:
        penalty, base = numbers.dual_wield_penalty, weapons[build.offhand].base
        second = AttackProfile(build.offhand, "might", ceil(build.might / 2), base, base, penalty)
        paired = [build_melee(main, penalty), second]
        loadouts.insert(0, Loadout(build_melee(main), paired, build_throw(build.offhand), True))
    return loadouts


def _build_ranged(weapon: str, agility: int, damage: int) -> AttackProfile:
    return AttackProfile(weapon, "agility", agility, damage, damage)
