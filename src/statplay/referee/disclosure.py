"""When players may see a fight's entire record, which holds every sheet and every table."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from statplay.kit.sheet import Sheet
from statplay.kit.system_setup import AnySetup
from statplay.referee.fight import Fight
from statplay.referee.fight_state import SHEET_PREFIX
from statplay.referee.principal import Principal
from statplay.referee.public_tables import build_public_setup, find_secret_presets, is_preset_used


@dataclass(frozen=True)
class DungeonSecrets:
    """The secret NPCs of the dungeon that a fight is an encounter of."""

    defeated: Sequence[Sheet]
    # From the encounters that the party has never won.
    undefeated: Sequence[Sheet]
    # Whether the fight's own encounter is one of those.
    is_encounter_pending: bool
    # Once the dungeon is cleared: its own presets, which no roster still uses.
    released_presets: Container[str]


def is_record_disclosed(fight: Fight, dungeon: DungeonSecrets | None) -> bool:
    """Return whether `fight` is closed, and none of its secret NPCs can recur undefeated."""
    if not fight.fight_state.closed:
        return False
    if dungeon is None:
        return True
    names = {sheet.name for sheet in _list_secret_sheets(fight)}
    is_recurring = any(sheet.name in names for sheet in dungeon.undefeated)
    return not (names and dungeon.is_encounter_pending) and not is_recurring


def require_record_access(fight: Fight, principal: Principal, dungeon: DungeonSecrets | None) -> None:
    """Raise `Forbidden` if the record of `fight` holds a secret that `principal` may not see."""
    if principal.is_gm:
        return
    setup, secret_sheets = fight.setup, _list_secret_sheets(fight)
    secret_presets = find_secret_presets(setup)
    if not fight.fight_state.closed and (secret_sheets or secret_presets):
        principal.require_gm("export an open fight that has a secret NPC or a secret preset")
    if not fight.fight_state.closed and any("hidden" in entry.data for entry in fight.record.iter_entries()):
        principal.require_gm("export an open fight that has a hidden roll")
    if dungeon and (
        (secret_sheets and not is_record_disclosed(fight, dungeon))
        or (dungeon.undefeated and _has_hidden_house_rows(setup, dungeon.undefeated))
    ):
        principal.require_gm("export this encounter until the dungeon's secret NPCs are beaten")
    played = [*secret_sheets, *(dungeon.defeated if dungeon else ())]
    released = dungeon.released_presets if dungeon else ()
    if not all(name in released or is_preset_used(setup, preset, played) for name, preset in secret_presets.items()):
        principal.require_gm("export a fight whose house rules hold a secret preset that was not played")


def _list_secret_sheets(fight: Fight) -> list[Sheet]:
    """List every version of every secret sheet in the record, including undone ones."""
    model = fight.setup.system.sheet
    return [
        model.model_validate(after)
        for entry in fight.record.iter_entries()
        for name, (_, after) in entry.changes.items()
        if name.startswith(SHEET_PREFIX) and after and after.get("secret")
    ]


def _has_hidden_house_rows(setup: AnySetup, upcoming_secrets: Sequence[Sheet]) -> bool:
    """Return whether a preset or row of `setup` is neither bundled nor public."""
    bundled = setup.system.get_default_tables()["presets"]
    public = build_public_setup(setup, upcoming_secrets).tables
    return any(
        preset not in (bundled.get(name), public.presets.get(name)) for name, preset in setup.tables.presets.items()
    ) or public.model_dump(exclude={"presets"}) != setup.tables.model_dump(exclude={"presets"})
