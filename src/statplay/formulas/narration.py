"""Narration of a custom system's events. A definition's labels are plain text."""

from collections.abc import Iterable

from statplay.engine.events import Event
from statplay.engine.fighter import NO_FIGHTER, Fighter
from statplay.formulas import events
from statplay.formulas.fighter import FormulaFighter
from statplay.formulas.rules import FormulaBattle
from statplay.kit.formatting import format_count
from statplay.kit.narrator import Narrator
from statplay.kit.text import Line, Span, line


class FormulaNarrator(Narrator[FormulaBattle, FormulaFighter]):
    def narrate(self, event: Event) -> list[Line]:
        match event:
            case events.ActionUsed():
                return [self._narrate_action(event)]
            case events.DefenseRolled(defender, target, attacker, action, roll):
                verb = " defends" if defender is target else f" covers {target.name}"
                start = line(self.name(defender), f"{verb} against {attacker.name}'s {action}")
                return [line(start, self._format_roll(defender, roll), ".")]
            case events.OutcomeSelected():
                return self._narrate_outcome(event)
            case events.DamageDealt(attacker, target, damage, reveals_hp):
                amount = "" if reveals_hp and self.hides(attacker, target) else f"{damage} "
                return [line(self.name(target), " takes ", Span(f"{amount}damage", "bad"), ".")]
            case events.HealingDone(healer, target, healing, reveals_hp):
                amount = "" if reveals_hp and self.hides(healer, target) else f" for {healing}"
                return [line(self.name(target), " is ", Span(f"healed{amount}", "good"), ".")]
            case events.HpPaid(fighter, cost):
                return [line(self.name(fighter), f" pays {cost} {self.get_label('hp')}.")]
            case events.ResourceChanged(fighter, resource, before, after):
                text = f"{fighter.name}'s {self.get_label(resource)}: {before} → {after}."
                return [] if self.hides(fighter) else [line(Span(text, "dim"))]
        return super().narrate(event)

    def narrate_events(self, event_log: Iterable[Event]) -> list[Line]:
        """Append each amount to the line of its outcome."""
        groups: list[list[Event]] = [[]]
        for event in event_log:
            previous = groups[-1][-1] if groups[-1] else None
            follows_label = isinstance(previous, events.OutcomeSelected) and self._narrate_outcome(previous)
            if follows_label and isinstance(event, events.DamageDealt | events.HealingDone):
                groups.append([])
            groups[-1].append(event)
        lines = super().narrate_events(groups[0])
        for group in groups[1:]:
            first_line, *other_lines = super().narrate_events(group)
            lines[-1:] = [line(lines[-1], " ", first_line), *other_lines]
        return lines

    def _narrate_action(self, event: events.ActionUsed) -> Line:
        targets = "" if event.targets == (event.actor,) else f" on {self.format_names(event.targets, 8)}"
        parameters = ", ".join(f"{term.cause} {term.amount}" for term in event.parameters)
        details = f" ({parameters})" if parameters and not self.hides(event.actor) else ""
        roll = self._format_roll(event.actor, event.roll) if event.roll else ""
        return line(self.name(event.actor), f" uses {event.action}{targets}{details}", roll, ".")

    def _narrate_outcome(self, event: events.OutcomeSelected) -> list[Line]:
        label = event.label or ("no effect" if event.is_empty else "")
        parts = [line(Span(label[0].upper() + label[1:], "strong"), ".")] if label else []
        for roll in event.rolls:
            parts.append(line(roll.purpose.capitalize(), self._format_roll(event.actor, roll), "."))
        if parts and event.is_one_of_several:
            parts.insert(0, line(self.name(event.target), ":"))
        return [line(parts[0], *(line(" ", part) for part in parts[1:]))] if parts else []

    def _format_roll(self, roller: Fighter, roll: events.RollReport) -> Line:
        """Format `: 14 + 2 offense = 16`, or only the faces if a secret NPC's numbers take part."""
        if self.hides(roller, *roll.sources):
            return line(f": {roll.dice}" if roll.dice else "")
        breakdown = roll.breakdown + self.format_terms(roll.terms)
        return line(": ", "" if breakdown == str(roll.total) else f"{breakdown} = ", Span(str(roll.total), "strong"))

    def numbers(self, fighter: FormulaFighter) -> dict[str, int]:
        return {pool.name: pool.amount for pool in fighter.resources}

    def effects(self, fighter: FormulaFighter) -> list[str]:
        labels = []
        for slot in [] if self.hides(fighter) else fighter.counted_slots:
            if slot.uses_left < slot.action.uses:
                labels.append(f"{slot.action.name}: {format_count(slot.uses_left, 'use')} left")
            if slot.cooldown_left:
                labels.append(f"{slot.action.name} on cooldown")
        return labels

    def derived(self, fighter: FormulaFighter) -> dict[str, int | str]:
        actions = ", ".join(slot.action.name for slot in fighter.action_slots)
        return {**fighter.stats, **self.numbers(fighter), "actions": actions}

    def prompt(self) -> str:
        if self.battle.asked == NO_FIGHTER:
            return super().prompt()
        attacker = self.battle.fighters[self.battle.active_index]
        return f"a defense against {attacker.name}'s {self.battle.get_pending_action().name}"
