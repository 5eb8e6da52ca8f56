"""Replacing the roster references in a fight, dungeon or tournament file with sheets."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from statplay.campaign.apply_results import read_campaign, write_campaign
from statplay.campaign.pending_results import insert_fight
from statplay.campaign.rosters import references, repository
from statplay.campaign.rosters.file_formats import to_raw_characters
from statplay.campaign.rosters.references import CHARACTER_KEY, ROSTER_KEY, extract_key
from statplay.campaign.rosters.repository import Character, Roster, load_character, load_companions
from statplay.campaign.rosters.validation import RawCharacter, raise_problems
from statplay.errors import Ambiguous, Forbidden, Illegal, Invalid, NotFound
from statplay.kit.formatting import format_list
from statplay.kit.name_matching import find_choice, normalize_name
from statplay.kit.name_matching import normalize_name_keeping_accents as to_key
from statplay.kit.system_setup import AnySetup
from statplay.parsing.fight_file import merge_tables, read_rules
from statplay.parsing.sheets import normalize_keys
from statplay.parsing.system_files import inline_definition, load_system
from statplay.parsing.tokenizer import normalize_line
from statplay.storage.store import Store, StoredFight

# The names of the rosters that a file may use, or None for any, as on the command line.
type AllowedRosters = Collection[str] | None


class RosterResolver:
    """Resolves one file's data, as the `prepare` of `load_setup`, and records its characters."""

    def __init__(
        self,
        store: Store,
        source: str = "the fight",
        allowed_rosters: AllowedRosters = None,
        base_directory: Path | None = None,
    ) -> None:
        self.base_directory = base_directory
        self.store = store
        self.source = source
        self.allowed_rosters = allowed_rosters
        self.roster: Roster | None = None
        self.characters_by_fighter: dict[str, Character] = {}

    def __call__(self, data: dict[str, Any]) -> dict[str, Any]:
        if not references.has_roster_references(data):
            return data
        entries, rest = self.resolve_fighters(data)
        map_rules = {key: rest[key] for key in rest if normalize_name(key) in ("system", "map")}
        map_setup = read_rules(map_rules, self.source)
        return {**rest, "fighters": map_setup.system.placed(map_setup, entries)}

    def resolve_fighters(self, data: Mapping[str, Any]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """Return the fighters' sheets, and the rest of `data` merged over the house rules."""
        entries, rest = references.extract_fighters(inline_definition(data, self.source, self.base_directory))
        name, rest = extract_key(rest, ROSTER_KEY)
        allowed = self.allowed_rosters
        if allowed is not None and not (isinstance(name, str) and name in allowed):
            raise Forbidden("roster characters take part only by their own roster's link")
        entries = entries or []
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise Invalid([f"{self.source}: put a [[fighters]] line above each fighter"])
        with read_campaign(self.store) as connection:
            self.roster = roster = _load_roster(connection, name, extract_key(rest, "system")[0])
            resolved = self._expand_references(connection, roster, entries)
        # A house-rules file that `data` names replaces the roster's house rules.
        has_rules_file = extract_key(rest, "houserules")[0] is not None
        base_rules = {} if has_rules_file else roster.house_rules
        # A definition in `data` replaces the roster's copy, and is not merged with it.
        system, rest = extract_key(rest, "system")
        system = system if isinstance(system, dict) else roster.house_rules["system"]
        return resolved, merge_tables(base_rules, rest) | {"system": system}

    def resolve_entrants(self, data: dict[str, Any]) -> tuple[list[RawCharacter], dict[str, Any], dict[str, str]]:
        """Return a tournament's sheets, the rest of `data`, and character ids by name key.

        A file with a roster and no fighters enters every player character of the roster.
        """
        if not references.has_roster_references(data):
            entries, rest = references.extract_fighters(data)
            return to_raw_characters(entries or [], self.source, "fighters"), rest, {}
        sheets, rest = self.resolve_fighters(data)
        self.reject_duplicates()
        if self.roster and not sheets:
            with read_campaign(self.store) as connection:
                members = repository.load_characters(connection, self.roster, self.store.clock())
            keys = {to_key(member.name) for member in members if not member.state.sheet.get("npc")}
            for member in members:
                if (member.leader_key or to_key(member.name)) in keys:
                    self.characters_by_fighter[member.name] = member
                    sheets.append(member.state.sheet)
        ids = {to_key(name): member.id for name, member in self.characters_by_fighter.items()}
        # A roster character starts every match unwounded.
        sheets = [
            extract_key(sheet, "starthp")[1] if to_key(str(sheet.get("name"))) in ids else sheet for sheet in sheets
        ]
        return to_raw_characters(sheets, self.source, "fighters"), rest, ids

    def get_character_ids(self) -> dict[str, str]:
        return {name: character.id for name, character in self.characters_by_fighter.items()}

    def start(self, setup: AnySetup, name: str) -> StoredFight:
        """Store the fight, with its sheets frozen and its characters linked to its result."""
        if not self.characters_by_fighter:
            return self.store.start(setup, name)
        with write_campaign(self.store) as connection:
            fight_id = self.insert_fight(connection, setup, name)
        return self.store.open_by_id(fight_id)

    def insert_fight(self, connection: Connection, setup: AnySetup, name: str) -> str:
        self.reject_duplicates()
        names = [sheet.name for sheet in setup.sheets]
        character_ids = {
            find_choice(raw_name, names) or raw_name: character_id
            for raw_name, character_id in self.get_character_ids().items()
        }
        return insert_fight(self.store, connection, setup, name, character_ids)

    def reject_duplicates(self) -> None:
        """Allow each character one result per fight. Odds skip this, to allow a mirror match."""
        names_by_character = defaultdict(list)
        for name, character in self.characters_by_fighter.items():
            names_by_character[character.name].append(name)
        problems = [
            f"the roster character {character} is listed more than once, as {format_list(names)}; list it once"
            for character, names in names_by_character.items()
            if len(names) > 1
        ]
        raise_problems(problems, self.source)

    def _expand_references(
        self, connection: Connection, roster: Roster, entries: list[dict[str, Any]]
    ) -> list[dict[str, Any]]:
        now, problems = self.store.clock(), []
        pairs: list[tuple[Character | None, dict[str, Any]]] = []
        for entry in entries:
            name, overrides = extract_key(entry, CHARACTER_KEY)
            try:
                character = None
                if name is not None:
                    character = load_character(connection, roster, str(name), now)
                pairs.append((character, overrides))
            except (NotFound, Ambiguous) as error:
                problems.append(f"in the roster {roster.name}, {error}")
        raise_problems(problems, self.source)
        listed_ids = {character.id for character, _ in pairs if character}
        resolved = []
        for character, overrides in pairs:
            if character is None:
                resolved.append(overrides)
                continue
            resolved.append(self._build_entry(character, overrides))
            for companion in load_companions(connection, character, now):
                if companion.id not in listed_ids:
                    resolved.append(self._build_entry(companion, {}))
        return resolved

    def _build_entry(self, character: Character, overrides: dict[str, Any]) -> dict[str, Any]:
        """Return the sheet of `character` with `overrides`, which apply to this fight only."""
        entry = character.state.sheet | normalize_keys(character.roster.base_setup, overrides)
        max_hp, start_hp = entry.get("hp"), character.state.sheet.get("start_hp")
        is_above_maximum = isinstance(max_hp, int) and (start_hp or 0) > max_hp
        if is_above_maximum and entry.get("start_hp") == start_hp:
            del entry["start_hp"]
        if extract_key(overrides, "count")[0] not in (None, 1):
            # Copies are not linked to the character.
            return entry
        self.characters_by_fighter[normalize_line(str(entry["name"]))] = character
        return entry


def _load_roster(connection: Connection, name: Any, system: Any) -> Roster:
    """Load the roster `name`, or if that is None the only roster of `system`."""
    system = load_system(system).id if isinstance(system, dict) else system
    system_key = normalize_name(str(system))
    if name is None and system is not None:
        rosters = repository.load_rosters(connection)
        rosters = [roster for roster in rosters if normalize_name(roster.system_id) == system_key]
        if len(rosters) == 1:
            return rosters[0]
    roster = repository.load_roster(connection, None if name is None else str(name))
    if system is not None and normalize_name(roster.system_id) != system_key:
        raise Illegal(f"the roster {roster.name} plays {roster.system_id}, not {system}")
    return roster
