"""The per-fighter totals of a recap, limited to what its audience may know."""

import re
from dataclasses import dataclass, field

from statplay.engine.events import Thrown
from statplay.engine.rolls import summed
from statplay.kit.text import to_plain_text
from statplay.referee.attribution import Cause, StoredEvent
from statplay.referee.committed_dice import compute_luck
from statplay.referee.entry import Entry, RecordedRoll
from statplay.referee.visibility import get_visible_lines

MAX_LUCK = 1000
EXPECTED_LUCK = MAX_LUCK // 2
MAX_SHOWN_FACES = 6


@dataclass
class FighterTotals:
    damage_dealt: int = 0
    damage_taken: int = 0
    healing: int = 0
    knockout_count: int = 0
    times_out: int = 0
    rolls: list[RecordedRoll] = field(default_factory=list)

    def format_best_roll(self) -> str:
        """Format the least likely good roll, as `6 6 5 (3d6)`. Return "" if there are no rolls."""
        if not self.rolls:
            return ""
        best = max(self.rolls, key=lambda roll: roll.luck)
        faces = " ".join(map(str, sorted(best.faces, reverse=True)[:MAX_SHOWN_FACES])) or str(best.value)
        return f"{faces}{' …' if len(best.faces) > MAX_SHOWN_FACES else ''} ({best.count}d{best.sides})"

    def compute_mean_luck(self) -> int | None:
        """Return the mean percentile of the rolls minus the expected 50, or None without rolls."""
        if not self.rolls:
            return None
        return round((sum(roll.luck for roll in self.rolls) / len(self.rolls) - EXPECTED_LUCK) / 10)


def compute_public_amount(entry: Entry, change: StoredEvent, cause: Cause, *, is_capped: bool) -> int:
    """Return the size of a secret fighter's `change` of HP as the post announced it, or else 0.

    With `is_capped`, the change may have stopped at a bound, which would reveal the fighter's HP.
    """
    if cause.event.get("reveals_hp"):
        return 0
    amount: int = abs(change["after"] - change["before"])
    announced = cause.event.get("damage" if change["after"] < change["before"] else "amount")
    if not isinstance(announced, int):
        announced = 0 if is_capped else amount
    text = " ".join(map(to_plain_text, get_visible_lines(entry, gm=False)))
    if str(announced) not in re.findall(r"\d+", text):
        return 0
    return announced if is_capped else amount


def find_public_roll(roll: RecordedRoll) -> RecordedRoll | None:
    """Rank `roll` by its faces alone: against a secret fighter, its value may depend on the sheet."""
    thrown = Thrown(tuple(roll.faces), sum(roll.faces) or roll.value)
    ranks = [compute_luck(summed(roll.count, roll.sides, low_is_good), thrown) for low_is_good in (False, True)]
    if thrown.value == roll.value and roll.luck in ranks:
        return roll
    return roll.model_copy(update={"luck": ranks[0]}) if roll.faces else None
