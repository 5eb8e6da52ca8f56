"""The models of the 3S switches and of the rows in tables.toml."""

from typing import Annotated, Literal

from pydantic import Field

from statplay.kit.board import Map
from statplay.kit.model import HitPoints, Model, Name, whole
from statplay.kit.sheet import Tables
from statplay.systems.three_s.fighter import MAX_ACTIONS

Amount = Annotated[int, *whole(0, 1000)]
Reach = Annotated[int, *whole(1, 1000)]
Cells = Annotated[int, *whole(1, Map.max_side_length)]
Actions = Annotated[int, *whole(1, MAX_ACTIONS)]


class Switches(Model):
    occult_adds_damage: bool = Field(
        False, description="Spells add the caster's occult, as weapons add their skill (T16)."
    )
    gm_exceptions: bool = Field(
        False, description="Allows radius weapons, and piercing radius and explosion spells (T19)."
    )


class Numbers(Model):
    points: Amount
    unemployed_points: Amount
    points_per_level: Amount
    exp_per_level: Reach
    hp: HitPoints
    hp_per_level: Amount
    mp: Amount
    occult_per_mr: Reach
    upgrades_per_level: Amount
    max_push: Amount = Field(alias="most_push")
    actions: Actions
    move_cells: Cells
    sprint_cells: Cells
    sprint_actions: Actions
    charge_cells: Cells
    charge_actions: Actions
    exhausting_cells: Cells
    fists_damage: Amount
    weapon_range: Reach
    piercing_bonus: Amount
    further_mp: Amount
    further_diagonal_mp: Amount
    upgrade_mp: Amount
    weak_percent: Amount
    resist_percent: Amount


class Touch(Model):
    damage: Amount
    mp: Amount


class Linear(Touch):
    reach: Cells


class Radius(Touch):
    radius: Cells


class Explosion(Linear):
    radius: Cells


class Shapes(Model):
    touch: Touch
    linear: Linear
    radius: Radius
    explosion: Explosion


class Element(Model):
    heals: Literal["nobody", "living", "undead"] = "nobody"
    pushes: bool = False


class Feature(Model):
    """A legend entry: a door if it has `lock`, cover if it has `cover`, otherwise floor."""

    name: Name | None = None
    cover: Amount | None = None
    pierceable: bool = False
    lock: Amount | None = None


class ThreeSTables(Tables):
    numbers: Numbers = Field(description="The constants in the rules.")
    shapes: Shapes = Field(description="The four types of spell (T13).")
    elements: dict[Name, Element] = Field(description="Whom each heals (T17), and which push (T3).")
    scenery: dict[Name, Feature] = Field(
        description="What the map painter offers besides floor, walls and pits, by its letter."
    )
