"""The entries that a channel never sees: secret notes, hidden rolls, and the undoing of either."""

from statplay.referee.entry import Entry
from statplay.referee.fight import Fight


def is_private_entry(fight: Fight, entry: Entry) -> bool:
    if entry.kind == "undo":
        entry = fight.load_entry(entry.data["undoes"])
    is_secret = entry.kind == "gm" and ("private_digest" in entry.data or "hidden" in entry.data)
    # An entry with events has also played a queued move, so its public lines must be posted.
    return is_secret and not entry.events
