"""The recap of a fight: a short story by round, then each player's totals.

It reads only stored entries, so it works for every system and for fights of earlier releases.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from typing import Any

from statplay.engine.events import RoundBegan
from statplay.kit.narrator import format_verdict
from statplay.kit.text import Block, Heading, Line, Span, Table, line, to_plain_text
from statplay.referee.attribution import Cause, CauseFinder, StoredEvent
from statplay.referee.entry import Entry
from statplay.referee.fight import Fight
from statplay.referee.fight_state import SHEET_PREFIX
from statplay.referee.recap_story import Chapter, Phrase, Story, describe_ruling, format_names
from statplay.referee.recap_totals import FighterTotals, compute_public_amount, find_public_roll
from statplay.referee.record import list_effective_entries
from statplay.referee.visibility import get_visible_lines
from statplay.rendering.dialects import render_blocks, render_parts

_COLUMNS = ["Player", "Dealt", "Taken", "Healing", "KOs", "Fell", "Best roll", "Luck"]
_LUCK_NOTE = "Luck is the average percentile of a player's rolls, above or below the expected 50."


@dataclass(frozen=True)
class PlayerRecap:
    """`healing` is HP restored by this fighter. `luck` is from -50 to 50, or None without rolls."""

    name: str
    side: str
    damage_dealt: int
    damage_taken: int
    healing: int
    knockout_count: int
    times_out: int
    best_roll: str
    luck: int | None
    roll_count: int


@dataclass(frozen=True)
class Recap:
    """`result` is empty while the fight is not over."""

    title: str
    chapters: Sequence[Chapter]
    result: str
    players: Sequence[PlayerRecap]

    def __str__(self) -> str:
        return self.render()

    def render(self, dialect: str = "text") -> str:
        return render_blocks(self.build_blocks(), dialect)

    def render_parts(self, dialect: str, max_length: int | None = None) -> list[str]:
        """Render in parts of at most `max_length` characters, by default the limit of `dialect`."""
        return render_parts(self.build_blocks(), dialect, max_length)

    def build_blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading(self.title)]
        for chapter in self.chapters:
            blocks += [[], line(Span(chapter.format_heading(), "strong")), *chapter.lines]
        blocks += [[], line(Span(self.result or "The fight is not over yet.", "strong")), []]
        has_rolls = any(player.roll_count for player in self.players)
        columns = _COLUMNS if has_rolls else _COLUMNS[:-2]
        rows = [
            [player.name, *astuple(player)[2:8], "" if player.luck is None else player.luck][: len(columns)]
            for player in self.players
        ]
        return [*blocks, Table(columns, rows), *([line(Span(_LUCK_NOTE, "dim"))] if has_rolls else [])]

    def data(self) -> dict[str, Any]:
        chapters = [vars(chapter) | {"lines": list(map(to_plain_text, chapter.lines))} for chapter in self.chapters]
        players = list(map(asdict, self.players))
        return {"title": self.title, "chapters": chapters, "result": self.result, "players": players}


def build_recap(fight: Fight, *, gm: bool = False) -> Recap:
    """Summarize `fight` without its undone entries. Without `gm`, use only what players were shown."""
    head = fight.refresh()
    builder = _RecapBuilder(fight, gm)
    for entry in list_effective_entries(fight.record.iter_entries(0, head.number + 1)):
        builder.add_entry(entry)
    title, result = fight.setup.title or fight.setup.system.title, format_verdict(fight.fight_state.winner)
    return Recap(title, list(builder.story.iter_chapters()), result if fight.over else "", builder.list_players())


class _RecapBuilder:
    def __init__(self, fight: Fight, gm: bool) -> None:
        self.setup, self.gm = fight.setup, gm
        self.narrator = fight.fight_state.build_narrator(gm=False)
        self.story = Story()
        self.totals: defaultdict[int, FighterTotals] = defaultdict(FighterTotals)
        # Events store the name that a fighter had at the time, which `gm set` can change.
        self.indexes_by_name: dict[str, int] = {}
        self.hidden_indexes: set[int] = set()
        self.cause_finder = CauseFinder(self.indexes_by_name)

    def add_entry(self, entry: Entry) -> None:
        arrivals = self._update_sheets(entry)
        rounds = [entry.round, *(event["number"] for event in entry.events if event["type"] == "RoundBegan")]
        self._add_emotes(entry, rounds)
        # A wave belongs to the round that it starts.
        self._add_new_fighters(entry, arrivals, rounds[1] if "wave" in entry.data and rounds[1:] else entry.round)
        self._add_gm_events(entry)
        self._add_events(entry)
        self._add_rolls(entry)

    def list_players(self) -> list[PlayerRecap]:
        """List the fighters who are not NPCs, or every fighter if all are NPCs."""
        sheets = dict(enumerate(self.setup.sheets))
        players = {index: sheet for index, sheet in sheets.items() if not sheet.npc} or sheets
        return [
            PlayerRecap(
                name=sheet.name,
                side=self.setup.get_side(sheet),
                damage_dealt=(totals := self.totals[index]).damage_dealt,
                damage_taken=totals.damage_taken,
                healing=totals.healing,
                knockout_count=totals.knockout_count,
                times_out=totals.times_out,
                best_roll=totals.format_best_roll(),
                luck=totals.compute_mean_luck(),
                roll_count=len(totals.rolls),
            )
            for index, sheet in players.items()
        ]

    def _update_sheets(self, entry: Entry) -> list[int]:
        """Track names and secrecy. Return the indexes of the fighters who join after the start."""
        arrivals = []
        for key, (before, after) in entry.changes.items():
            if key.startswith(SHEET_PREFIX) and after:
                index = self.indexes_by_name[after["name"]] = int(key.removeprefix(SHEET_PREFIX))
                self.hidden_indexes.discard(index)
                if after.get("secret") and not self.gm:
                    self.hidden_indexes.add(index)
                if before is None and entry.kind != "start":
                    arrivals.append(index)
        return sorted(arrivals)

    def _add_emotes(self, entry: Entry, rounds: list[int]) -> None:
        """Add emotes and the GM's public notes. One entry, such as a paste, may span several `rounds`."""
        number, *later_rounds = rounds
        for spans in get_visible_lines(entry, gm=False):
            if later_rounds and spans in self.narrator.narrate(RoundBegan(later_rounds[0])):
                number = later_rounds.pop(0)
            elif any(span.style == "emote" for span in spans):
                self._add_highlight(number, spans)

    def _add_new_fighters(self, entry: Entry, indexes: list[int], round_number: int) -> None:
        if wave := entry.data.get("wave"):
            title = f"Wave {wave['number']}: {wave['name']}" if wave["name"] else f"Wave {wave['number']}"
            self._add_highlight(round_number, line(Span(title, "strong")))
        names_by_side = defaultdict(list)
        for index in indexes:
            names_by_side[self._get_side(index)].append(self._get_name(index))
        for side, names in names_by_side.items():
            phrase = Phrase("joins", "join", "the fight" if names == [side] else f"the fight, for {side}")
            self._add_highlight(round_number, line(phrase.format_sentence(names)))

    def _add_gm_events(self, entry: Entry) -> None:
        """Add one line per GM ruling, however many fighters it applies to."""
        names_by_phrase = defaultdict(list)
        for event in entry.events:
            # A custom system's actions apply effects too, which are not highlights.
            is_action_effect = event["type"] == "EffectApplied" and not entry.canonical_text.startswith("gm effect ")
            if not is_action_effect and (phrase := describe_ruling(event)):
                names_by_phrase[phrase].append(self._get_name(self.indexes_by_name[event["fighter"]]))
        for phrase, names in names_by_phrase.items():
            self._add_highlight(entry.round, line(phrase.format_sentence(names)))

    def _add_events(self, entry: Entry) -> None:
        round_number, causes = entry.round, self.cause_finder.find_causes(entry)
        out_names = {event["fighter"] for event in entry.events if event["type"] == "WentOut"}
        last_changes = {e["fighter"]: e for e in entry.events if e["type"] == "HealthChanged"}
        for index, event in enumerate(entry.events):
            match event["type"]:
                case "RoundBegan":
                    round_number = event["number"]
                case "HealthChanged":
                    is_lethal = event["fighter"] in out_names and last_changes[event["fighter"]] is event
                    self._add_hp_change(entry, round_number, event, causes[index], is_lethal=is_lethal)
                case "CallClosed":
                    self._add_highlight(round_number, self._format_call(event))
                case "WentOut":
                    self._add_knockout(round_number, event, causes[index].source_index)

    def _format_call(self, event: StoredEvent) -> Line:
        title = line("The GM calls for ", Span(event["label"], "strong"))
        passed, failed = (
            [self._get_name(self.indexes_by_name[name]) for name in event[outcome]] for outcome in ("passed", "failed")
        )
        if passed and failed:
            return line(title, f". Passed: {format_names(passed)}. Failed: {format_names(failed)}.")
        return line(title, ". All pass." if passed else ". All fail." if failed else ".")

    def _add_hp_change(
        self, entry: Entry, round_number: int, change: StoredEvent, cause: Cause, *, is_lethal: bool
    ) -> None:
        target, source = self.indexes_by_name[change["fighter"]], cause.source_index
        amount, is_healing = abs(change["after"] - change["before"]), change["after"] > change["before"]
        if target in self.hidden_indexes:
            amount = compute_public_amount(entry, change, cause, is_capped=is_lethal or is_healing)
        if is_healing:
            if source is not None:
                self.totals[source].healing += amount
            return
        self.totals[target].damage_taken += amount
        if source is not None:
            self.totals[source].damage_dealt += amount
            summary = self.story.rounds[round_number]
            summary.add_hit(amount, self._get_side(source), self._get_name(source), self._get_name(target))

    def _add_knockout(self, round_number: int, event: StoredEvent, source: int | None) -> None:
        target = self.indexes_by_name[event["fighter"]]
        name = Span(self._get_name(target), "name")
        if not event["how"]:
            self.totals[target].times_out += 1
        if source is None:
            self.story.rounds[round_number].add_knockout(
                line(name, f" {event['how'] or f'is {self.setup.out_means}'}.")
            )
        else:
            self.totals[source].knockout_count += 1
            source_name = Span(self._get_name(source), "name")
            self.story.rounds[round_number].add_knockout(line(source_name, " takes out ", name, "."))

    def _add_rolls(self, entry: Entry) -> None:
        for roll in [] if "refused" in entry.data else entry.dice:
            index = roll.roller_index
            if index is None or index in self.hidden_indexes or roll.purpose == "HP":
                continue
            if visible := (find_public_roll(roll) if self.hidden_indexes else roll):
                self.totals[index].rolls.append(visible)

    def _add_highlight(self, round_number: int, spans: Line) -> None:
        self.story.rounds[round_number].highlights.append(spans)

    def _get_name(self, index: int) -> str:
        return str(self.setup.sheets[index].name)

    def _get_side(self, index: int) -> str:
        return self.setup.get_side(self.setup.sheets[index])
