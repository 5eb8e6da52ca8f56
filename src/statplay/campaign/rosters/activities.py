"""Running one of a system's activities between fights."""

from datetime import datetime

from sqlalchemy import Connection

from statplay.campaign.rosters.importer import replace_fields
from statplay.campaign.rosters.repository import Character, load_character, save_characters
from statplay.errors import Illegal, Unreadable
from statplay.kit.formatting import format_list
from statplay.kit.progression import ActivityContext, CharacterState
from statplay.parsing.name_index import NameIndex
from statplay.parsing.tokenizer import tokenize_line
from statplay.referee.committed_dice import LiveDice, create_secret


def run_activity(connection: Connection, actor: Character, text: str, now: datetime) -> str:
    """Run the activity that `text` names, save the affected characters, and return its message."""
    roster, tokens = actor.roster, tokenize_line(text)
    activities = roster.progression.activities
    if not activities:
        system = roster.base_setup.system.id
        raise Illegal(f"{system} has nothing to do between fights; the GM may set any field")
    if not tokens.words:
        usages = [activity.format_usage() for activity in activities]
        raise Unreadable(f"say what to do: {format_list(usages, 'or')}")
    verb, *words = (word.text for word in tokens.words)
    index = NameIndex("activity", ((activity.name, activity) for activity in activities))
    activity = index.resolve_name(verb)
    involved = {actor.id: actor}
    # Roller 0 is the actor, and each other character is the next.
    names = [actor.name]

    def load_other(name: str) -> CharacterState:
        loaded = load_character(connection, roster, name, now)
        names.append(loaded.name)
        return involved.setdefault(loaded.id, loaded).state

    dice = LiveDice(create_secret(), {}, names, [], reported_dice=tokens.dice)
    message = activity.perform(ActivityContext(actor.state, " ".join(words), activity.format_usage(), dice, load_other))
    dice.require_all_used()
    for character in involved.values():
        if character.is_fighting and (dice.rolls or "start_hp" in character.get_changes()):
            raise Illegal(f"{character.name} is in a fight; close that first")
        replace_fields(connection, character, character.to_dict(), now)
        character.add_history(now, message)
    save_characters(connection, list(involved.values()))
    return message
