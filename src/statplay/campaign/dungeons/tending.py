"""Which party members can be healed between encounters, by the system's `heal` activity."""

from dataclasses import replace
from functools import partial

from statplay.engine.dice import Dice
from statplay.errors import StatplayError
from statplay.kit.progression import Activity, ActivityContext, CharacterState
from statplay.kit.sheet import Sheet
from statplay.kit.system_setup import AnySetup
from statplay.lab.loops.dice import FastDice

HEAL_ACTIVITY = "heal"
# A permitted heal that restores no HP in this many attempts counts as having no effect.
MAX_ATTEMPT_COUNT = 100


def find_tendable_members(setup: AnySetup, party_size: int) -> list[bool]:
    """Return, for each of the first `party_size` fighters, whether a member can restore its HP.

    The activity is free and repeatable, so any chance of restoring HP leads to full HP.
    """
    activities = setup.system.progression.activities
    heal = next((activity for activity in activities if activity.name == HEAL_ACTIVITY), None)
    if heal is None:
        return [False] * party_size
    party = setup.sheets[:party_size]
    can_heal = partial(_can_heal, heal, replace(setup, sheets=()), FastDice(0))
    return [any(can_heal(healer, patient) for healer in party) for patient in party]


def _can_heal(heal: Activity, base_setup: AnySetup, dice: Dice, healer_sheet: Sheet, patient_sheet: Sheet) -> bool:
    patient = CharacterState(base_setup, patient_sheet.to_minimal_dict(), {})
    healer = patient
    if healer_sheet is not patient_sheet:
        healer = CharacterState(base_setup, healer_sheet.to_minimal_dict(), {})
    patient.hp = 1
    context = ActivityContext(healer, patient.name, heal.format_usage(), dice, lambda _: patient)
    for _ in range(MAX_ATTEMPT_COUNT):
        try:
            heal.perform(context)
        except StatplayError:
            break
        if patient.hp > 1:
            break
    return patient.hp > 1 or patient.max_hp == 1
