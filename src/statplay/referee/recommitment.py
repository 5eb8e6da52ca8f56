"""A new dice secret for an open fight that was imported or restored."""

import hmac

from statplay.kit.text import Span
from statplay.referee.committed_dice import compute_commitment, create_secret
from statplay.referee.entry import Entry, EntryData, StateDict, get_utc_now
from statplay.referee.principal import GM


def create_commit_entry(
    last_entry: Entry, state: StateDict, cause: str, previous_secret: bytes | None = None
) -> tuple[Entry, bytes]:
    """Return the hashed entry that follows `last_entry`, and the secret that it commits to.

    `cause` prefixes its text. `previous_secret` is stored encrypted, so that the close reveals it
    along with the new one: until then it would disclose a secret NPC's rolled HP.
    """
    secret = create_secret()
    data: EntryData = {"commitment": compute_commitment(secret)}
    if previous_secret is not None:
        data["previous_secret"] = apply_keystream(secret, previous_secret).hex()
    text = f"{cause}. The referee's dice are now committed to {compute_commitment(secret)}"
    entry = Entry(
        number=last_entry.number + 1,
        kind="commit",
        timestamp=get_utc_now().isoformat(timespec="seconds"),
        author=GM.name,
        round=state["fight.round"],
        lines=[[Span(text, "dim")]],
        has_secrets=last_entry.has_secrets,
        data=data,
    )
    return entry.attach_hash(last_entry.hash), secret


def apply_keystream(key: bytes, value: bytes) -> bytes:
    """Encrypt or decrypt the 32-byte `value`. Each `key` encrypts only one value."""
    keystream = hmac.digest(key, b"previous_secret", "sha256")
    return bytes(left ^ right for left, right in zip(value, keystream, strict=True))
