"""Rejections that disclose nothing about the dice secret.

A request that adds no entry must have the same result under every secret. So a rejection is raised
only if it precedes every committed roll, or comes from trial runs, which never use the secret.
Any other rejection is recorded as an entry.
"""

from collections.abc import Container, Iterable, Sequence

from statplay.errors import StatplayError
from statplay.kit.text import Span, line
from statplay.referee.committed_dice import create_secret
from statplay.referee.entry import Entry, RecordedRoll, StateDict
from statplay.referee.entry_builder import EntryBuilder, Step
from statplay.referee.fight_state import FightState
from statplay.referee.move_execution import finish_initiative
from statplay.referee.principal import Principal

_RECORDED_NOTE = "This depends on the referee's next dice, so it is on the record."
_TRIAL_SECRETS = [create_secret(seed) for seed in range(-6, 0)]


def require_playable(fight_state: FightState, state: StateDict, steps: Sequence[Step], principal: Principal) -> None:
    """Raise the error of `steps` if they fail in every trial run from `state`.

    This prevents a mistyped move from appending an entry or starting the initiative rolls.
    """

    def run_trial(secret: bytes, winners: Container[int] | None = None) -> tuple[StatplayError | None, EntryBuilder]:
        try:
            for step in steps:
                builder = EntryBuilder(fight_state, secret, principal)
                builder.assumed_winners = winners
                step(builder)
        except StatplayError as error:
            return error, builder
        finally:
            fight_state.load(state)
        return None, builder

    first_secret, *other_secrets = _TRIAL_SECRETS
    error, builder = run_trial(first_secret)
    if error is None:
        return
    if builder.has_finished_initiative:
        # With every fighter pending, the message cannot be about whose turn it is.
        all_indexes = range(len(fight_state.sheets))
        error, _ = run_trial(first_secret, all_indexes)
        # A line that names no actor can be parsed only while one fighter is pending.
        retries = (run_trial(first_secret, [index]) for index in all_indexes)
    else:
        retries = (run_trial(secret) for secret in other_secrets if builder.draw_log)
    if error and all(retry_error for retry_error, _ in retries):
        raise error


def has_recorded_rolls(rolls: Iterable[RecordedRoll], last_entry: Entry) -> bool:
    """Return whether `last_entry` already shows all of `rolls`, as when it is being amended."""
    return all(roll in last_entry.dice for roll in rolls)


def record_rejection(error: StatplayError, rolls_initiative: bool, builder: EntryBuilder) -> None:
    """Record `error` in place of a step. With `rolls_initiative`, also record those rolls."""
    builder.kind, builder.data["refused"] = "gm", str(error)
    if rolls_initiative and builder.battle.is_initiative_phase:
        finish_initiative(builder)
    else:
        builder.add_line(Span(_RECORDED_NOTE, "dim"))
    label = Span("The move is not played", "bad")
    # A message for the GM may hold a secret NPC's numbers.
    is_private = builder.principal.is_gm and builder.fight_state.has_secrets
    public = line(label, ".") if is_private else None
    builder.add_line(label, f": {str(error).rstrip('.')}.", public=public)
