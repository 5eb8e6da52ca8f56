import pytest
from sqlalchemy import select

from statplay.errors import Forbidden, NotFound
from statplay.rendering.urls import build_seat_link
from statplay.storage.fight_options import FightOption, is_option_enabled, set_option
from statplay.storage.schema import seats
from statplay.storage.seats import Seats


@pytest.fixture
def fight(store):
    return store.start("paladin-and-mage", "duel")


def test_a_players_key_opens_the_fight_for_their_assigned_fighter(store, fight):
    issued = Seats(store).issue(fight.id, "player", fighters=[1])
    opened, principal = Seats(store).open(issued.key)
    assert (opened.id, principal.name) == (fight.id, fight.setup.sheets[1].name)
    assert (principal.is_gm, principal.fighters, principal.reports_dice) == (False, {1}, False)
    assert (
        build_seat_link("https://x.test/", issued.key, issued.seat.fight_id)
        == f"https://x.test/table/{fight.id}#key={issued.key}"
    )


def test_only_a_hash_of_the_key_is_stored(store, fight):
    key = Seats(store).issue(fight.id, "gm").key
    with store.database.connect() as connection:
        assert key not in str(connection.execute(select(seats)).all())


def test_a_revoked_key_opens_nothing(store, fight):
    issued = Seats(store).issue(fight.id, "spectator")
    Seats(store).revoke(issued.seat.id)
    with pytest.raises(Forbidden):
        Seats(store).get_by_key(issued.key)


def test_a_key_is_rolled_back_with_its_transaction(store, fight):
    with pytest.raises(NotFound), store.database.begin() as connection:
        Seats(store).issue(fight.id, "gm", outer_connection=connection)
        Seats(store).issue(fight.id, "player", fighters=[9], outer_connection=connection)
    assert Seats(store).list_seats(fight.id) == []


def test_the_gm_decides_whether_players_report_dice(store, fight):
    key = Seats(store).issue(fight.id, "player", fighters=[0]).key
    for allowed in (True, True, False):
        set_option(store, fight.id, FightOption.REPORTED_DICE, allowed)
        assert is_option_enabled(store, fight.id, FightOption.REPORTED_DICE) is allowed
        assert not is_option_enabled(store, fight.id, FightOption.NPCS_BY_TACTICS)
        assert Seats(store).open(key)[1].reports_dice is allowed


def test_a_seat_follows_a_renamed_fighter_but_not_a_reused_number(store, fight):
    fight.play("gm add Grom npc=true")
    key = Seats(store).issue(fight.id, "player", fighters=[0, 2]).key
    fight.undo()
    fight.play("gm add Boss npc=true secret=true")
    fight.play(f"gm set {fight.setup.sheets[0].name} name Uther")
    assert Seats(store).open(key)[1].fighters == {0}
