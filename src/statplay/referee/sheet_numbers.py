"""The numbers of a fighter that a call's expression may name."""

from statplay.engine.fighter import Fighter
from statplay.kit.name_matching import find_choice
from statplay.kit.system_setup import AnySetup
from statplay.referee.fight_state import FightState


def get_sheet_numbers(fight_state: FightState, fighter: Fighter) -> dict[str, int]:
    """Return the integers of `fighter` by key, secret ones included.

    A current value overrides a derived one, which overrides the sheet's field.
    """
    setup, narrator = fight_state.setup, fight_state.build_narrator(gm=True)
    fields = setup.system.expand_shorthand(setup, setup.sheets[fighter.index]).model_dump()
    values = fields | narrator.derived(fighter) | narrator.numbers(fighter)
    values |= {"hp": fighter.hp, "max_hp": fighter.max_hp}
    return {key: value for key, value in values.items() if type(value) is int}


def find_number_key(setup: AnySetup, name: str, numbers: dict[str, int]) -> str | None:
    """Return the key in `numbers` for `name`: a label, or else a key or one of its aliases."""
    keys_by_label: dict[str, str] = {label: key for key, label in setup.tables.labels.items() if key in numbers}
    if label := find_choice(name, keys_by_label):
        return keys_by_label[label]
    key: str | None = setup.system.sheet.resolve_field_name(name)
    return key if key in numbers else find_choice(name, numbers)
