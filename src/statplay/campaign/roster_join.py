"""Adding a roster character to a stored fight."""

from sqlalchemy import delete, insert, select

from statplay.campaign.apply_results import write_campaign
from statplay.campaign.identities import JOIN_PREFIX, JOINED_CHARACTERS, FightHistory
from statplay.campaign.pending_results import link_characters
from statplay.campaign.repository import lock_campaign, to_name_key
from statplay.campaign.roster_resolver import RosterResolver
from statplay.campaign.roster_service import RosterService
from statplay.campaign.rosters.references import CHARACTER_KEY, ROSTER_KEY
from statplay.errors import Illegal, Invalid
from statplay.referee.entry_builder import EntryBuilder
from statplay.referee.gm_commands import add_fighter_entries
from statplay.referee.posts import Post
from statplay.referee.principal import GM, Principal
from statplay.storage.schema import character_links, pending_results
from statplay.storage.store import Store, StoredFight


def join_as_character(
    store: Store,
    fight: StoredFight,
    character: str,
    roster: str | None = None,
    side: str | None = None,
    account: str | None = None,
    principal: Principal = GM,
) -> Post:
    """Add a character and its companions to `fight`. The caller decides who may join.

    A player's `account` claims the character. Raises `Forbidden` if another account has.
    """
    fight.refresh()
    resolver = RosterResolver(store)
    entry = {CHARACTER_KEY: character, **({"side": side} if side else {})}
    data = {"system": fight.setup.system.id, ROSTER_KEY: roster, "fighters": [entry]}
    entries, _ = resolver.resolve_fighters(data)
    character_ids = resolver.get_character_ids()
    present = {to_name_key(sheet.name) for sheet in fight.setup.sheets}
    if duplicates := [name for name in character_ids if to_name_key(name) in present]:
        raise Illegal(f"{duplicates[0]} is in this fight already")
    for member in resolver.characters_by_fighter.values():
        if (fighter_index := _find_fighter_index(store, fight, member.id)) is not None:
            fight.refresh()
            current_name = fight.setup.sheets[fighter_index].name
            raise Illegal(f"{member.name} is in this fight already, as {current_name}")
    leader = next(iter(resolver.characters_by_fighter.values()))
    if not principal.is_gm:
        account = account or principal.name
        RosterService(store).claim_character(leader.name, account, leader.roster.name)

    # A link without a fighter has no effect, so it is safe to insert it before the entry.
    is_joining = character_links.c.character.in_(character_ids.values())
    delete_links = delete(character_links).filter_by(fight=fight.id).where(is_joining)
    with write_campaign(store) as connection:
        # A new pending result for a closed fight would apply that fight twice.
        if fight.refresh().state.get("fight.closed"):
            raise Illegal("the fight is closed, and takes no more moves")
        if not connection.scalar(select(pending_results).filter_by(fight=fight.id)):
            connection.execute(insert(pending_results), {"fight": fight.id})
        connection.execute(delete_links)
        link_characters(connection, fight.id, character_ids, store.clock())

    def add_characters(builder: EntryBuilder) -> None:
        add_fighter_entries(entries, builder)
        builder.data[JOINED_CHARACTERS] = {
            character_id: builder.fight_state.get_fighter(name).index for name, character_id in character_ids.items()
        }

    try:
        return fight.commit([add_characters], JOIN_PREFIX + leader.name, principal)
    except Illegal, Invalid:
        # A concurrent join of the same character shares these links.
        if not FightHistory(fight).has_joined(leader.id):
            with lock_campaign(store) as connection:
                connection.execute(delete_links)
        raise


def _find_fighter_index(store: Store, fight: StoredFight, character_id: str) -> int | None:
    query = select(character_links.c.fighter).filter_by(fight=fight.id, character=character_id)
    with store.database.connect() as connection:
        linked_name = connection.scalar(query)
    fighter = linked_name and FightHistory(fight).find_fighter(character_id, linked_name)
    return fighter.fighter_index if fighter else None
