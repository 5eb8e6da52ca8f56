"""Opens the store and loads fight files for the commands."""

from contextlib import closing
from typing import Any

lazy from statplay.campaign.roster_resolver import RosterResolver
lazy from statplay.campaign.rosters.references import has_roster_references
lazy from statplay.cli import output
lazy from statplay.kit.system_setup import AnySetup
lazy from statplay.kit.text import to_plain_text
lazy from statplay.parsing import fight_file
lazy from statplay.services.catalog import load_saved_definition
lazy from statplay.services.play import finish_move
lazy from statplay.storage.store import Store, StoredFight


def open_store() -> Store:
    return Store()


def load_library_definition(name: str) -> dict[str, Any] | None:
    """Return the definition of the saved system `name`. The registry calls this only for an unknown id."""
    with closing(open_store()) as store:
        return load_saved_definition(store, name)


class _LazyRosterResolver:
    """Resolves a file's roster references, and opens the database only if it has any."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.resolver: RosterResolver | None = None

    def __call__(self, data: dict[str, Any]) -> dict[str, Any]:
        if not has_roster_references(data):
            return data
        self.resolver = RosterResolver(open_store(), self.source)
        return self.resolver(data)


def load_fight(name: str) -> AnySetup:
    return fight_file.load_setup(name, _LazyRosterResolver(name))


def load_sheets(name: str) -> AnySetup:
    return fight_file.load_sheets(name, _LazyRosterResolver(name))


def start_fight(file: str, name: str) -> StoredFight:
    """Store a fight, linked to its roster characters."""
    roster = _LazyRosterResolver(file)
    setup = fight_file.load_setup(file, roster)
    return (roster.resolver or open_store()).start(setup, name)


def report_results(store: Store, fight: StoredFight, output_format: str) -> None:
    """Finish a move without NPC autoplay, and print the results if it closed `fight`."""
    lines = finish_move(store, fight)
    if output_format == "json":
        for message in lines:
            output.print_notice(to_plain_text(message))
    elif lines:
        output.print_blocks(lines, output_format)
