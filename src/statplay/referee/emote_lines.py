"""Emotes: `NAME emote -- TEXT`, which takes no turn, and the format of any move's emote."""

from statplay.engine.fighter import Fighter
from statplay.errors import Ambiguous, Forbidden, Illegal, Unreadable
from statplay.kit.text import Span
from statplay.parsing.moves import format_name
from statplay.parsing.tokenizer import TokenizedLine, Word
from statplay.referee.entry_builder import EntryBuilder

_VERB_SPELLINGS = ("emote", "emotes")
_USAGE = "the form is NAME emote -- TEXT"


def play_emote_line(builder: EntryBuilder, tokens: TokenizedLine) -> bool:
    """Record `tokens` and return True if they are `NAME emote -- TEXT`. It is legal at any time."""
    name_words = _find_name_words(builder, tokens.words)
    if name_words is None:
        return False
    if len(tokens.words) > len(name_words) + 1 or tokens.dice is not None or not tokens.emote:
        raise Unreadable(_USAGE)
    actor = _resolve_actor(builder, name_words)
    if not builder.principal.can_control(actor):
        raise Forbidden(f"{actor.name} is not yours to move")
    if actor.index in builder.fight_state.removed:
        raise Illegal(f"{actor.name} has been removed from the fight")
    builder.data["owner"], builder.data["emote"] = str(actor.index), tokens.emote
    builder.canonical_moves.append(f"{format_name(actor.name)} emote")
    builder.add_line(format_emote(actor, tokens.emote))
    return True


def _find_name_words(builder: EntryBuilder, words: list[Word]) -> list[Word] | None:
    """Return the `words` before the verb, or None if they are another move. A system's own `emote` has precedence."""
    indexes = [i for i, word in enumerate(words) if not word.is_quoted and word.text.casefold() in _VERB_SPELLINGS]
    if not indexes or any(verb.name == "emote" for verb in builder.battle.verbs):
        return None
    names, name_words = builder.fight_state.names, words[: indexes[-1]]
    name = " ".join(word.text for word in name_words)
    if name_words and (names.match_exact(name) or names.match_abbreviation(name)):
        return name_words
    # The word may be part of a name, as in `Ann attack Emote`.
    is_in_name = any("emote" in fighter.name.casefold() for fighter in builder.battle.fighters)
    return None if is_in_name or indexes[-1] + 1 < len(words) else name_words


def _resolve_actor(builder: EntryBuilder, name_words: list[Word]) -> Fighter:
    if name_words:
        return builder.fight_state.get_fighter(" ".join(word.text for word in name_words))
    if len(builder.principal.fighters) != 1:
        raise Ambiguous(f"start with who emotes; {_USAGE}")
    fighter: Fighter = builder.battle.fighters[min(builder.principal.fighters)]
    return fighter


def format_emote(actor: Fighter, emote: str) -> Span:
    if emote.casefold().startswith(actor.name.casefold()):
        return Span(emote, "emote")
    # A full sentence follows the name after a colon; a phrase such as "charges" continues it.
    separator = "" if emote.startswith(("'s ", "’s ", ",")) else " " if emote[0].islower() else ": "
    return Span(actor.name + separator + emote, "emote")
