"""Narration of the dice-pool system's events."""

from collections.abc import Sequence

from statplay.engine.events import Event, Term, Thrown
from statplay.engine.fighter import Fighter
from statplay.kit.formatting import format_count
from statplay.kit.narrator import Narrator
from statplay.kit.text import Line, Span, line
from statplay.systems.pool import events
from statplay.systems.pool.fighter import ATTRIBUTES, NO_TRAIT, SHIELD, TRAITS, Action, Mage
from statplay.systems.pool.rules import PoolBattle


class PoolNarrator(Narrator[PoolBattle, Mage]):
    def narrate(self, event: Event) -> list[Line]:
        match event:
            case events.Attacked():
                return [self._narrate_attack(event), self._narrate_result(event)]
            case events.Enchanted():
                return [self._narrate_enchantment(event)]
            case events.Faded(bearer, raised):
                spell = self._format_spell_kind(raised)
                return [line(Span(f"{bearer.name}'s {spell} fades.", "dim"))]
        return super().narrate(event)

    def _narrate_attack(self, event: events.Attacked) -> Line:
        if event.magical:
            action = line(f" casts {event.action} at ", self.name(event.target))
        else:
            action = line(" attacks ", self.name(event.target), f" ({event.action})")
        attack = self._format_pool(event.attacker, event.attack_dice, event.attack)
        defense = self._format_pool(event.target, event.defense_dice, event.defense)
        return line(self.name(event.attacker), action, ": ", attack, " vs ", defense, ".")

    def _format_pool(self, roller: Fighter, dice: Sequence[Term], thrown: Thrown) -> Line:
        """Format a pool as `2 successes (6 1 4 2; 3 Agility +1 speed)`."""
        pool_size = "" if self.hides(roller) else self._format_sum(dice)
        text = "; ".join(filter(None, [" ".join(map(str, thrown.faces)), pool_size]))
        successes = Span(format_count(thrown.value, "success", "successes"), "strong")
        return line(successes, f" ({text})" if text else "")

    def _format_sum(self, terms: Sequence[Term]) -> str:
        return f"{terms[0].amount} {self.get_label(terms[0].cause)}{self.format_terms(terms[1:])}"

    def _narrate_result(self, event: events.Attacked) -> Line:
        if event.damage is None:
            return line("Miss: a tie." if event.attack.value == event.defense.value else "Miss.")
        hit = Span(f"Hit for {event.damage}", "bad") if event.damage else Span("Hit for nothing")
        if self.hides(event.attacker, event.target):
            return line(hit, ".")
        stars = sum(term.amount for term in event.stars)
        per_star = self.battle.ruleset.damage_per_star
        if event.damage == stars * per_star > 0:
            outcome = f" × {per_star}"
        elif event.damage or not event.stars[-1].amount:
            outcome = f", but at least {event.damage}"
        else:
            outcome = ", which a magical shield stops"
        return line(hit, f" ({self._format_sum(event.stars)} = {stars}{outcome}).")

    def _narrate_enchantment(self, event: events.Enchanted) -> Line:
        on = "" if event.bearer is event.caster else line(" on ", self.name(event.bearer))
        start = line(self.name(event.caster), f" casts {event.spell}", on)
        if self.hides(event.caster, event.bearer):
            return line(start, ": ", Span(self._format_spell_kind(event.raises), "good"), ".")
        effect = Span(self._format_effect(event.raises, event.power, event.turns), "good")
        replacing = f", in place of {self._format_amount(event.raises, event.replaced)}"
        return line(start, ": ", effect, replacing if event.replaced else "", ".")

    def _format_spell_kind(self, raised: str) -> str:
        return "shield spell" if raised == TRAITS[SHIELD] else f"{self.get_label(raised)} buff"

    def _format_amount(self, raised: str, power: int) -> str:
        return f"{self.get_label(raised)} {'' if raised == TRAITS[SHIELD] else '+'}{power}"

    def _format_effect(self, raised: str, power: int, turns: int) -> str:
        return f"{self._format_amount(raised, power)} for {format_count(turns, 'turn')}"

    def numbers(self, fighter: Mage) -> dict[str, int]:
        return {"agility": fighter.agility.get_total()}

    def effects(self, fighter: Mage) -> list[str]:
        return [
            self._format_spell_kind(trait.name)
            if self.hides(fighter)
            else self._format_effect(trait.name, trait.boost, trait.turns)
            for trait in fighter.boostable
            if trait.boost
        ]

    def derived(self, fighter: Mage) -> dict[str, int | str]:
        ratings = {trait.name: trait.rating for trait in fighter.traits if trait.name in ATTRIBUTES}
        protection = {"armor": fighter.armor, "ward": fighter.shield.rating}
        actions = [*(fighter.weapons[:-1] or fighter.weapons), *fighter.spells]
        ratings |= {name: value for name, value in protection.items() if value}
        moves = [f"{action.name}: {self._format_action(fighter, action)}" for action in actions]
        return {**ratings, "moves": "; ".join(moves)}

    def _format_action(self, fighter: Mage, action: Action) -> str:
        if action.raises != NO_TRAIT:
            return self._format_effect(TRAITS[action.raises], action.power, action.turns)
        dice = self.battle.ruleset.get_attack_trait(fighter, action).rating + action.speed
        return f"{format_count(dice, 'die', 'dice')}, power {fighter.power.rating + action.power}"
