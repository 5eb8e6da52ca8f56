"""The story of a recap: each round's highlights, and one sentence of totals."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from statplay.kit.formatting import format_list
from statplay.kit.text import Line, Span, line
from statplay.referee.attribution import StoredEvent

MAX_LISTED_NAMES = 8


@dataclass(frozen=True)
class Chapter:
    """One round, or consecutive rounds that have no highlights."""

    first_round: int
    last_round: int
    lines: list[Line]

    def format_heading(self) -> str:
        if self.first_round == self.last_round:
            return f"Round {self.first_round}"
        return f"Rounds {self.first_round} to {self.last_round}"


class Phrase(NamedTuple):
    """The predicate of a sentence about one or several fighters."""

    singular_verb: str
    plural_verb: str
    complement: str

    def format_sentence(self, names: list[str]) -> str:
        return f"{format_names(names)} {self.plural_verb if len(names) > 1 else self.singular_verb} {self.complement}."


def describe_ruling(event: StoredEvent) -> Phrase | None:
    """Return None unless `event` is a GM command's result for its `fighter`. Every value used is public."""
    match event["type"]:
        case "EffectApplied":
            return Phrase("gains", "gain", f"the effect {event['effect']}")
        case "AwayChanged":
            return Phrase("is", "are", "away" if event["away"] else "back")
        case "GmDamaged":
            return Phrase("is", "are", f"hit for {event['damage']:,}")
        case "GmHealed":
            return Phrase("is", "are", f"healed for {event['amount']:,}")
    return None


@dataclass
class RoundSummary:
    highlights: list[Line] = field(default_factory=list)
    damage_by_side: Counter[str] = field(default_factory=Counter)
    # The amount, the source's name and the target's name.
    largest_hit: tuple[int, str, str] = (0, "", "")
    _knockout_line_index: int | None = None

    def add_knockout(self, sentence: Line) -> None:
        """Consecutive knock-outs share one line."""
        if self._knockout_line_index == len(self.highlights) - 1:
            sentence = line(self.highlights.pop(), " ", sentence)
        self._knockout_line_index = len(self.highlights)
        self.highlights.append(sentence)

    def add_hit(self, amount: int, side: str, source_name: str, target_name: str) -> None:
        self.damage_by_side[side] += amount
        if amount > self.largest_hit[0]:
            self.largest_hit = (amount, source_name, target_name)

    def merge_totals(self, other: RoundSummary) -> None:
        self.damage_by_side += other.damage_by_side
        self.largest_hit = max(self.largest_hit, other.largest_hit, key=lambda hit: hit[0])

    def format_totals(self) -> Line:
        amount, source_name, target_name = self.largest_hit
        if not amount:
            return []
        sides = [f"{side} {damage:,}" for side, damage in self.damage_by_side.most_common(MAX_LISTED_NAMES) if damage]
        text = f"Damage dealt: {', '.join(sides)}. Hardest hit: {source_name} on {target_name}, for {amount:,}."
        return line(Span(text, "dim"))


class Story:
    def __init__(self) -> None:
        self.rounds: defaultdict[int, RoundSummary] = defaultdict(RoundSummary)

    def iter_chapters(self) -> Iterator[Chapter]:
        groups: list[tuple[list[int], RoundSummary]] = []
        for number, summary in sorted(self.rounds.items()):
            if groups and not summary.highlights and not groups[-1][1].highlights:
                groups[-1][0].append(number)
                groups[-1][1].merge_totals(summary)
            else:
                groups.append(([number], summary))
        for numbers, summary in groups:
            if lines := list(filter(None, [*summary.highlights, summary.format_totals()])):
                yield Chapter(numbers[0], numbers[-1], lines)


def format_names(names: list[str]) -> str:
    return format_list(names, max_count=MAX_LISTED_NAMES)
