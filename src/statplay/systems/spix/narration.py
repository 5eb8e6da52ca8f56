"""Narration of Spix's events."""

from statplay.engine.events import Event
from statplay.kit.formatting import format_count
from statplay.kit.narrator import Narrator
from statplay.kit.text import Line, Span, line
from statplay.systems.spix import events
from statplay.systems.spix.fighter import BOTCH, CRITICAL, AttackProfile, Character
from statplay.systems.spix.rules import SpixBattle

ACTIONS = {
    "attack": "attacks",
    "shoot": "shoots at",
    "cast": "casts at",
    "throw": "throws at",
    "bash": "bashes",
    "multifire": "multifires at",
}
# S18, keyed by minimum damage.
HIT_ADJECTIVES = {10: "crushing", 7: "heavy", 5: "solid", 3: "grazing", 0: "light"}
# S18, keyed by `Wounded.injured` and `Wounded.may_scar`.
WOUND_DESCRIPTIONS = {
    (False, False): "is only shaken",
    (True, False): "is really injured",
    (False, True): "takes a physical wound; it may scar",
    (True, True): "is really injured, with a physical wound; it may scar",
}


class SpixNarrator(Narrator[SpixBattle, Character]):
    def narrate(self, event: Event) -> list[Line]:
        match event:
            case events.Struck():
                return [line(self._format_roll(event), " ", self._format_result(event))]
            case events.Wasted(attacker, weapon, thrown):
                faces = self.format_breakdown(attacker, thrown, (), thrown.value)
                subject = line(self.name(attacker), f"'s second roll ({weapon}), ")
                return [line(subject, faces, ", is not needed.")]
            case events.Wounded():
                return [line(Span(self._format_wound(event), "dim"))]
            case events.ShieldDamaged(fighter, left):
                return [line(self.name(fighter), f"'s shield {'is dented' if left else 'breaks'}.")]
            case events.Afflicted(fighter, effect, turns):
                duration = format_count(turns, "turn")
                return [line(self.name(fighter), f" is {effect} for {duration}.")]
            case events.Suffered(fighter, effect, damage):
                result = Span(f"{damage} damage.", "bad")
                return [line(self.name(fighter), f" is {effect}: ", result)]
            case events.Recovered(fighter, effect):
                return [line(Span(f"{fighter.name} is no longer {effect}.", "dim"))]
            case events.HealChecked():
                return [self._narrate_heal(event)]
            case events.HealShared(healer, target, amount, later):
                text = f"{healer.name}'s heal gives {amount} to {target.name}"
                if later:
                    text += f" now, and {later} at the start of {healer.name}'s next turn"
                return [line(f"{text}.")]
        return super().narrate(event)

    def _format_roll(self, event: events.Struck) -> Line:
        weapon = "" if event.verb in ("cast", "bash") else f" ({event.weapon})"
        action = line(f" {ACTIONS[event.verb]} ", self.name(event.target), f"{weapon}: ")
        breakdown = self.format_breakdown(event.attacker, event.thrown, event.terms, event.total)
        defense = f" vs {self.get_label('defense')} {event.defense}"
        if terms := self.format_terms(event.defense_terms):
            defense += f" ({event.defense - sum(term.amount for term in event.defense_terms)}{terms})"
        suffix = "." if self.hides(event.target) else f"{defense}."
        return line(self.name(event.attacker), action, breakdown, suffix)

    def _format_result(self, event: events.Struck) -> Line:
        if event.damage is None:
            return line("Miss: a natural 3." if event.thrown.value == BOTCH else "Miss.")
        critical = event.thrown.value == CRITICAL
        hit = Span(f"{'Critical hit' if critical else 'Hit'} for {event.damage}", "bad")
        if self.hides(event.attacker, event.target):
            return line(hit, ".")
        margin = max(event.total - event.defense, 0)
        parts = []
        if event.extra:
            suffix = ", its most" if 0 < event.extra < margin else ""
            cause = "margin" if event.extra > 0 else "over the cap"
            parts.append(f"{event.base} base {event.extra:+} {cause}{suffix}")
        if critical:
            parts.append(f"{event.base + event.extra} × 1.5 for a natural 18")
        return line(hit, f" ({'; '.join(parts)})." if parts else ".")

    def _format_wound(self, event: events.Wounded) -> str:
        adjective = next(word for damage, word in HIT_ADJECTIVES.items() if event.damage >= damage)
        if self.hides(event.fighter):
            return f"A {adjective} blow."
        description = WOUND_DESCRIPTIONS[event.injured, event.may_scar]
        return f"A {adjective} blow: {event.fighter.name} {description}."

    def _narrate_heal(self, event: events.HealChecked) -> Line:
        breakdown = self.format_breakdown(event.healer, event.thrown, event.terms, event.total)
        targets = self.format_names(event.targets)
        start = line(self.name(event.healer), f" heals {targets}: ", breakdown, ". ")
        if not event.amount:
            return line(start, f"It fails: the check must be above {event.above}.")
        melee = " in melee" if event.in_melee else ""
        formula = f" ({event.total - event.above} above {event.above}, {event.rate} each{melee})"
        details = "" if self.hides(event.healer) else formula
        return line(start, Span(f"Heals {event.amount}", "good"), f"{details}.")

    def numbers(self, fighter: Character) -> dict[str, int]:
        heals = {"heals": fighter.get_heals_left()} if fighter.get_max_heals() else {}
        return {"defense": self.battle.compute_defense(fighter), **heals}

    def effects(self, fighter: Character) -> list[str]:
        conditions = {
            "exhausted": fighter.is_exhausted() and not self.hides(fighter),
            "in melee": fighter.engaged and not self.battle.over,
            "shield dented": fighter.shield_damage and fighter.get_shield_hp(),
            "shield broken": fighter.shield and not fighter.get_shield_hp(),
            f"threw {format_count(fighter.weapons_thrown, 'weapon')}": fighter.weapons_thrown,
            f"{fighter.pending_heal} healing to come": fighter.pending_heal,
        }
        afflicted = zip(fighter.afflictions, fighter.turns, strict=True)
        return [f"{affliction.name} for {format_count(turns, 'turn')}" for affliction, turns in afflicted if turns] + [
            condition for condition, is_active in conditions.items() if is_active
        ]

    def derived(self, fighter: Character) -> dict[str, int | str]:
        loadout = fighter.get_loadout()
        profiles = [*(loadout.paired or [loadout.single]), fighter.shot, fighter.spell]
        attacks = "; ".join(self._format_attack(attack) for attack in profiles if attack)
        return {**self.numbers(fighter), "attacks": attacks}

    def _format_attack(self, attack: AttackProfile) -> str:
        min_damage = self.battle.ruleset.compute_plain_damage(attack, 0)
        max_damage = self.battle.ruleset.compute_plain_damage(attack, attack.max_damage)
        damage = f"{min_damage} to {max_damage}" if max_damage > min_damage else str(min_damage)
        return f"{attack.weapon} {attack.bonus - attack.penalty:+} for {damage}"
