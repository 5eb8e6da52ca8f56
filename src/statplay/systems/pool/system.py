"""The dice-pool `System` implementation."""

from functools import cached_property
from pathlib import Path
from typing import Any

from statplay.kit.system import System
from statplay.systems.pool import fighter_factory
from statplay.systems.pool import sheet as sheets
from statplay.systems.pool.fighter import ATTRIBUTES
from statplay.systems.pool.narration import PoolNarrator
from statplay.systems.pool.rules import Ruleset
from statplay.systems.pool.sheet import PoolSetup, PoolSheet
from statplay.systems.pool.tables import PoolTables, Switches
from statplay.systems.pool.tactics import PoolTactics
from statplay.systems.pool.verbs import VERBS
lazy from statplay.kit.progression import Progression
lazy from statplay.systems.pool.progression import PROGRESSION


class PoolSystem(System[PoolSheet, Switches, PoolTables]):
    id = "pool"
    title = "Optional Combat Rules"
    author = "PatriotArrow"
    summary = "Opposed dice pools and star ratings, from the forum Fairy Tail Revolution."
    folder = Path(__file__).parent
    demo = "fire-and-steel"
    stats = ATTRIBUTES

    sheet = PoolSheet
    rules = Switches
    tables = PoolTables
    narrator = PoolNarrator
    verbs = VERBS

    table_problems = staticmethod(sheets.validate_tables)
    problems = staticmethod(sheets.validate_sheet)
    building_problems = staticmethod(sheets.validate_build)

    @cached_property
    def progression(self) -> Progression:
        return PROGRESSION

    def battle(self, setup: PoolSetup) -> PoolTactics:
        ruleset = Ruleset(setup.rules.model_dump(), setup.tables.numbers.model_dump())
        return PoolTactics(fighter_factory.build_fighters(setup), setup.order, VERBS, ruleset)

    def contenders(self, setup: PoolSetup) -> dict[str, dict[str, Any]]:
        return setup.tables.get_player_presets()


SYSTEM = PoolSystem()
