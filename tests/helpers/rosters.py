"""Sample characters, and helpers that import them and start their fights."""

import pytest

from statplay.campaign.repository import to_name_key
from statplay.campaign.roster_resolver import RosterResolver
from statplay.campaign.roster_service import RosterService
from statplay.parsing.fight_file import read_setup
from statplay.registry import iter_systems

ADVENTURERS = """\
name,class,spec,phy,arc,skl
Wall,warrior,protection,5,0,0
Dawn,priest,holy,0,5,0
Ivy,mage,fire,0,4,1
Sly,rogue,subtlety,4,0,1
Cat,druid,feral,5,0,0
"""
WOLF = {"name": "Wolf", "npc": True, "hp": 5}


def import_roster(store, text=ADVENTURERS, system="adventurer"):
    rosters = RosterService(store)
    rosters.import_text(text, "guild", system=system)
    return rosters


def start_roster_fight(store, name, *fighters, **options):
    """Start a stored fight. A string in `fighters` names a roster character."""
    entries = [{"character": fighter} if isinstance(fighter, str) else fighter for fighter in fighters]
    resolver = RosterResolver(store)
    return resolver.start(read_setup(resolver({"fighters": entries, **options})), name)


def play_roster_fight(store, name, fighters, *moves, **options):
    fight = start_roster_fight(store, name, *fighters, **options)
    for move in moves:
        fight.play(move)
    return fight


def load_sheet(store, name):
    return RosterService(store).load_character(name).to_dict()


def build_mages(count, **fields):
    return [
        {"name": f"Mage {number}", "power": 6 - number % 3, "agility": 6 - number % 4, **fields}
        for number in range(1, count + 1)
    ]


parametrize_system = pytest.mark.parametrize("system", list(iter_systems()), ids=lambda system: system.id)


def get_results(store, name):
    results = RosterService(store).load_character(name).results
    return {result: count for result, count in results.items() if count}


def import_demo(store, system):
    """Import the demo fight of `system`, and return two characters without companions."""
    rosters = RosterService(store)
    rosters.import_file(system.find_bundled_fights()[system.demo])
    characters = rosters.load_characters()[1]
    leader_keys = {character.leader_key for character in characters}
    names = [
        character.name
        for character in characters
        if not character.leader_key and to_name_key(character.name) not in leader_keys
    ][:2]
    for name in names:
        rosters.correct_character(name, {"side": "", "aliases": ""})
    return names


def play_moves(fight, *moves):
    for move in moves:
        fight.play(move)
