"""Parses a move line to its candidate moves, and formats a move as a line."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from statplay import limits
from statplay.engine.battle import INITIATIVE, Battle
from statplay.engine.fighter import NO_FIGHTER, Fighter
from statplay.engine.legality import get_timing_rejection
from statplay.engine.moves import (
    ANSWER,
    CELL_KINDS,
    NO_ARGUMENT,
    NUMBER,
    OPTION,
    TARGET_KINDS,
    TURN,
    Move,
    Parameter,
    Verb,
)
from statplay.errors import Ambiguous, Busy, Forbidden, Illegal, StatplayError, Unreadable
from statplay.kit.formatting import format_list, quote_value
from statplay.kit.name_matching import normalize_name, suggest_choice
from statplay.parsing.name_index import NameIndex, index_words
from statplay.parsing.tokenizer import ReportedDie, TokenizedLine, format_faces, parse_faces

FILLER_WORDS = ("at", "on", "to", "with")
ATTACKER_KEYWORD = "against"
MAX_WORDS = 60
MIN_VERB_PREFIX = 2
_NAMED_VALUE = re.compile(r"(\w+)=([-+]?[0-9]{1,9})")
_PLAIN_WORD = re.compile(r"[^\W\d_][\w'’.-]*")


@dataclass(frozen=True)
class ParsedMove:
    """One parse of a line. `prefix_count` is the number of abbreviated names in it."""

    move: Move[Any]
    dice: list[ReportedDie] | None
    prefix_count: int = 0


def parse_move_candidates(
    battle: Battle[Any], names: NameIndex[int], line: TokenizedLine, hidden_actors: Container[int] = ()
) -> list[ParsedMove]:
    """Return the parses with the fewest abbreviations, longest names first; raise if none.

    No move of `hidden_actors` is parsed, so no error lists their weapons or spells.
    """
    return _MoveParser(battle, names, line, hidden_actors).parse_candidates()


def find_turn_error(battle: Battle[Any], actor: Fighter, timing: int) -> Illegal | None:
    reason = get_timing_rejection(battle, actor, timing)
    must_wait = battle.by_sides and actor.has_pending_turn and timing == TURN and not battle.over
    return (Busy if must_wait else Illegal)(reason) if reason else None


def format_move(battle: Battle[Any], move: Move[Any], dice: list[ReportedDie] | None = None) -> str:
    """Format the canonical line for `move`, which parses back to it."""
    words = [format_name(move.actor.name), move.verb.name, *format_arguments(battle, move)]
    if move.attacker_index != NO_FIGHTER:
        words += [ATTACKER_KEYWORD, format_name(battle.fighters[move.attacker_index].name)]
    words += [f"{name}={value}" for name, value in move.named_values]
    if move.modifier:
        words.append(f"{move.modifier:+}")
    return " ".join(words if dice is None else [*words, format_faces(dice)])


def format_arguments(battle: Battle[Any], move: Move[Any]) -> Iterator[str]:
    targets = move.get_targets()
    for parameter in move.verb.parameters:
        if parameter.kind in TARGET_KINDS and targets:
            yield format_name(targets.pop(0).name)
        elif parameter.kind in CELL_KINDS and move.cell != NO_ARGUMENT:
            yield battle.cells()[move.cell]
        elif parameter.kind == OPTION and move.option != NO_ARGUMENT:
            yield format_name(move.verb.options(battle, move.actor)[move.option])
        elif parameter.kind == NUMBER and move.number != NO_ARGUMENT:
            yield str(move.number)


def format_name(name: str) -> str:
    is_plain = _PLAIN_WORD.fullmatch(name) and "--" not in name
    return name if is_plain else '"{}"'.format(re.sub('["“”„]', "'", name))


class _MoveParser:
    """A backtracking parser that reports the furthest failure."""

    def __init__(
        self, battle: Battle[Any], names: NameIndex[int], line: TokenizedLine, hidden_actors: Container[int]
    ) -> None:
        self.hidden_actors = hidden_actors
        self.battle = battle
        self.names = names
        self.words = line.words
        self.dice = line.dice
        self.suffix_index = len(self.words)
        while self.suffix_index and (
            self.words[self.suffix_index - 1].is_faces or self._is_modifier(self.suffix_index - 1)
        ):
            self.suffix_index -= 1
        self.ambiguity: Ambiguous | None = None
        self.out_of_turn: Illegal | None = None
        self.forbidden: Forbidden | None = None
        self.failure_index = -1
        self.expected: list[NameIndex[int]] = []
        self.failure_verb: Verb[Any, Any] | None = None

    def parse_candidates(self) -> list[ParsedMove]:
        if self.suffix_index > MAX_WORDS:
            raise Unreadable("that is too long for a move. Put -- before an emote.")
        if not self.words and self.dice is None:
            raise Unreadable("there is no move here. The form is NAME VERB TARGET [DICE] -- EMOTE")
        candidates = list(self._parse_actor())
        min_prefix_count = min((candidate.prefix_count for candidate in candidates), default=1)
        if self.ambiguity and min_prefix_count:
            raise self.ambiguity
        if not candidates:
            raise self._build_error()
        best = (candidate for candidate in candidates if candidate.prefix_count == min_prefix_count)
        # A fighter and a spell with the same name format identically, but are distinct parses.
        distinct = {(format_move(self.battle, r.move, r.dice), r.move.has_target): r for r in best}
        return list(distinct.values())

    def _parse_actor(self) -> Iterator[ParsedMove]:
        for index, end, is_prefix in self._match_names(self.names, 0):
            actor = self.battle.fighters[index]
            if index in self.hidden_actors:
                self.forbidden = Forbidden(f"{actor.name} is not yours to move")
            else:
                yield from self._parse_verb(actor, end, is_prefix)
        is_asking = self.battle.asked != NO_FIGHTER
        pending = self.battle.list_answering_fighters() if is_asking else self.battle.get_pending_fighters()
        if len(pending) == 1 or is_asking:
            for actor in pending:
                if actor.index not in self.hidden_actors:
                    yield from self._parse_verb(actor, 0, 0)

    def _parse_verb(self, actor: Fighter, start: int, prefix_count: int) -> Iterator[ParsedMove]:
        has_verb = False
        for index, end, is_prefix in self._match_names(self._verbs, start):
            verb = self.battle.verbs[index]
            if not is_prefix or len(self.words[start].text) >= MIN_VERB_PREFIX:
                has_verb = True
                option = verb.default_option(self.battle, actor)
                move: Move[Any] = Move(verb, actor, None, option)
                count = prefix_count + is_prefix
                yield from self._parse_arguments(move, verb.parameters, end, count)
        if self.battle.is_initiative_phase:
            default_move: Move[Any] = Move(INITIATIVE, actor)
        elif actor in self.battle.get_pending_fighters():
            default_move = self.battle.get_usual_move(actor)
        else:
            self.out_of_turn = None if has_verb else find_turn_error(self.battle, actor, TURN)
            return
        # Without a verb, a move needs an argument or dice.
        if start < len(self.words) or self.dice is not None:
            verb = default_move.verb
            move = Move(verb, actor, None, default_move.option)
            yield from self._parse_arguments(move, verb.parameters, start, prefix_count)

    def _parse_arguments(
        self, move: Move[Any], unfilled: tuple[Parameter, ...], start: int, prefix_count: int
    ) -> Iterator[ParsedMove]:
        """Parse arguments in any order, which is possible because each kind has its own words."""
        move = move.copy()
        while start < len(self.words) and self._is_modifier(start):
            move.modifier += self.words[start].modifier or 0
            start += 1
        named = _NAMED_VALUE.fullmatch(self.words[start].text) if start < len(self.words) else None
        if named and move.verb.value_names:
            move.named_values += ((named[1].casefold(), int(named[2])),)
            yield from self._parse_arguments(move, unfilled, start + 1, prefix_count)
            return
        for extended, end, is_prefix in self._parse_attacker(move, start):
            yield from self._parse_arguments(extended, unfilled, end, prefix_count + is_prefix)
        target_parameters = [parameter for parameter in unfilled if parameter.kind in TARGET_KINDS]
        for parameter in unfilled if start < len(self.words) else ():
            if parameter not in target_parameters[1:]:
                rest = tuple(other for other in unfilled if other is not parameter)
                for extended, end, is_prefix in self._parse_argument(move, parameter, start):
                    yield from self._parse_arguments(extended, rest, end, prefix_count + is_prefix)
        if start >= self.suffix_index:
            yield from self._parse_suffix(move, start, prefix_count)
        elif unfilled and start + 1 < self.suffix_index and self._is_filler(start):
            yield from self._parse_arguments(move, unfilled, start + 1, prefix_count)
        self._record_failure(start, None, move.verb)

    def _parse_attacker(self, move: Move[Any], start: int) -> Iterator[tuple[Move[Any], int, int]]:
        """Parse the name that selects the exchange of an answer: its attacker's, or for a stand-in its defender's."""
        if move.verb.timing != ANSWER or move.attacker_index != NO_FIGHTER or start >= len(self.words):
            return
        has_target = any(parameter.kind in TARGET_KINDS for parameter in move.verb.parameters)
        if self.words[start].text.casefold() == ATTACKER_KEYWORD:
            start += 1
        elif has_target or not self.battle.by_sides:
            return
        for index, end, is_prefix in self._match_names(self.names, start):
            covered = (
                exchange.attacker_index
                for exchange in self.battle.list_exchanges()
                if index in exchange.defender_indexes and move.actor.index in exchange.stand_in_indexes
            )
            yield _replace_fields(move, attacker_index=next(covered, index)), end, is_prefix

    def _parse_argument(
        self, move: Move[Any], parameter: Parameter, start: int
    ) -> Iterator[tuple[Move[Any], int, int]]:
        word = self.words[start]
        if parameter.kind in TARGET_KINDS:
            for index, end, is_prefix in self._match_names(self.names, start):
                yield move.copy_with_target(self.battle.fighters[index]), end, is_prefix
        # A fighter's name takes precedence over an identical cell name.
        is_fighter_name = parameter.kind in TARGET_KINDS and self.names.match_exact(word.text)
        if parameter.kind in CELL_KINDS and not is_fighter_name:
            self._record_failure(start, self._cells)
            for cell in self._cells.match_exact(word.text):
                yield _replace_fields(move, cell=cell), start + 1, 0
        if parameter.kind == OPTION:
            # A lower-case label, such as `single`, is a literal value and not a noun.
            noun = parameter.label.lower() if parameter.label.isupper() else "option"
            options = index_words(noun, move.verb.options(self.battle, move.actor))
            for option, end, is_prefix in self._match_names(options, start):
                yield _replace_fields(move, option=option), end, is_prefix
        if parameter.kind == NUMBER and word.is_faces and word.text.isdecimal():
            yield _replace_fields(move, number=int(word.text)), start + 1, 0

    def _parse_suffix(self, move: Move[Any], start: int, prefix_count: int) -> Iterator[ParsedMove]:
        rest = self.words[start:]
        faces = parse_faces(" ".join(word.text for word in rest if word.is_faces))
        modifier = move.modifier + sum(word.modifier or 0 for word in rest)
        if abs(modifier) > limits.MAX_MODIFIER:
            raise Unreadable(f"a modifier is at most {limits.MAX_MODIFIER}, up or down")
        if not (faces and self.dice is not None):
            move = _replace_fields(move, modifier=modifier)
            yield ParsedMove(move, faces or self.dice, prefix_count)

    def _match_names(self, name_index: NameIndex[int], start: int) -> list[tuple[int, int, int]]:
        """Return (value, end index, is_prefix) for each name that the words at `start` match."""
        self._record_failure(start, name_index)
        spans = list(self._iter_spans(start, name_index.max_words))
        for is_prefix, lookup in enumerate((name_index.match_exact, name_index.match_abbreviation)):
            matches = [(text, end, values) for text, end in spans if (values := lookup(text))]
            if not matches:
                continue
            text, _, values = matches[0]
            if len(values) > 1 and not self.ambiguity:
                self.ambiguity = name_index.build_ambiguity_error(text, values)
            return [(values[0], end, is_prefix) for _, end, values in matches if len(values) == 1]
        return []

    def _iter_spans(self, start: int, max_words: int) -> Iterator[tuple[str, int]]:
        words = self.words[start : start + max_words]
        if words and words[0].is_quoted:
            words = words[:1]
        for count in range(len(words), 0, -1):
            # Names ignore hyphens, but "Orc -1" is not "Orc 1".
            if all((word.modifier or 0) >= 0 for word in words[:count]):
                yield " ".join(word.text for word in words[:count]), start + count

    def _is_filler(self, index: int) -> bool:
        return normalize_name(self.words[index].text) in FILLER_WORDS

    def _is_modifier(self, index: int) -> bool:
        return self.words[index].modifier is not None

    @cached_property
    def _verbs(self) -> NameIndex[int]:
        verbs = list(enumerate(self.battle.verbs))
        spellings = [(verb.name + ending, i) for ending in ("", "s", "es") for i, verb in verbs]
        return NameIndex("verb", spellings)

    @cached_property
    def _cells(self) -> NameIndex[int]:
        return index_words("cell", self.battle.cells())

    def _record_failure(self, index: int, expected: NameIndex[int] | None, verb: Verb[Any, Any] | None = None) -> None:
        if self.failure_index < index < len(self.words):
            self.failure_index, self.expected, self.failure_verb = index, [], None
        if index == self.failure_index:
            self.expected += [expected] if expected and expected.names else []
            self.failure_verb = self.failure_verb or verb

    def _build_error(self) -> StatplayError:
        if self.battle.over:
            return Illegal("the fight is over")
        if error := self.forbidden or self.out_of_turn:
            return error
        index = self.failure_index
        if index < 0 or (index == 0 and self._verbs.match_exact(self.words[0].text)):
            names = [fighter.name for fighter in self.battle.get_pending_fighters()]
            return Ambiguous(f"start with who acts: {format_list(names, 'or', max_count=6)}")
        word = self.words[index].text
        if len(self.words) == 1 and self.names.match_exact(word):
            return Unreadable(f"say what {word} does. The form is NAME VERB TARGET")
        if word.startswith("[") or word.endswith("]"):
            return Unreadable(f"cannot read the dice at {quote_value(word)}; write them as [6 4 2]")
        if not self.expected:
            usage = f"The form is {self.failure_verb.format_usage()}. " if self.failure_verb else ""
            return Unreadable(f"did not expect {quote_value(word)}. {usage}Put -- before an emote.")
        nouns = format_list(list(dict.fromkeys(names.noun for names in self.expected)), "or")
        choices = [name for name_index in self.expected for name in name_index.names.values()]
        return Unreadable(f"no {nouns} {quote_value(word)}. {suggest_choice(word, choices)}")


def _replace_fields(move: Move[Any], **changes: int) -> Move[Any]:
    changed = move.copy()
    for name, value in changes.items():
        setattr(changed, name, value)
    return changed
